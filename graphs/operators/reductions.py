"""Reductions over axes, and the cumulative sum."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from tensorhunt.graphs.bounds import Bounds, algebra, floats, integers
from tensorhunt.graphs.errors import require
from tensorhunt.graphs.operators.elementary import along_axis, log, log_sum_exp, sqrt
from tensorhunt.graphs.operators.registry import Static, operator
from tensorhunt.graphs.tensors import FLOATS, Array, TensorType, positive_axes, precision

Axes = tuple[int, ...]
Reducer = Callable[[Bounds, Axes], Bounds]  # its result keeps the reduced axes, with size 1


def reduced_axes(rank: int, axes: Axes | None, noop_with_empty_axes: int = 0) -> Axes:
    if axes:
        return positive_axes(axes, rank)
    return () if noop_with_empty_axes else tuple(range(rank))


def collapsed(x: TensorType, axes: Axes, keepdims: int) -> TensorType:
    """Return the type of `x` with `axes` dropped, or of size 1 under `keepdims`."""
    sizes = enumerate(x.shape)
    return x.with_shape(1 if i in axes else n for i, n in sizes if keepdims or i not in axes)


def term_count(x: Bounds, axes: Axes) -> int:
    return math.prod(x.shape[axis] for axis in axes)


def reduction(name: str, *, floats_only: bool = False) -> Callable[[Reducer], Reducer]:
    """Register a reducer under the attributes that all of ONNX's reductions share."""

    def type_rule(
        x: TensorType, *, axes: Axes | None, keepdims: int, noop_with_empty_axes: int
    ) -> TensorType:
        require(x.dtype in FLOATS or not floats_only, "only floats are supported")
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
    terms = term_count(x, axes)
    return algebra.summation(x, lambda array: np.sum(array, axes, keepdims=True), terms)


@reduction("ReduceMean")
def reduce_mean(x: Bounds, axes: Axes) -> Bounds:
    total, terms = reduce_sum(x, axes), term_count(x, axes)
    if terms == 0:
        return Bounds.unknown(total.type)
    if x.is_float:
        return floats.divide(total, Bounds.scalar(terms, x.dtype))
    # The specification says neither how the quotient rounds nor how wide the accumulator is.
    overflow = integers.overflows(x.dtype, np.sum(x.magnitude, axes, keepdims=True))
    hi = total.hi // terms + ((total.hi < 0) & (total.hi % terms != 0))
    return Bounds.between(x.dtype, total.lo // terms, hi, total.free | overflow)


def _extreme(function: Callable[..., Array], x: Bounds, axes: Axes) -> Bounds:
    if term_count(x, axes) == 0:
        return Bounds.unknown(collapsed(x.type, axes, keepdims=1))
    lo, hi = function(x.lo, axes, keepdims=True), function(x.hi, axes, keepdims=True)
    return Bounds.between(x.dtype, lo, hi, np.any(x.free, axes, keepdims=True))


reduce_max = reduction("ReduceMax")(partial(_extreme, np.max))
reduction("ReduceMin")(partial(_extreme, np.min))


@reduction("ReduceProd")
def reduce_prod(x: Bounds, axes: Axes) -> Bounds:
    def product(array: Array) -> Array:
        return np.prod(array, axes, keepdims=True)

    free = np.any(x.free, axes, keepdims=True)
    peak = product(np.maximum(x.peak, 1))
    if not x.is_float:
        value = product(x.lo).astype(x.dtype)
        free = free | np.any(x.lo != x.hi, axes, keepdims=True)
        overflow = integers.overflows(x.dtype, peak)
        return integers.with_overflow(x, value, value, free, overflow, exact=np.True_)
    limit = precision(x.dtype)
    middle, size = product(x.middle), product(x.magnitude)
    error = size - np.abs(middle) + size * np.expm1(limit.eps * (term_count(x, axes) + 1))
    may_underflow = product(x.least_magnitude) < 2 * limit.tiny * peak
    error = error + np.where(may_underflow, limit.tiny * peak, 0)
    exact = np.all(x.integral, axes, keepdims=True) & (peak <= limit.whole)
    lo, hi = floats.widen(x.dtype, middle, middle, error)
    lo, hi = np.where(exact, middle, lo), np.where(exact, middle, hi)
    return Bounds.between(x.dtype, lo, hi, free | (peak * limit.tiny > 1))


@reduction("ReduceL1")
def reduce_l1(x: Bounds, axes: Axes) -> Bounds:
    return reduce_sum(algebra.absolute(x), axes)


@reduction("ReduceSumSquare")
def reduce_sum_square(x: Bounds, axes: Axes) -> Bounds:
    return reduce_sum(algebra.multiply(x, x), axes)


@reduction("ReduceL2", floats_only=True)
def reduce_l2(x: Bounds, axes: Axes) -> Bounds:
    squares = reduce_sum_square(x, axes)
    return sqrt(replace(squares, lo=np.maximum(squares.lo, 0)))


@reduction("ReduceLogSum", floats_only=True)
def reduce_log_sum(x: Bounds, axes: Axes) -> Bounds:
    return log(reduce_sum(x, axes))


@reduction("ReduceLogSumExp", floats_only=True)
def reduce_log_sum_exp(x: Bounds, axes: Axes) -> Bounds:
    """Bound ReduceLogSumExp. ONNX does not subtract the maximum, so the sum may leave the range."""
    result = log_sum_exp(x, axes)
    return result.freed(result.magnitude > -math.log(precision(x.dtype).tiny) - 1)


@operator("CumSum", along_axis, {1: Static("axis", scalar=True)})
def cumsum(x: Bounds, *, axis: int, exclusive: int = 0, reverse: int = 0) -> Bounds:
    def running(array: Array) -> Array:
        array = np.moveaxis(array, axis, 0)[:: -1 if reverse else 1]
        if exclusive:
            array = np.concatenate([np.zeros_like(array[:1]), array[:-1]])
        return np.moveaxis(np.cumsum(array, 0)[:: -1 if reverse else 1], 0, axis)

    return algebra.summation(x, running, x.shape[axis])
