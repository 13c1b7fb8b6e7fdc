"""Rules for operations that create arrays or rearrange them in a fixed way."""

from __future__ import annotations

from .constants import dtype_name
from .operations import Operation
from .writing import Rule, Writer, as_tuple, call

RANDOM_ALGORITHMS = {
    "DEFAULT": None,
    "PHILOX": "lax.RandomAlgorithm.RNG_PHILOX",
    "THREE_FRY": "lax.RandomAlgorithm.RNG_THREE_FRY",
}


def _broadcast_in_dim(op: Operation, writer: Writer) -> str:
    operand, dimensions = writer[op.operands[0]], op.integers("broadcast_dimensions")
    if not dimensions:
        return call("lax.broadcast", operand, op.result.shape)
    order = tuple(sorted(range(len(dimensions)), key=dimensions.__getitem__))
    if list(order) != sorted(order):  # `lax` wants the dimensions in increasing order.
        operand = writer.assign(call("lax.transpose", operand, order))
    return call("lax.broadcast_in_dim", operand, op.result.shape, tuple(sorted(dimensions)))


def _iota(op: Operation, writer: Writer) -> str:
    dtype, shape = dtype_name(op.result.dtype), op.result.shape
    if len(shape) == 1:
        return call("lax.iota", dtype, shape[0])
    return call("lax.broadcasted_iota", dtype, shape, op.integer("iota_dimension"))


def _pad(op: Operation, writer: Writer) -> str:
    widths = map(op.integers, ("edge_padding_low", "edge_padding_high", "interior_padding"))
    return call("lax.pad", *writer.each(op.operands), list(zip(*widths)))


def _reshape(op: Operation, writer: Writer) -> str:
    return call("lax.reshape", writer[op.operands[0]], op.result.shape)


def _slice(op: Operation, writer: Writer) -> str:
    starts, limits, strides = map(op.integers, ("start_indices", "limit_indices", "strides"))
    bounds = [starts, limits] if set(strides) <= {1} else [starts, limits, strides]
    return call("lax.slice", writer[op.operands[0]], *bounds)


def _random_bits(op: Operation, writer: Writer) -> str:
    state, bits = writer[op.operands[0]], op.results[1]
    algorithm = RANDOM_ALGORITHMS[op.words("rng_algorithm")[0]]
    dtype = dtype_name(bits.dtype)
    return call("lax.rng_bit_generator", state, bits.shape, dtype, algorithm=algorithm)


def _random(op: Operation, writer: Writer) -> str:
    if op.words("rng_distribution") != ["UNIFORM"]:
        raise op.refusal("only the uniform distribution is supported")
    return call("lax.rng_uniform", *writer.each(op.operands[:2]), op.result.shape)


def _with_integers(function: str, attribute: str) -> Rule:
    return lambda op, writer: call(function, writer[op.operands[0]], op.integers(attribute))


# The dynamic forms need no rules of their own, because their results have static shapes here.
RULES: dict[str, Rule] = {
    "broadcast": _with_integers("lax.broadcast", "broadcast_sizes"),
    "broadcast_in_dim": _broadcast_in_dim,
    "concatenate": lambda op, writer: call(
        "lax.concatenate", as_tuple(writer.each(op.operands)), op.integer("dimension")
    ),
    "dynamic_broadcast_in_dim": _broadcast_in_dim,
    "dynamic_iota": _iota,
    "dynamic_reshape": _reshape,
    "iota": _iota,
    "pad": _pad,
    "reshape": _reshape,
    "reverse": _with_integers("lax.rev", "dimensions"),
    "rng": _random,
    "rng_bit_generator": _random_bits,
    "slice": _slice,
    "transpose": _with_integers("lax.transpose", "permutation"),
}
