"""Integer arithmetic: exact in its own dtype, with overflow told from a float64 shadow."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from graphs.bounds.floats import Bilinear, Linear, touched
from graphs.bounds.ranges import Bounds, corners
from graphs.errors import MayTrap
from graphs.tensors import UNSIGNED, Array, limits


def overflows(dtype: str, shadow: Array) -> Array:
    """Near the ends of a 64-bit type float64 cannot tell, and the answer is yes."""
    least, greatest = limits(dtype)
    margin = 1 - 2.0**-48 if greatest > 2**53 else 1
    return (shadow < least * margin) | (shadow > greatest * margin)


def wrapped(
    like: Bounds, lo: Array, hi: Array, free: Array, overflow: Array, exact: Array
) -> Bounds:
    """A single value may wrap, if its type does. A range that wraps is no longer a range."""
    if like.dtype in UNSIGNED or like.strict:
        overflow = overflow & ~exact
    return replace(Bounds.between(like.dtype, lo, hi, free | overflow), strict=like.strict)


def combine(ufunc: np.ufunc, a: Bounds, b: Bounds) -> Bounds:
    """Add, subtract or multiply."""
    least, greatest = corners(lambda x, y: ufunc(x, y, dtype=np.float64), a, b)
    overflow = overflows(a.dtype, least) | overflows(a.dtype, greatest)
    exact = (a.lo == a.hi) & (b.lo == b.hi)
    return wrapped(a, *corners(ufunc, a, b), a.free | b.free, overflow, exact)


def check_divisor(a: Bounds, b: Bounds) -> None:
    if np.any(b.may_be_zero | b.free):
        raise MayTrap("an integer divisor may be 0")
    if a.dtype not in UNSIGNED:
        lowest = (a.lo == limits(a.dtype)[0]) | a.free
        if np.any(lowest & (b.lo <= -1) & (b.hi >= -1)):
            raise MayTrap("the lowest integer may be divided by -1")


def divide(a: Bounds, b: Bounds) -> Bounds:
    """Rounds towards zero, as ONNX does."""
    check_divisor(a, b)
    lo, hi = corners(lambda x, y: (x - np.fmod(x, y)) // y, a, b)
    return Bounds.between(a.dtype, lo, hi, a.free | b.free)


def total(x: Bounds, sum_up: Linear) -> Bounds:
    overflow = overflows(x.dtype, sum_up(x.magnitude))
    exact = sum_up((x.lo != x.hi).astype(np.float64)) == 0
    free = sum_up(x.free.astype(np.float64)) > 0
    lo, hi = sum_up(x.lo).astype(x.dtype), sum_up(x.hi).astype(x.dtype)
    return wrapped(x, lo, hi, free, overflow, exact)


def contract(a: Bounds, b: Bounds, product: Bilinear) -> Bounds:
    value = product(a.lo, b.lo).astype(a.dtype)
    free = touched(product, a.free | (a.lo != a.hi), b.free | (b.lo != b.hi))
    overflow = overflows(a.dtype, product(a.magnitude, b.magnitude))
    return wrapped(a, value, value, free, overflow, np.True_)


def pointwise(function: Callable[..., Array], *operands: Bounds) -> Bounds:
    """Apply a function with no useful order: free unless every operand is one known value."""
    value = function(*(x.lo for x in operands))
    free = np.False_
    for x in operands:
        free = free | x.free | (x.lo != x.hi)
    return Bounds.between(operands[0].dtype, value, value, free)
