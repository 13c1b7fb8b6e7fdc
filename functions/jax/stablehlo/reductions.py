"""Rules for reductions over axes and over windows."""

from __future__ import annotations

import math
from typing import Any

import jax.numpy as jnp

from .constants import dtype_name
from .indexing import jaxpr
from .operations import Operation, Value
from .patterns import combiner, expressions
from .writing import Rule, Writer, call, unless

REDUCTIONS = {
    "lax.add": "lax.reduce_sum",
    "lax.bitwise_and": "lax.reduce_and",
    "lax.bitwise_or": "lax.reduce_or",
    "lax.bitwise_xor": "lax.reduce_xor",
    "lax.max": "lax.reduce_max",
    "lax.min": "lax.reduce_min",
    "lax.mul": "lax.reduce_prod",
}
CUMULATIVE = {
    "lax.add": "lax.cumsum",
    "lax.max": "lax.cummax",
    "lax.min": "lax.cummin",
    "lax.mul": "lax.cumprod",
}
SELECTORS = {("GE", 0, 1): "lax.ge_p", ("LE", 0, 1): "lax.le_p"}


def _is_identity(value: Value, function: str) -> bool:
    lowest: Any = -math.inf
    highest: Any = math.inf
    if value.kind == "b":
        lowest, highest = False, True
    elif value.kind in "iu":
        lowest, highest = int(jnp.iinfo(value.dtype).min), int(jnp.iinfo(value.dtype).max)
    all_bits = -1 if value.kind == "i" else highest
    identities = {"lax.max": lowest, "lax.min": highest, "lax.mul": 1, "lax.bitwise_and": all_bits}
    return value.equals(identities.get(function, 0))


def _monoid(op: Operation) -> str:
    """Returns the `lax` function, if one operand is reduced by it, starting from its identity."""
    function = combiner(op.regions[0]) if len(op.results) == 1 else None
    is_plain = function and op.operands[0].dtype == op.result.dtype
    return function if function and is_plain and _is_identity(op.operands[1], function) else ""


def _general_arguments(op: Operation, writer: Writer) -> list[str]:
    """Returns the operands, the initial values and the function of a reduction."""
    (region,), count = op.regions, len(op.results)
    groups = [
        [writer.converted(value, result.dtype) for value, result in zip(values, op.results)]
        for values in (op.operands[:count], op.operands[count:])
    ]
    function = combiner(region) if count == 1 else None
    pairs = [region.parameters[:count], region.parameters[count:]]
    packed = [group[0] if count == 1 else f"({', '.join(group)})" for group in groups]
    return [*packed, function or writer.define("combine", region, pairs)]


def _index_reduction(op: Operation) -> str | None:
    """Recognises the reduction to which JAX lowers `lax.argmax` and `lax.argmin`."""
    if len(op.results) != 2 or op.results[0].used or not op.operands[3].equals(0):
        return None
    iota = op.operands[1].made_by("iota")
    if not iota or op.integers("dimensions") != (iota.integer("iota_dimension"),):
        return None
    for direction, extreme, function in (("GT", "max", "lax.argmax"), ("LT", "min", "lax.argmin")):
        better = ("or", (direction, 0, 2), ("NE", 0, 0))
        first = ("or", better, ("and", ("EQ", 0, 2), ("LT", 1, 3)))
        matches = expressions(op.regions[0]) == [("select", better, 0, 2), ("select", first, 1, 3)]
        if matches and _is_identity(op.operands[2], f"lax.{extreme}"):
            return function
    return None


def _reduce(op: Operation, writer: Writer) -> str:
    operand, axes = writer[op.operands[0]], op.integers("dimensions")
    if (function := _monoid(op)) in REDUCTIONS:
        return call(REDUCTIONS[function], operand, axes)
    if indexing := _index_reduction(op):
        expression = call(indexing, operand, axes[0], dtype_name(op.results[1].dtype))
        return writer.only(op.results[1], expression)
    return call("lax.reduce", *_general_arguments(op, writer), axes)


def _reduce_window(op: Operation, writer: Writer) -> str:
    operand = op.operands[0]
    ones, unpadded = (1,) * operand.rank, ((0, 0),) * operand.rank
    window, padding = op.integers("window_dimensions"), op.padding(operand.rank)
    strides, base, dilation = (
        op.integers(name, ones) for name in ("window_strides", "base_dilations", "window_dilations")
    )
    if (function := _monoid(op)) in CUMULATIVE and strides == base == dilation == ones:
        for axis, size in enumerate(operand.shape):
            whole = size > 1 and window == (*ones[:axis], size, *ones[axis + 1 :])
            for reverse, sides in ((None, (size - 1, 0)), (True, (0, size - 1))):
                if whole and padding == (*unpadded[:axis], sides, *unpadded[axis + 1 :]):
                    return call(CUMULATIVE[function], writer[operand], axis, reverse=reverse)
    return call(
        "lax.reduce_window",
        *_general_arguments(op, writer),
        window,
        window_strides=unless(strides, ones),
        padding=unless(padding, unpadded),
        base_dilation=unless(base, ones),
        window_dilation=unless(dilation, ones),
    )


def _select_and_scatter(op: Operation, writer: Writer) -> str:
    """Binds a primitive, because `lax` has no function for the gradient of pooling."""
    (operand, source, initial), (select, scatter) = op.operands, op.regions
    ones = (1,) * operand.rank
    window = {
        "window_dimensions": op.integers("window_dimensions", ones),
        "window_strides": op.integers("window_strides", ones),
        "padding": op.padding(operand.rank),
    }
    (selection,) = expressions(select)
    selector = next((name for tree, name in SELECTORS.items() if tree == selection), None)
    adds = combiner(scatter) == ("lax.bitwise_or" if operand.kind == "b" else "lax.add")
    if selector and adds and initial.equals(0):
        arguments = writer.each([source, operand])
        return call("lax.select_and_scatter_add_p.bind", *arguments, select_prim=selector, **window)
    return call(
        "lax.select_and_scatter_p.bind",
        *writer.each(op.operands),
        select_jaxpr=jaxpr("select", select, writer),
        select_consts=(),
        scatter_jaxpr=jaxpr("scatter", scatter, writer),
        scatter_consts=(),
        **window,
    )


RULES: dict[str, Rule] = {
    "reduce": _reduce,
    "reduce_window": _reduce_window,
    "select_and_scatter": _select_and_scatter,
}
