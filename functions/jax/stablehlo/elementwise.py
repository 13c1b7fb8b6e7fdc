"""Rules for elementwise operations."""

from __future__ import annotations

import numpy as np
from jaxlib.mlir.dialects import stablehlo

from .constants import dtype_name, literal, splat
from .operations import Operation, Value
from .writing import Rule, Writer, call

SAME_NAME = (
    "abs add atan2 cbrt ceil complex exp2 floor fma is_finite log log2 logistic rsqrt sign sqrt "
    "tan tanh"
)
SAME_NAME_SHIFTS = "shift_left shift_right_arithmetic shift_right_logical"
SAME_NAME_CHLO = (
    "acos acosh asin asinh atan atanh bessel_i1e cosh digamma erf erf_inv erfc lgamma mulhi "
    "polygamma sinh square tan zeta"
)
FUNCTIONS = {
    **{name: f"lax.{name}" for name in f"{SAME_NAME} {SAME_NAME_SHIFTS}".split()},
    **{name: f"lax.bitwise_{name}" for name in ("and", "not", "or", "xor")},
    **{f"chlo.{name}": f"lax.{name}" for name in SAME_NAME_CHLO.split()},
    "chlo.conj": "lax.conj",
    "chlo.is_inf": "jnp.isinf",
    "chlo.is_neg_inf": "jnp.isneginf",
    "chlo.is_pos_inf": "jnp.isposinf",
    "chlo.next_after": "lax.nextafter",
    "cosine": "lax.cos",
    "count_leading_zeros": "lax.clz",
    "custom_call @cpu_digamma_ffi": "lax.digamma",
    "custom_call @cpu_lgamma_ffi": "lax.lgamma",
    "custom_call @mhlo.erf": "lax.erf",
    "custom_call @mhlo.tan": "lax.tan",
    "divide": "lax.div",
    "exponential": "lax.exp",
    "exponential_minus_one": "lax.expm1",
    "imag": "lax.imag",
    "log_plus_one": "lax.log1p",
    "maximum": "lax.max",
    "minimum": "lax.min",
    "multiply": "lax.mul",
    "negate": "lax.neg",
    "popcnt": "lax.population_count",
    "power": "lax.pow",
    "real": "lax.real",
    "remainder": "lax.rem",
    "round_nearest_afz": "lax.round",
    "sine": "lax.sin",
    "subtract": "lax.sub",
}
ON_BOOLEANS = {"add": "lax.bitwise_or", "multiply": "lax.bitwise_and"}
COMPARISONS = {name: f"lax.{name.lower()}" for name in ("EQ", "NE", "LT", "LE", "GT", "GE")}
TOTAL_COMPARISONS = {
    "EQ": "lax.eq_to_p.bind({0}, {1})",
    "NE": "lax.bitwise_not(lax.eq_to_p.bind({0}, {1}))",
    "LT": "lax.lt_to_p.bind({0}, {1})",
    "LE": "lax.le_to_p.bind({0}, {1})",
    "GT": "lax.lt_to_p.bind({1}, {0})",
    "GE": "lax.le_to_p.bind({1}, {0})",
}
# `lax.pow` takes no integers, and `jnp.power` reads only six bits of the exponent.
INTEGER_POWER = (
    "result = ((exponent >= 0) | (jnp.abs(base) == 1)).astype(base.dtype)",
    "for bit in range(jnp.iinfo(base.dtype).bits):",
    "    result = jnp.where((exponent >> bit) & 1, result * base, result)",
    "    base = base * base",
    "return result",
)


def function_name(name: str, result: Value) -> str:
    """Returns the `lax` function for an elementwise operation."""
    return ON_BOOLEANS[name] if result.kind == "b" and name in ON_BOOLEANS else FUNCTIONS[name]


def _scalar(value: Value, writer: Writer) -> str | None:
    """Returns the scalar that a value repeats, which `lax` broadcasts by itself."""
    if value.constant is not None and value.constant.ndim == 0:
        return literal(value.constant)
    broadcast = value.made_by("broadcast_in_dim")
    return writer[broadcast.operands[0]] if broadcast and not broadcast.operands[0].rank else None


def _operands(op: Operation, writer: Writer) -> list[str]:
    if op.name.startswith("chlo.broadcast_"):
        return [_broadcast(op, operand, writer) for operand in op.operands]
    scalars = [_scalar(operand, writer) for operand in op.operands]
    if all(scalars):
        scalars[0] = None
    return [scalar or writer[operand] for scalar, operand in zip(scalars, op.operands)]


