"""Operators that rank the elements along an axis."""

from typing import Any

import numpy as np

from tensorhunt.graphs.bounds import Bounds, floats
from tensorhunt.graphs.errors import require
from tensorhunt.graphs.operators.elementary import along_axis
from tensorhunt.graphs.operators.reductions import collapsed
from tensorhunt.graphs.operators.registry import Static, operator
from tensorhunt.graphs.tensors import Array, TensorType, positive_axis


def arg_extreme_type(x: TensorType, *, axis: int, keepdims: int, **_: Any) -> TensorType:
    axis = positive_axis(axis, x.rank)
    require(x.shape[axis] > 0, "an empty axis has no extreme")
    return collapsed(x, (axis,), keepdims).with_dtype("int64")


@operator("ArgMax", arg_extreme_type)
def argmax(x: Bounds, *, axis: int = 0, keepdims: int = 1, select_last_index: int = 0) -> Bounds:
    """Bound the index by the first and the last position that can hold the maximum."""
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
    """Return bounds that sort the other way round. Integers are inverted, which cannot overflow."""
    return floats.negate(x) if x.is_float else Bounds(x.dtype, ~x.hi, ~x.lo, x.free)


@operator("ArgMin", arg_extreme_type)
def argmin(x: Bounds, *, axis: int = 0, keepdims: int = 1, select_last_index: int = 0) -> Bounds:
    x = reversed_order(x)
    return argmax(x, axis=axis, keepdims=keepdims, select_last_index=select_last_index)


@operator("Hardmax", along_axis)
def hardmax(x: Bounds, *, axis: int = -1) -> Bounds:
    if not x.type.size:
        return x
    winner, place = argmax(x, axis=axis), np.indices(x.shape, sparse=True)[axis]
    possibly = (winner.lo <= place) & (place <= winner.hi)
    surely = possibly & (winner.lo == winner.hi)
    return Bounds.between(x.dtype, surely.astype(float), possibly.astype(float), winner.free)


def top_k_type(x: TensorType, *, k: tuple[int], axis: int, **_: Any) -> tuple[TensorType, ...]:
    axis = positive_axis(axis, x.rank)
    require(len(k) == 1 and 0 < k[0] <= x.shape[axis], "k must be from 1 to the size of the axis")
    values = x.with_shape((*x.shape[:axis], *k, *x.shape[axis + 1 :]))
    return values, values.with_dtype("int64")


@operator("TopK", top_k_type, {1: Static("k")})
def top_k(
    x: Bounds, *, k: tuple[int], axis: int = -1, largest: int = 1, sorted: int = 1
) -> tuple[Bounds, ...]:
    rising = (reversed_order(x) if largest else x).moved(lambda array: np.moveaxis(array, axis, -1))
    unordered = not sorted and k[0] > 1
    free = np.any(rising.free | (rising.lo != rising.lo), -1, keepdims=True) | unordered
    order, known = _sort_order(rising)
    values = Bounds.between(x.dtype, np.sort(rising.lo, -1), np.sort(rising.hi, -1), free)
    positions = Bounds.between("int64", order, order, free | ~known)

    def first(array: Array) -> Array:
        return np.moveaxis(array[..., : k[0]], -1, axis)

    return (reversed_order(values) if largest else values).moved(first), positions.moved(first)


def _sort_order(x: Bounds) -> tuple[Array, Array]:
    """Return the ascending order along the last axis, and which places in it are certain.

    Both ends of all ranges are sorted together, with ties going to the lower index. A place is
    certain if its element's two ends are neighbours, and no earlier range is still open.
    """
    ends = np.stack([x.lo, x.hi], -1).reshape(*x.shape[:-1], 2 * x.shape[-1])
    ranks = np.argsort(np.argsort(ends, -1, kind="stable"), -1)
    order = np.argsort(ranks[..., ::2], -1)
    opens, closes = (np.take_along_axis(ranks[..., end::2], order, -1) for end in (0, 1))
    return order, (opens == 2 * np.arange(x.shape[-1])) & (closes == opens + 1)
