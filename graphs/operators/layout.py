"""Operators that move, copy or drop elements without changing their values."""

import math
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any

import numpy as np

from tensorhunt.graphs.bounds import Bounds
from tensorhunt.graphs.bounds.ranges import merged, select
from tensorhunt.graphs.errors import require
from tensorhunt.graphs.operators.registry import Static, mode_since, operator
from tensorhunt.graphs.tensors import (
    INTEGERS,
    Array,
    Shape,
    TensorType,
    limits,
    positive_axes,
    positive_axis,
)

Move = Callable[..., Array]
Axes = tuple[int, ...]


def data_movement(name: str, static: Mapping[int, Static] | None = None) -> Callable[[Move], Move]:
    """Register a function that rearranges one array as an operator's type rule and bounds rule."""

    def register(move: Move) -> Move:
        def type_rule(x: TensorType, **attrs: Any) -> TensorType:
            return x.with_shape(move(np.empty(x.shape, "V0"), **attrs).shape)

        @wraps(move)
        def bounds_rule(x: Bounds, **attrs: Any) -> Bounds:
            return x.moved(lambda array: move(np.asarray(array), **attrs))

        operator(name, type_rule, static)(bounds_rule)
        return move

    return register


data_movement("Identity")(lambda x: x)


@data_movement("Reshape", {1: Static("shape")})
def reshape(x: Array, *, shape: Shape, allowzero: int = 0) -> Array:
    require(min(shape, default=0) >= -1, "no size may be below -1")
    return x.reshape([x.shape[i] if n == 0 and not allowzero else n for i, n in enumerate(shape)])


@data_movement("Flatten")
def flatten(x: Array, *, axis: int = 1) -> Array:
    require(-x.ndim <= axis <= x.ndim, "the axis is outside the rank")
    return x.reshape(math.prod(x.shape[:axis]), math.prod(x.shape[axis:]))


@data_movement("Squeeze", {1: Static("axes")})
def squeeze(x: Array, *, axes: Axes | None = None) -> Array:
    require(axes != (), "compilers disagree on an empty list of axes")
    return x.squeeze(None if axes is None else positive_axes(axes, x.ndim))


@data_movement("Unsqueeze", {1: Static("axes")})
def unsqueeze(x: Array, *, axes: Axes) -> Array:
    return np.expand_dims(x, axes)


@data_movement("Transpose")
def transpose(x: Array, *, perm: Axes | None = None) -> Array:
    return x.transpose(perm)


@data_movement("Expand", {1: Static("shape")})
def expand(x: Array, *, shape: Shape) -> Array:
    return np.broadcast_to(x, np.broadcast_shapes(x.shape, shape))


def slice_ranges(
    shape: Shape, starts: Axes, ends: Axes, axes: Axes | None, steps: Axes | None
) -> list[range]:
    """Return the indices that Slice keeps on each axis. ONNX clamps differently from Python."""
    ranges = [range(size) for size in shape]
    axes = positive_axes(range(len(starts)) if axes is None else axes, len(shape))
    for axis, start, end, step in zip(axes, starts, ends, steps or (1,) * len(axes), strict=True):
        size = shape[axis]
        start, end = (index + size if index < 0 else index for index in (start, end))
        if step > 0:
            ranges[axis] = range(min(max(start, 0), size), min(max(end, 0), size), step)
        else:
            ranges[axis] = range(min(max(start, 0), size - 1), min(max(end, -1), size - 1), step)
    return ranges


def as_slice(indices: range) -> slice:
    if not indices:
        return slice(0, 0, 1)
    return slice(indices.start, indices.stop if indices.stop >= 0 else None, indices.step)


@data_movement(
    "Slice", {1: Static("starts"), 2: Static("ends"), 3: Static("axes"), 4: Static("steps")}
)
def slice_(
    x: Array, *, starts: Axes, ends: Axes, axes: Axes | None = None, steps: Axes | None = None
) -> Array:
    require(starts, "`starts` is empty")
    return x[tuple(map(as_slice, slice_ranges(x.shape, starts, ends, axes, steps)))]


def concat_type(*parts: TensorType, axis: int) -> TensorType:
    axis = positive_axis(axis, parts[0].rank)
    rests = {(part.rank, part.shape[:axis], part.shape[axis + 1 :]) for part in parts}
    require(len(rests) == 1, "the operands may differ in shape only along `axis`")
    _, before, after = rests.pop()
    return parts[0].with_shape((*before, sum(part.shape[axis] for part in parts), *after))


