"""Integer arithmetic on bounds, which is exact. An estimate in float64 detects overflow."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce

import numpy as np

from tensorhunt.graphs.bounds.floats import Bilinear, Linear, reads_marked
from tensorhunt.graphs.bounds.ranges import Bounds, corners
from tensorhunt.graphs.errors import MayTrap
from tensorhunt.graphs.tensors import UNSIGNED, Array, limits


def overflows(dtype: str, estimate: Array) -> Array:
    """Return where a float64 estimate leaves the dtype's range, or is too near its end to tell."""
    least, greatest = limits(dtype)
    margin = 1 - 2.0**-48 if greatest > 2**53 else 1
    return (estimate < least * margin) | (estimate > greatest * margin)


def with_overflow(
    like: Bounds, lo: Array, hi: Array, free: Array, overflow: Array, exact: Array
) -> Bounds:
    """Return bounds that are free on `overflow`, unless the value is `exact` and its type wraps.

    A range that wraps is no longer a range, so only a single value can be followed through.
    """
    if like.dtype in UNSIGNED or like.strict:
        overflow = overflow & ~exact
    return replace(Bounds.between(like.dtype, lo, hi, free | overflow), strict=like.strict)


def combine(ufunc: np.ufunc, a: Bounds, b: Bounds) -> Bounds:
    """Bound an addition, subtraction or multiplication."""
    least, greatest = corners(lambda x, y: ufunc(x, y, dtype=np.float64), a, b)
    overflow = overflows(a.dtype, least) | overflows(a.dtype, greatest)
    exact = (a.lo == a.hi) & (b.lo == b.hi)
    return with_overflow(a, *corners(ufunc, a, b), a.free | b.free, overflow, exact)


def check_divisor(a: Bounds, b: Bounds) -> None:
    """Raise `MayTrap` if dividing `a` by `b` may trap."""
    if np.any(b.may_be_zero | b.free):
        raise MayTrap("an integer divisor may be 0")
    if a.dtype not in UNSIGNED:
        lowest = (a.lo == limits(a.dtype)[0]) | a.free
        if np.any(lowest & (b.lo <= -1) & (b.hi >= -1)):
            raise MayTrap("the lowest integer may be divided by -1")


def divide(a: Bounds, b: Bounds) -> Bounds:
    """Divide, rounding towards zero as ONNX does."""
    check_divisor(a, b)
    lo, hi = corners(lambda x, y: (x - np.fmod(x, y)) // y, a, b)
    return Bounds.between(a.dtype, lo, hi, a.free | b.free)


def summation(x: Bounds, add_up: Linear) -> Bounds:
    overflow = overflows(x.dtype, add_up(x.magnitude))
    exact = add_up((x.lo != x.hi).astype(np.float64)) == 0
    free = add_up(x.free.astype(np.float64)) > 0
    lo, hi = add_up(x.lo).astype(x.dtype), add_up(x.hi).astype(x.dtype)
    return with_overflow(x, lo, hi, free, overflow, exact)


def contract(a: Bounds, b: Bounds, product: Bilinear) -> Bounds:
    value = product(a.lo, b.lo).astype(a.dtype)
    free = reads_marked(product, a.free | (a.lo != a.hi), b.free | (b.lo != b.hi))
    overflow = overflows(a.dtype, product(a.magnitude, b.magnitude))
    return with_overflow(a, value, value, free, overflow, np.True_)


def pointwise(function: Callable[..., Array], *operands: Bounds) -> Bounds:
    """Apply a function that is not monotone. The result is free unless its operands are exact."""
    value = function(*(x.lo for x in operands))
    free = reduce(np.logical_or, (x.free | (x.lo != x.hi) for x in operands))
    return Bounds.between(operands[0].dtype, value, value, free)
