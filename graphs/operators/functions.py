"""Library functions of one float, and softmax."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from graphs.bounds import Bounds, algebra
from graphs.bounds.floats import library_error, negate, rounded, summation_error
from graphs.bounds.ranges import extremes
from graphs.operators.table import operator, same
from graphs.tensors import Array, TensorType, positive_axis, precision

Function = Callable[[Array], Array]

erf: Function = np.vectorize(math.erf, otypes=[np.float64])


def logistic(x: Array) -> Array:
    return 1 / (1 + np.exp(-x))


def approximated(
    x: Bounds, lo: Array, hi: Array, *, floor: Array = 0.0, free: Array = False
) -> Bounds:
    """A library's result for the exact range `[lo, hi]`; errors scale with at least `floor`."""
    size = np.maximum(np.abs(lo), np.abs(hi))
    return rounded(x.dtype, lo, hi, x.free | free, library_error(x.dtype) * (size + floor))


def monotonic(
    name: str,
    function: Function,
    *,
    domain: tuple[float, float] = (-math.inf, math.inf),
    floor: float = 0.0,
) -> Callable[[Bounds], Bounds]:
    @operator(name, same)
    def rule(x: Bounds) -> Bounds:
        outside = (x.lo < domain[0]) | (x.hi > domain[1])
        return approximated(x, *extremes(function(x.lo), function(x.hi)), floor=floor, free=outside)

    return rule


sqrt = monotonic("Sqrt", np.sqrt, domain=(0, math.inf))
log = monotonic("Log", np.log, domain=(0, math.inf))
sigmoid = monotonic("Sigmoid", logistic, floor=1)
tanh = monotonic("Tanh", np.tanh, floor=1)
monotonic("Erf", erf, floor=1)
monotonic("Asin", np.arcsin, domain=(-1, 1), floor=1)
monotonic("Acos", np.arccos, domain=(-1, 1), floor=1)
monotonic("Atan", np.arctan, floor=1)
monotonic("Asinh", np.arcsinh, floor=1)
monotonic("Acosh", np.arccosh, domain=(1, math.inf), floor=1)
monotonic("Atanh", np.arctanh, domain=(-1, 1), floor=1)


@operator("Exp", same)
def exp(x: Bounds) -> Bounds:
    limit = precision(x.dtype)
    relative = library_error(x.dtype) + limit.eps * x.magnitude
    lo, hi = np.exp(x.lo) * np.maximum(1 - relative, 0), np.exp(x.hi) * (1 + relative)
    return rounded(x.dtype, _underflown(lo, x.dtype), hi + limit.tiny, x.free, 0.0)


def _underflown(exponential: Array, dtype: str) -> Array:
    """Vector code builds 2^(n-1) and doubles it, so it reaches 0 up to two binades early."""
    return np.where(exponential < 4 * precision(dtype).tiny, 0.0, exponential)


def _passes(x: Bounds, phase: float, period: float) -> Array:
    """Where the range holds `phase` plus a multiple of `period`. In doubt, it does."""
    doubt = 1e-15 * (x.magnitude + 1)
    return np.floor((x.hi + doubt - phase) / period) >= np.ceil((x.lo - doubt - phase) / period)


def _wave(x: Bounds, function: Function, crest: float) -> Bounds:
    lo, hi = extremes(function(x.lo), function(x.hi))
    wide = x.lo < x.hi
    lo = np.where(wide & _passes(x, crest + math.pi, math.tau), -1.0, lo)
    hi = np.where(wide & _passes(x, crest, math.tau), 1.0, hi)
    return approximated(x, lo, hi, floor=1)


@operator("Sin", same)
def sin(x: Bounds) -> Bounds:
    return _wave(x, np.sin, math.pi / 2)


@operator("Cos", same)
def cos(x: Bounds) -> Bounds:
    return _wave(x, np.cos, 0)


@operator("Tan", same)
def tan(x: Bounds) -> Bounds:
    pole = _passes(x, math.pi / 2, math.pi)
    return approximated(x, np.tan(x.lo), np.tan(x.hi), floor=1, free=pole)


def along_axis(x: TensorType, *, axis: int, **_: Any) -> TensorType:
    positive_axis(axis, x.rank)
    return x


@operator("Softmax", along_axis)
def softmax(x: Bounds, *, axis: int = -1) -> Bounds:
    limit = precision(x.dtype)
    top = np.max(x.hi, axis, keepdims=True, initial=-np.inf)
    # Each exponential is off by its own error, and by the rounding of its shifted argument.
    blur = library_error(x.dtype) + limit.eps * (top - x.lo)
    least, greatest = np.exp(x.lo - top - blur), np.exp(np.minimum(x.hi - top + blur, 700))
    lo = least / greatest.sum(axis, keepdims=True)
    hi = greatest / np.maximum(least.sum(axis, keepdims=True), greatest)
    relative = summation_error(x.dtype, x.shape[axis]) + limit.eps
    free = (x.free | _shift_may_miss(x) | (top - x.lo > limit.largest)).any(axis, keepdims=True)
    lo, hi = lo * max(1 - relative, 0), hi * (1 + relative) + limit.tiny
    return rounded(x.dtype, _underflown(lo, x.dtype), hi, free, 0.0)


def _shift_may_miss(x: Bounds) -> Array:
    """A fused operand is computed twice, for the maximum and for exp(x - max), and may differ."""
    return x.hi - x.lo > math.log(precision(x.dtype).largest) / 2


def exp_overflows(x: Bounds, factor: float = 1) -> Array:
    """Where a formula that is written with exp(factor · x) meets infinity on its way."""
    return x.hi * factor > math.log(precision(x.dtype).largest) - 1


def _hyperbolic(x: Bounds, lo: Array, hi: Array) -> Bounds:
    size = np.maximum(np.abs(lo), np.abs(hi))
    overflow = exp_overflows(x) | exp_overflows(negate(x))
    return approximated(x, lo, hi, floor=1 + size * x.magnitude / 8, free=overflow)


@operator("Sinh", same)
def sinh(x: Bounds) -> Bounds:
    return _hyperbolic(x, np.sinh(x.lo), np.sinh(x.hi))


@operator("Cosh", same)
def cosh(x: Bounds) -> Bounds:
    return _hyperbolic(x, np.cosh(x.least_magnitude), np.cosh(x.magnitude))


def log_sum_exp(x: Bounds, axes: tuple[int, ...]) -> Bounds:
    """Keeps the axes, with size 1."""

    def stable(values: Array) -> Array:
        top = np.max(values, axes, keepdims=True, initial=-np.inf)
        return top + np.log(np.sum(np.exp(values - top), axes, keepdims=True))

    lo, hi = stable(x.lo), stable(x.hi)
    terms = math.prod(x.shape[axis] for axis in axes)
    error = library_error(x.dtype) * (2 + np.maximum(np.abs(lo), np.abs(hi)))
    error += summation_error(x.dtype, terms) + library_error(x.dtype) * math.log(terms + 1)
    return rounded(x.dtype, lo, hi, (x.free | _shift_may_miss(x)).any(axes, keepdims=True), error)


@operator("LogSoftmax", along_axis)
def log_softmax(x: Bounds, *, axis: int = -1) -> Bounds:
    return algebra.subtract(x, log_sum_exp(x, (axis,)))