@operator("Concat", concat_type)
def concat(*parts: Bounds, axis: int) -> Bounds:
    return merged(parts, lambda arrays: np.concatenate(arrays, axis))


def split_sizes(size: int, split: Shape | None, num_outputs: int | None) -> Shape:
    if split is None:
        require(num_outputs, "needs `split` or `num_outputs`")
        count = num_outputs or 1
        chunk = -(-size // count)
        split = (chunk,) * (count - 1) + (size - chunk * (count - 1),)
    require(sum(split) == size and min(split) >= 0, "the parts do not add up to the axis")
    return split


def split_type(
    x: TensorType, *, axis: int, split: Shape | None, num_outputs: int | None
) -> tuple[TensorType, ...]:
    axis = positive_axis(axis, x.rank)
    sizes = split_sizes(x.shape[axis], split, num_outputs)
    return tuple(x.with_shape((*x.shape[:axis], n, *x.shape[axis + 1 :])) for n in sizes)


@operator("Split", split_type, {1: Static("split")})
def split_(
    x: Bounds, *, axis: int = 0, split: Shape | None = None, num_outputs: int | None = None
) -> tuple[Bounds, ...]:
    sizes = split_sizes(x.shape[axis], split, num_outputs)
    parts = np.split(np.arange(x.shape[axis]), np.cumsum(sizes)[:-1])
    return tuple(take(x, indices, axis) for indices in parts)


def take(x: Bounds, indices: Array, axis: int) -> Bounds:
    return x.moved(lambda array: np.take(array, indices, axis))


def pad_widths(rank: int, pads: Axes, axes: Axes | None) -> list[tuple[int, int]]:
    """Return how much Pad adds before and after each axis. A negative width crops."""
    axes = positive_axes(range(rank) if axes is None else axes, rank)
    require(len(pads) == 2 * len(axes), "needs two pads for each axis")
    widths = dict(zip(axes, zip(pads, pads[len(axes) :], strict=False), strict=True))
    return [widths.get(axis, (0, 0)) for axis in range(rank)]


def pad_type(
    x: TensorType, *, pads: Axes, axes: Axes | None, mode: str, value: float
) -> TensorType:
    if x.dtype in INTEGERS:
        least, greatest = limits(x.dtype)
        require(least <= value <= greatest and value % 1 == 0, "`value` does not fit the dtype")
    require(x.rank > 0, "cannot pad a scalar")
    require(mode in ("constant", "edge", "reflect", "wrap"), f"there is no mode {mode!r}")
    shape = []
    for size, (before, after) in zip(x.shape, pad_widths(x.rank, pads, axes), strict=True):
        kept, widest = size + min(before, 0) + min(after, 0), max(before, after, 0)
        needed = {"constant": 0, "edge": 1, "reflect": widest + 1, "wrap": max(widest, 1)}[mode]
        require(kept >= needed, "too few elements to pad from")
        # Whether a crop comes before or after the padding is unspecified, and matters to wrap.
        require(mode != "wrap" or before * after >= 0, "cannot both wrap and crop one axis")
        shape.append(size + before + after)
    return x.with_shape(shape)


@operator(
    "Pad",
    pad_type,
    {1: Static("pads"), 2: Static("value", dtype=None, scalar=True), 3: Static("axes")},
    since=mode_since("wrap", 19),
)
def pad(
    x: Bounds, *, pads: Axes, value: float = 0, axes: Axes | None = None, mode: str = "constant"
) -> Bounds:
    widths = pad_widths(len(x.shape), pads, axes)
    crop = tuple(
        slice(max(-before, 0), size + min(after, 0))
        for size, (before, after) in zip(x.shape, widths, strict=True)
    )
    grow = np.maximum(widths, 0)
    how: Any = mode
    padded = x.moved(lambda array: np.pad(array[crop], grow, how))
    if mode != "constant":
        return padded
    inside = np.pad(np.ones(x.shape, bool)[crop], grow)
    return select(inside, inside, padded, Bounds.of(np.array(value, x.dtype)))


def trilu_type(x: TensorType, **_: Any) -> TensorType:
    require(x.rank >= 2, "the input must have at least two dimensions")
    return x


@operator("Trilu", trilu_type, {1: Static("k", scalar=True)})
def trilu(x: Bounds, *, k: int = 0, upper: int = 1) -> Bounds:
    rows, columns = np.indices(x.shape[-2:], sparse=True)
    kept = columns - rows >= k if upper else columns - rows <= k
    return select(kept, kept, x, Bounds.scalar(0, x.dtype))
