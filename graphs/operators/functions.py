"""Library functions of one float, and softmax."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from graphs.bounds import Bounds
from graphs.bounds.floats import library_error, rounded, summation_error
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


@operator("Exp", same)
def exp(x: Bounds) -> Bounds:
    limit = precision(x.dtype)
    relative = library_error(x.dtype) + limit.eps * x.magnitude
    lo, hi = np.exp(x.lo) * np.maximum(1 - relative, 0), np.exp(x.hi) * (1 + relative)
    return rounded(x.dtype, lo, hi + limit.tiny, x.free, 0.0)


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
    free = (x.free | (top - x.lo > limit.largest)).any(axis, keepdims=True)
    lo, hi = lo * max(1 - relative, 0), hi * (1 + relative) + limit.tiny
    return rounded(x.dtype, lo, hi, free, 0.0)
