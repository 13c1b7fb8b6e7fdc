"""Rules for operations that take indices. Slices and gathers clamp them, and scatters drop them."""

from __future__ import annotations

import inspect

import numpy as np
from jax import lax
from jaxlib.mlir.dialects import stablehlo

from .constants import literal
from .operations import Operation, Region, Value
from .patterns import combiner, expressions
from .writing import Rule, Writer, as_tuple, call, unless

SCATTERS = {f"lax.{name}": f"lax.scatter_{name}" for name in ("add", "max", "min", "mul", "sub")}
BOOLEAN_SCATTERS = {"lax.bitwise_or": "lax.scatter_max", "lax.bitwise_and": "lax.scatter_min"}


def jaxpr(stem: str, region: Region, writer: Writer) -> str:
    """Writes a region of scalars as a function, and returns an expression for its jaxpr."""
    function = writer.define(stem, region, [[value] for value in region.parameters])
    zeros = [literal(np.zeros((), value.dtype)) for value in region.parameters]
    return call(f"jax.make_jaxpr({function})", *zeros) + ".jaxpr"


def _dynamic_slice(op: Operation, writer: Writer) -> str:
    operand, *starts = writer.each(op.operands)
    arguments = operand, as_tuple(starts), op.result.shape
    return call("lax.dynamic_slice", *arguments, allow_negative_indices=False)


def _dynamic_update_slice(op: Operation, writer: Writer) -> str:
    operand, update, *starts = writer.each(op.operands)
    arguments = operand, update, as_tuple(starts)
    return call("lax.dynamic_update_slice", *arguments, allow_negative_indices=False)


def _index_vectors_last(
    indices: Value, axis: int, batching: list[int], writer: Writer
) -> tuple[str, tuple[int, ...]]:
    """Returns the indices as `lax` wants them, and where their batching dimensions are then."""
    name = writer[indices]
    if axis == indices.rank:
        name = writer.assign(call("lax.expand_dims", name, (axis,)))
    elif axis != indices.rank - 1:
        name = writer.assign(call("jnp.moveaxis", name, axis, -1))
    return name, tuple(other - 1 if other > axis else other for other in batching)


def _gather(op: Operation, writer: Writer) -> str:
    numbers = stablehlo.GatherDimensionNumbers(op.attributes["dimension_numbers"])
    indices, batching = _index_vectors_last(
        op.operands[1], numbers.index_vector_dim, numbers.start_indices_batching_dims, writer
    )
    dimensions = call(
        "lax.GatherDimensionNumbers",
        offset_dims=tuple(numbers.offset_dims),
        collapsed_slice_dims=tuple(numbers.collapsed_slice_dims),
        start_index_map=tuple(numbers.start_index_map),
        operand_batching_dims=unless(tuple(numbers.operand_batching_dims), ()),
        start_indices_batching_dims=unless(batching, ()),
    )
    arguments = writer[op.operands[0]], indices, dimensions, op.integers("slice_sizes")
    is_sorted = unless(op.flag("indices_are_sorted"), False)
    return call("lax.gather", *arguments, indices_are_sorted=is_sorted, mode='"clip"')


def _scatter_function(region: Region, index: int) -> str | None:
    if expressions(region)[index] == index + len(region.results):
        return "lax.scatter"
    functions = {**SCATTERS, **BOOLEAN_SCATTERS} if region.results[index].kind == "b" else SCATTERS
    return functions.get(combiner(region, index) or "")


def _scatter(op: Operation, writer: Writer) -> str:
    (region,), count = op.regions, len(op.results)
    numbers = stablehlo.ScatterDimensionNumbers(op.attributes["scatter_dimension_numbers"])
    indices, batching = _index_vectors_last(
        op.operands[count], numbers.index_vector_dim, numbers.scatter_indices_batching_dims, writer
    )
    dimensions = call(
        "lax.ScatterDimensionNumbers",
        update_window_dims=tuple(numbers.update_window_dims),
        inserted_window_dims=tuple(numbers.inserted_window_dims),
        scatter_dims_to_operand_dims=tuple(numbers.scattered_dims_to_operand_dims),
        operand_batching_dims=unless(tuple(numbers.input_batching_dims), ()),
        scatter_indices_batching_dims=unless(batching, ()),
    )
    flags = {name: op.flag(name) for name in ("indices_are_sorted", "unique_indices")}
    options = {**{name: True for name in flags if flags[name]}, "mode": '"drop"'}
    calls = []
    for index, result in enumerate(op.results):
        operand = writer.converted(op.operands[index], result.dtype)
        updates = op.operands[count + 1 + index]
        arguments = operand, indices, writer.converted(updates, result.dtype)
        if function := _scatter_function(region, index):
            calls.append(call(function, *arguments, dimensions, **options))
        elif count > 1:
            raise op.refusal("each of several operands must be set, or combined by one operation")
        elif not region.parameters[1].used:
            function = writer.define("update", region, [region.parameters[:1]])
            applied = operand, indices, function, dimensions
            calls.append(call("lax.scatter_apply", *applied, update_shape=updates.shape, **options))
        else:
            parameters = {
                "update_jaxpr": jaxpr("update", region, writer),
                "update_consts": (),
                "dimension_numbers": dimensions,
                "mode": "lax.GatherScatterMode.FILL_OR_DROP",
            }
            if "out_sharding" in inspect.signature(lax.scatter).parameters:  # from jax 0.12
                parameters["out_sharding"] = "None"
            calls.append(call("lax.scatter_p.bind", *arguments, **parameters, **flags))
    return ", ".join(calls)


RULES: dict[str, Rule] = {
    "dynamic_slice": _dynamic_slice,
    "dynamic_update_slice": _dynamic_update_slice,
    "gather": _gather,
    "scatter": _scatter,
}
