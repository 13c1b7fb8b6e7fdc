"""Operators that collapse axes."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from graphs.bounds import Bounds, algebra, floats, integers
from graphs.errors import require
from graphs.operators.table import Static, operator
from graphs.tensors import Array, TensorType, positive_axes, positive_axis, precision

Axes = tuple[int, ...]
Reducer = Callable[[Bounds, Axes], Bounds]  # keeps the reduced axes, with size 1


def reduced_axes(rank: int, axes: Axes | None, noop_with_empty_axes: int = 0) -> Axes:
    if axes:
        return positive_axes(axes, rank)
    return () if noop_with_empty_axes else tuple(range(rank))


def collapsed(x: TensorType, axes: Axes, keepdims: int) -> TensorType:
    sizes = enumerate(x.shape)
    return x.with_shape(1 if i in axes else n for i, n in sizes if keepdims or i not in axes)


def count(x: Bounds, axes: Axes) -> int:
    return math.prod(x.shape[axis] for axis in axes)


def reduction(name: str) -> Callable[[Reducer], Reducer]:
    """Register a reducer under the attributes that all of ONNX's reductions share."""

    def type_rule(
        x: TensorType, *, axes: Axes | None, keepdims: int, noop_with_empty_axes: int
    ) -> TensorType:
        return collapsed(x, reduced_axes(x.rank, axes, noop_with_empty_axes), keepdims)

    def register(reducer: Reducer) -> Reducer:
        @operator(name, type_rule, {1: Static("axes")})
        def bounds_rule(
            x: Bounds, *, axes: Axes | None = None, keepdims: int = 1, noop_with_empty_axes: int = 0
        ) -> Bounds:
            axes = reduced_axes(len(x.shape), axes, noop_with_empty_axes)
            shape = collapsed(x.type, axes, keepdims).shape
            return reducer(x, axes).moved(lambda array: np.reshape(array, shape))

        return reducer

    return register


@reduction("ReduceSum")
def reduce_sum(x: Bounds, axes: Axes) -> Bounds:
    return algebra.total(x, lambda array: np.sum(array, axes, keepdims=True), count(x, axes))


@reduction("ReduceMean")
def reduce_mean(x: Bounds, axes: Axes) -> Bounds:
    total, terms = reduce_sum(x, axes), count(x, axes)
    if terms == 0:
        return Bounds.unknown(total.type)
    if x.is_float:
        return floats.divide(total, Bounds.scalar(terms, x.dtype))
    # The specification says neither how the quotient rounds nor how wide the accumulator is.
    overflow = integers.overflows(x.dtype, np.sum(x.magnitude, axes, keepdims=True))
    hi = total.hi // terms + ((total.hi < 0) & (total.hi % terms != 0))
    return Bounds.between(x.dtype, total.lo // terms, hi, total.free | overflow)


def _extreme(function: Callable[..., Array], x: Bounds, axes: Axes) -> Bounds:
    if count(x, axes) == 0:
        return Bounds.unknown(collapsed(x.type, axes, keepdims=1))
    lo, hi = function(x.lo, axes, keepdims=True), function(x.hi, axes, keepdims=True)
    return Bounds.between(x.dtype, lo, hi, np.any(x.free, axes, keepdims=True))


@reduction("ReduceMax")
def reduce_max(x: Bounds, axes: Axes) -> Bounds:
    return _extreme(np.max, x, axes)


@reduction("ReduceMin")
def reduce_min(x: Bounds, axes: Axes) -> Bounds:
    return _extreme(np.min, x, axes)


@reduction("ReduceProd")
def reduce_prod(x: Bounds, axes: Axes) -> Bounds:
    def product(array: Array) -> Array:
        return np.prod(array, axes, keepdims=True)

    free = np.any(x.free, axes, keepdims=True)
    gain = product(np.maximum(x.gain, 1))
    if not x.is_float:
        value = product(x.lo).astype(x.dtype)
        free = free | np.any(x.lo != x.hi, axes, keepdims=True)
        return integers.wrapped(x, value, value, free, integers.overflows(x.dtype, gain), np.True_)
    limit = precision(x.dtype)
    middle, size = product(x.middle), product(x.magnitude)
    error = size - np.abs(middle) + size * np.expm1(limit.eps * (count(x, axes) + 1))
    error = error + np.where(
        product(x.least_magnitude) < 2 * limit.tiny * gain, limit.tiny * gain, 0
    )
    exact = np.all(x.whole, axes, keepdims=True) & (gain <= limit.whole)
    lo, hi = floats.widen(x.dtype, middle, middle, error)
    lo, hi = np.where(exact, middle, lo), np.where(exact, middle, hi)
    return Bounds.between(x.dtype, lo, hi, free | (gain * limit.tiny > 1))


def position_type(x: TensorType, *, axis: int, keepdims: int, **_: Any) -> TensorType:
    axis = positive_axis(axis, x.rank)
    require(x.shape[axis] > 0, "an empty axis has no extreme")
    return collapsed(x, (axis,), keepdims).with_dtype("int64")


@operator("ArgMax", position_type)
def argmax(x: Bounds, *, axis: int = 0, keepdims: int = 1, select_last_index: int = 0) -> Bounds:
    """Any position that can win: from the first that can reach the top to the first sure to."""
    if select_last_index:
        first = argmax(x.moved(lambda array: np.flip(array, axis)), axis=axis, keepdims=keepdims)
        last = x.shape[axis] - 1
        return Bounds.between("int64", last - first.hi, last - first.lo, first.free)
    keep = bool(keepdims)
    floor = np.max(x.lo, axis, keepdims=True)
    leader = np.argmax(x.lo, axis, keepdims=keep)
    earliest = np.argmax(x.hi >= floor, axis, keepdims=keep)
    can_beat = np.flip(x.hi > floor, axis)
    latest = x.shape[axis] - 1 - np.argmax(can_beat, axis, keepdims=keep)
    latest = np.where(can_beat.any(axis, keepdims=keep), np.maximum(latest, leader), leader)
    free = np.any(x.free | (x.lo != x.lo), axis, keepdims=keep)
    return Bounds.between("int64", earliest, latest, free)


def reversed_order(x: Bounds) -> Bounds:
    """Bounds that sort the other way round. Inverting an integer's bits cannot overflow."""
    return floats.negate(x) if x.is_float else Bounds(x.dtype, ~x.hi, ~x.lo, x.free)


@operator("ArgMin", position_type)
def argmin(x: Bounds, *, axis: int = 0, keepdims: int = 1, select_last_index: int = 0) -> Bounds:
    return argmax(
        reversed_order(x), axis=axis, keepdims=keepdims, select_last_index=select_last_index
    )
