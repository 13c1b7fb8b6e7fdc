"""Elementary functions that compilers take from a math library, and softmax."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from tensorhunt.graphs.bounds import Bounds, algebra
from tensorhunt.graphs.bounds.floats import library_error, negate, rounded, summation_error
from tensorhunt.graphs.bounds.ranges import extremes, largest_magnitude
from tensorhunt.graphs.operators.registry import operator, same_type
from tensorhunt.graphs.tensors import Array, TensorType, positive_axis, precision

Function = Callable[[Array], Array]

_REALS = (-math.inf, math.inf)


def erf(x: Array) -> Array:
    from scipy import special  # it takes a fifth of a second to import

    return special.erf(x)


def _library_result(
    x: Bounds, lo: Array, hi: Array, *, floor: Array = 0.0, free: Array = False
) -> Bounds:
    """Widen the exact range `[lo, hi]` by a library's error, relative to its size plus `floor`."""
    error = library_error(x.dtype) * (largest_magnitude(lo, hi) + floor)
    return rounded(x.dtype, lo, hi, x.free | free, error)


def _register_monotone(
    name: str, function: Function, *, domain: tuple[float, float] = _REALS, floor: float = 0.0
) -> Callable[[Bounds], Bounds]:
    @operator(name, same_type)
    def rule(x: Bounds) -> Bounds:
        lo, hi = extremes(function(x.lo), function(x.hi))
        return _library_result(x, lo, hi, floor=floor, free=(x.lo < domain[0]) | (x.hi > domain[1]))

    return rule


sqrt = _register_monotone("Sqrt", np.sqrt, domain=(0, math.inf))
log = _register_monotone("Log", np.log, domain=(0, math.inf))
_register_monotone("Sigmoid", lambda x: 1 / (1 + np.exp(-x)), floor=1)
_register_monotone("Tanh", np.tanh, floor=1)
_register_monotone("Erf", erf, floor=1)
_register_monotone("Asin", np.arcsin, domain=(-1, 1), floor=1)
_register_monotone("Acos", np.arccos, domain=(-1, 1), floor=1)
_register_monotone("Atan", np.arctan, floor=1)
_register_monotone("Asinh", np.arcsinh, floor=1)
_register_monotone("Acosh", np.arccosh, domain=(1, math.inf), floor=1)
_register_monotone("Atanh", np.arctanh, domain=(-1, 1), floor=1)


@operator("Exp", same_type)
def exp(x: Bounds) -> Bounds:
    limit = precision(x.dtype)
    relative = library_error(x.dtype) + limit.eps * x.magnitude
    lo, hi = np.exp(x.lo) * np.maximum(1 - relative, 0), np.exp(x.hi) * (1 + relative)
    return rounded(x.dtype, _flushed_early(lo, x.dtype), hi + limit.tiny, x.free, 0.0)


def _flushed_early(exponential: Array, dtype: str) -> Array:
    """Flush a tiny exp to 0, as vectorized code does below four times the smallest normal."""
    return np.where(exponential < 4 * precision(dtype).tiny, 0.0, exponential)


def _contains_phase(x: Bounds, phase: float, period: float) -> Array:
    """Return where the range may hold `phase` plus a multiple of `period`."""
    slack = 1e-15 * (x.magnitude + 1)
    return np.floor((x.hi + slack - phase) / period) >= np.ceil((x.lo - slack - phase) / period)


def _sinusoid(x: Bounds, function: Function, crest: float) -> Bounds:
    """Bound sine or cosine, which has a maximum at `crest`."""
    lo, hi = extremes(function(x.lo), function(x.hi))
    wide = x.lo < x.hi
    lo = np.where(wide & _contains_phase(x, crest + math.pi, math.tau), -1.0, lo)
    hi = np.where(wide & _contains_phase(x, crest, math.tau), 1.0, hi)
    return _library_result(x, lo, hi, floor=1)


operator("Sin", same_type)(lambda x: _sinusoid(x, np.sin, crest=math.pi / 2))
operator("Cos", same_type)(lambda x: _sinusoid(x, np.cos, crest=0))


@operator("Tan", same_type)
def tan(x: Bounds) -> Bounds:
    pole = _contains_phase(x, math.pi / 2, math.pi)
    return _library_result(x, np.tan(x.lo), np.tan(x.hi), floor=1, free=pole)


def along_axis(x: TensorType, *, axis: int, **_: Any) -> TensorType:
    """Give the result the type of the operand, which must have `axis`."""
    positive_axis(axis, x.rank)
    return x


@operator("Softmax", along_axis)
def softmax(x: Bounds, *, axis: int = -1) -> Bounds:
    limit = precision(x.dtype)
    top = np.max(x.hi, axis, keepdims=True, initial=-np.inf)
    # Each exponential is off by its own error, and by the rounding of its shifted argument.
    error = library_error(x.dtype) + limit.eps * (top - x.lo)
    least, greatest = np.exp(x.lo - top - error), np.exp(np.minimum(x.hi - top + error, 700))
    lo = least / greatest.sum(axis, keepdims=True)
    hi = greatest / np.maximum(least.sum(axis, keepdims=True), greatest)
    relative = summation_error(x.dtype, x.shape[axis]) + limit.eps
    free = (x.free | _shift_may_miss(x) | (top - x.lo > limit.largest)).any(axis, keepdims=True)
    lo, hi = lo * max(1 - relative, 0), hi * (1 + relative) + limit.tiny
    return rounded(x.dtype, _flushed_early(lo, x.dtype), hi, free, 0.0)


def _shift_may_miss(x: Bounds) -> Array:
    """Return where exp(x - max) may overflow, as a fused `x` is computed twice and may differ."""
    return x.hi - x.lo > math.log(precision(x.dtype).largest) / 2


def exp_overflows(x: Bounds, factor: float = 1) -> Array:
    """Return where exp(factor · x) may overflow inside a formula."""
    return x.hi * factor > math.log(precision(x.dtype).largest) - 1


def _hyperbolic(x: Bounds, function: Function, start: Array, end: Array) -> Bounds:
    """Bound sinh or cosh of `x`, given the arguments at which it is least and greatest."""
    lo, hi = function(start), function(end)
    floor = 1 + largest_magnitude(lo, hi) * x.magnitude / 8
    return _library_result(x, lo, hi, floor=floor, free=exp_overflows(x) | exp_overflows(negate(x)))


operator("Sinh", same_type)(lambda x: _hyperbolic(x, np.sinh, x.lo, x.hi))
operator("Cosh", same_type)(lambda x: _hyperbolic(x, np.cosh, x.least_magnitude, x.magnitude))


def log_sum_exp(x: Bounds, axes: tuple[int, ...]) -> Bounds:
    """Bound log(sum(exp(x))) over `axes`, which are kept with size 1."""

    def stable(values: Array) -> Array:
        top = np.max(values, axes, keepdims=True, initial=-np.inf)
        return top + np.log(np.sum(np.exp(values - top), axes, keepdims=True))

    lo, hi = stable(x.lo), stable(x.hi)
    terms = math.prod(x.shape[axis] for axis in axes)
    error = library_error(x.dtype) * (2 + largest_magnitude(lo, hi))
    error += summation_error(x.dtype, terms) + library_error(x.dtype) * math.log(terms + 1)
    return rounded(x.dtype, lo, hi, (x.free | _shift_may_miss(x)).any(axes, keepdims=True), error)


@operator("LogSoftmax", along_axis)
def log_softmax(x: Bounds, *, axis: int = -1) -> Bounds:
    return algebra.subtract(x, log_sum_exp(x, (axis,)))
