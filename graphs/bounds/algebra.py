"""Arithmetic on bounds of any numeric type, which picks the float or the integer rule."""

import numpy as np

from tensorhunt.graphs.bounds import floats, integers
from tensorhunt.graphs.bounds.floats import Bilinear, Linear
from tensorhunt.graphs.bounds.ranges import Bounds, monotone, select
from tensorhunt.graphs.tensors import UNSIGNED


def add(a: Bounds, b: Bounds) -> Bounds:
    return floats.add(a, b) if a.is_float else integers.combine(np.add, a, b)


def subtract(a: Bounds, b: Bounds) -> Bounds:
    return floats.add(a, floats.negate(b)) if a.is_float else integers.combine(np.subtract, a, b)


def multiply(a: Bounds, b: Bounds) -> Bounds:
    return floats.multiply(a, b) if a.is_float else integers.combine(np.multiply, a, b)


def divide(a: Bounds, b: Bounds) -> Bounds:
    return floats.divide(a, b) if a.is_float else integers.divide(a, b)


def scale(x: Bounds, factor: float) -> Bounds:
    """Multiply by a number."""
    return x if factor == 1 else multiply(x, Bounds.scalar(factor, x.dtype))


def shift(x: Bounds, offset: float) -> Bounds:
    """Add a number."""
    return add(x, Bounds.scalar(offset, x.dtype))


def negate(x: Bounds) -> Bounds:
    if x.is_float:
        return floats.negate(x)
    return subtract(Bounds.of(np.zeros((), x.dtype), strict=x.strict), x)


def absolute(x: Bounds) -> Bounds:
    if x.is_float:
        return Bounds(x.dtype, x.least_magnitude, x.magnitude, x.free)
    if x.dtype in UNSIGNED:
        return x
    result = select(x.lo >= 0, x.hi >= 0, x, negate(x))
    lo = np.where((x.lo < 0) & (x.hi >= 0), np.zeros((), x.dtype), result.lo)
    return Bounds.between(x.dtype, lo, result.hi, result.free)


def maximum(a: Bounds, b: Bounds) -> Bounds:
    return monotone(np.maximum, a, b)


def minimum(a: Bounds, b: Bounds) -> Bounds:
    return monotone(np.minimum, a, b)


def summation(x: Bounds, add_up: Linear, terms: int) -> Bounds:
    return floats.summation(x, add_up, terms) if x.is_float else integers.summation(x, add_up)


def contract(a: Bounds, b: Bounds, product: Bilinear, terms: int) -> Bounds:
    if a.is_float:
        return floats.contract(a, b, product, terms)
    return integers.contract(a, b, product)