def _broadcast(op: Operation, operand: Value, writer: Writer) -> str:
    result = op.result
    if operand.shape == result.shape:
        return writer[operand]
    dimensions = tuple(range(result.rank - operand.rank, result.rank))
    if 0 < operand.rank < result.rank:
        dimensions = op.integers("broadcast_dimensions", dimensions)
    return writer.assign(call("lax.broadcast_in_dim", writer[operand], result.shape, dimensions))


def _accuracy(op: Operation) -> str | None:
    if "result_accuracy" not in op.attributes:
        return None
    accuracy = stablehlo.ResultAccuracyAttr(op.attributes["result_accuracy"])
    if "TOLERANCE" in op.words("result_accuracy"):
        return call("lax.Tolerance", float(accuracy.atol), float(accuracy.rtol), int(accuracy.ulps))
    return "lax.AccuracyMode.HIGHEST" if "HIGHEST" in op.words("result_accuracy") else None


def _apply(name: str) -> Rule:
    def rule(op: Operation, writer: Writer) -> str:
        first = op.operands[0]
        if name in ("real", "chlo.conj") and first.kind != "c":
            return writer[first]
        if name == "imag" and first.kind != "c":
            return splat(first.shape, np.zeros((), first.dtype))
        function = function_name(name, op.result)
        if name == "power" and first.kind in "iu":
            function = writer.define_fixed("power", ["base", "exponent"], INTEGER_POWER)
        return call(function, *_operands(op, writer), accuracy=_accuracy(op))

    return rule


def _compare(op: Operation, writer: Writer) -> str:
    (direction,) = op.words("comparison_direction")
    kind, order = op.operands[0].kind, op.words("compare_type")
    if (kind, order) in (("i", ["UNSIGNED"]), ("u", ["SIGNED"])) and direction not in ("EQ", "NE"):
        raise op.refusal("its comparison type contradicts the type of its operands")
    if order == ["TOTALORDER"] and kind == "f":
        return TOTAL_COMPARISONS[direction].format(*_operands(op, writer))
    return call(COMPARISONS[direction], *_operands(op, writer))


def _convert(op: Operation, writer: Writer) -> str:
    operand = writer[op.operands[0]]
    if op.operands[0].kind == "c" and op.result.kind != "c":
        operand = writer.assign(call("lax.real", operand))
    return call("lax.convert_element_type", operand, dtype_name(op.result.dtype))


def _clamp(op: Operation, writer: Writer) -> str:
    low, operand, high = op.operands
    bounds = [_scalar(bound, writer) or writer[bound] for bound in (low, high)]
    return call("lax.clamp", bounds[0], writer[operand], bounds[1])


def _select(op: Operation, writer: Writer) -> str:
    condition, *cases = op.operands
    return call("lax.select", _scalar(condition, writer) or writer[condition], *writer.each(cases))


def _reduce_precision(op: Operation, writer: Writer) -> str:
    bits = {name: op.integer(name) for name in ("exponent_bits", "mantissa_bits")}
    return call("lax.reduce_precision", writer[op.operands[0]], **bits)


BROADCASTING = {
    **{name: name for name in f"add and atan2 complex divide maximum {SAME_NAME_SHIFTS}".split()},
    **{
        name: name
        for name in ("minimum", "multiply", "or", "power", "remainder", "subtract", "xor")
    },
    **{name: f"chlo.{name}" for name in ("next_after", "polygamma", "zeta")},
}
RULES: dict[str, Rule] = {
    **{name: _apply(name) for name in FUNCTIONS},
    **{f"chlo.broadcast_{suffix}": _apply(name) for suffix, name in BROADCASTING.items()},
    "bitcast_convert": lambda op, writer: call(
        "lax.bitcast_convert_type", writer[op.operands[0]], dtype_name(op.result.dtype)
    ),
    "chlo.broadcast_compare": _compare,
    "chlo.broadcast_select": lambda op, writer: call("lax.select", *_operands(op, writer)),
    "clamp": _clamp,
    "compare": _compare,
    "convert": _convert,
    "reduce_precision": _reduce_precision,
    "round_nearest_even": lambda op, writer: call(
        "lax.round", writer[op.operands[0]], "lax.RoundingMethod.TO_NEAREST_EVEN"
    ),
    "select": _select,
}
