"""Gather and scatter operators, which read or write at indices that the graph computes."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from tensorhunt.graphs.bounds import Bounds, algebra
from tensorhunt.graphs.bounds.ranges import select
from tensorhunt.graphs.errors import MayTrap, require
from tensorhunt.graphs.operators.registry import operator
from tensorhunt.graphs.tensors import Array, Shape, TensorType, positive_axis

_REDUCTIONS: dict[str, Callable[[Bounds, Bounds], Bounds]] = {
    "none": lambda old, new: new,
    "add": algebra.add,
    "mul": algebra.multiply,
    "max": algebra.maximum,
    "min": algebra.minimum,
}


def _checked_indices(indices: Bounds, sizes: Any) -> Array:
    """Return each index's lower bound, counted from the start. Raise `MayTrap` if out of range."""
    sizes = np.asarray(sizes, np.int64)
    if np.any(indices.free | (indices.lo < -sizes) | (indices.hi >= sizes)):
        raise MayTrap("an index may be out of range")
    return np.where(indices.lo < 0, indices.lo + sizes, indices.lo)


def _is_uncertain(indices: Bounds) -> Array:
    return np.asarray(indices.lo != indices.hi)


def gather_type(x: TensorType, indices: TensorType, *, axis: int) -> TensorType:
    axis = positive_axis(axis, x.rank)
    require(x.shape[axis] > 0, "cannot gather from an empty axis")
    return x.with_shape((*x.shape[:axis], *indices.shape, *x.shape[axis + 1 :]))


@operator("Gather", gather_type)
def gather(x: Bounds, indices: Bounds, *, axis: int = 0) -> Bounds:
    at, trailing = _checked_indices(indices, x.shape[axis]), len(x.shape) - axis % len(x.shape) - 1
    uncertain = _is_uncertain(indices).reshape((*indices.shape, *(1,) * trailing))
    return x.moved(lambda array: np.take(array, at, axis)).freed(uncertain)


def _element_coordinates(shape: Shape, indices: Bounds, axis: int) -> tuple[Array, ...]:
    """Return the full coordinates that the indices of GatherElements or ScatterElements select."""
    coordinates = list(np.indices(indices.shape, sparse=True))
    coordinates[axis] = _checked_indices(indices, shape[axis])
    return tuple(coordinates)


def gather_elements_type(x: TensorType, indices: TensorType, *, axis: int) -> TensorType:
    axis = positive_axis(axis, x.rank)
    sizes = enumerate(zip(indices.shape, x.shape, strict=True))
    require(x.size and all(i == axis or m <= n for i, (m, n) in sizes), "the indices do not fit")
    return x.with_shape(indices.shape)


@operator("GatherElements", gather_elements_type)
def gather_elements(x: Bounds, indices: Bounds, *, axis: int = 0) -> Bounds:
    at = _element_coordinates(x.shape, indices, axis)
    return x.moved(lambda array: array[at]).freed(_is_uncertain(indices))


def _slice_coordinates(shape: Shape, indices: Bounds, batch_dims: int = 0) -> tuple[Array, ...]:
    """Return the leading coordinates that the index tuples of GatherND or ScatterND select."""
    at = _checked_indices(indices, shape[batch_dims : batch_dims + indices.shape[-1]])
    return (*np.indices(indices.shape[:-1], sparse=True)[:batch_dims], *np.moveaxis(at, -1, 0))


def gather_nd_type(x: TensorType, indices: TensorType, *, batch_dims: int) -> TensorType:
    require(x.size, "the data is empty")
    require(0 <= batch_dims < indices.rank, "`batch_dims` must be below the rank of the indices")
    require(1 <= indices.shape[-1] <= x.rank - batch_dims, "the index tuples do not fit")
    require(x.shape[:batch_dims] == indices.shape[:batch_dims], "the batch dimensions differ")
    return x.with_shape((*indices.shape[:-1], *x.shape[batch_dims + indices.shape[-1] :]))


@operator("GatherND", gather_nd_type)
def gather_nd(x: Bounds, indices: Bounds, *, batch_dims: int = 0) -> Bounds:
    at, uncertain = _slice_coordinates(x.shape, indices, batch_dims), _is_uncertain(indices).any(-1)
    uncertain = uncertain.reshape((*uncertain.shape, *(1,) * (len(x.shape) - len(at))))
    return x.moved(lambda array: array[at]).freed(uncertain)


def _check_reduction(x: TensorType, reduction: str) -> None:
    require(reduction in _REDUCTIONS, "`reduction` must be none, add, mul, max or min")
    require(reduction == "none" or x.dtype != "bool", "`reduction` must be none for bool")


def scatter_elements_type(
    x: TensorType, indices: TensorType, updates: TensorType, *, axis: int, reduction: str
) -> TensorType:
    _check_reduction(x, reduction)
    require(gather_elements_type(x, indices, axis=axis) == updates, "the updates do not fit")
    return x


@operator("ScatterElements", scatter_elements_type)
def scatter_elements(
    x: Bounds, indices: Bounds, updates: Bounds, *, axis: int = 0, reduction: str = "none"
) -> Bounds:
    at = _element_coordinates(x.shape, indices, axis)
    return _scatter(x, at, updates, reduction).freed(_is_uncertain(indices).any())


def scatter_nd_type(
    x: TensorType, indices: TensorType, updates: TensorType, *, reduction: str
) -> TensorType:
    _check_reduction(x, reduction)
    require(gather_nd_type(x, indices, batch_dims=0) == updates, "the updates do not fit")
    return x


@operator("ScatterND", scatter_nd_type)
def scatter_nd(x: Bounds, indices: Bounds, updates: Bounds, *, reduction: str = "none") -> Bounds:
    at = _slice_coordinates(x.shape, indices)
    return _scatter(x, at, updates, reduction).freed(_is_uncertain(indices).any())


def _scatter(x: Bounds, at: tuple[Array, ...], updates: Bounds, reduction: str) -> Bounds:
    """Apply the updates in rounds, each of which writes an element at most once."""
    size = math.prod(x.shape)
    targets = np.arange(size).reshape(x.shape)[at].ravel()
    duplicated = np.bincount(targets, minlength=size).reshape(x.shape) > 1
    waiting = np.arange(targets.size)
    while waiting.size:
        cells, first = np.unique(targets[waiting], return_index=True)
        source = np.full(size, -1)
        source[cells] = waiting[first]
        x = _scatter_once(x, updates, source.reshape(x.shape), reduction)
        waiting = waiting[:0] if reduction == "none" else np.delete(waiting, first)
    return x.freed(duplicated) if reduction == "none" else x  # ONNX leaves the write order open


def _scatter_once(x: Bounds, updates: Bounds, source: Array, reduction: str) -> Bounds:
    """Apply to each element the update whose flat index `source` holds, or none where it is -1."""
    new = _REDUCTIONS[reduction](x, updates.moved(lambda array: np.ravel(array)[source]))
    return select(source >= 0, source >= 0, new, x)
