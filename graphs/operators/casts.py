"""Conversions between element types."""

import numpy as np

from tensorhunt.graphs.bounds import Bounds, integers
from tensorhunt.graphs.operators.registry import operator
from tensorhunt.graphs.tensors import FLOATS, Array, limits, precision


@operator("Cast", lambda x, to, **_: x.with_dtype(to))
def cast(x: Bounds, *, to: str, saturate: int = 1, round_mode: str = "up") -> Bounds:
    """Bound a conversion. `saturate` and `round_mode` are ignored: they concern 8-bit floats."""
    if to == x.dtype:
        return x
    if to == "bool":
        return Bounds.between(to, ~x.may_be_zero, x.magnitude != 0, x.free)
    if to in FLOATS:
        return _to_float(x, to)
    if x.is_float:
        return _truncate(x, to)
    lo, hi = x.lo.astype(np.float64), x.hi.astype(np.float64)
    overflow = integers.overflows(to, lo) | integers.overflows(to, hi)
    return Bounds.between(to, x.lo.astype(to), x.hi.astype(to), x.free | overflow & (x.lo != x.hi))


def _to_float(x: Bounds, to: str) -> Bounds:
    """Round outwards to values of `to`, because compilers may round twice or not at all."""
    lo, hi = x.lo.astype(np.float64), x.hi.astype(np.float64)
    if not x.is_float:  # float64 has itself rounded the integers beyond its mantissa
        inexact = x.magnitude >= precision("float64").whole
        lo = np.where(inexact, np.nextafter(lo, -np.inf), lo)
        hi = np.where(inexact, np.nextafter(hi, np.inf), hi)
    return Bounds.between(to, _round_down(lo, to), -_round_down(-hi, to), x.free)


def _round_down(value: Array, dtype: str) -> Array:
    nearest = value.astype(dtype)
    below = np.nextafter(nearest, np.array(-np.inf, dtype)).astype(np.float64)
    result = np.where(nearest.astype(np.float64) > value, below, nearest.astype(np.float64))
    return np.where((result > 0) & (result < precision(dtype).tiny), 0.0, result)


def _truncate(x: Bounds, to: str) -> Bounds:
    least, greatest = limits(to)
    lo, hi = np.trunc(x.lo), np.trunc(x.hi)
    fits = (x.lo >= least) & (hi < float(greatest + 1))
    lo, hi = np.where(fits, lo, 0).astype(to), np.where(fits, hi, 0).astype(to)
    return Bounds.between(to, lo, hi, x.free | ~fits)


@operator("CastLike", lambda x, like, **_: x.with_dtype(like.dtype))
def cast_like(x: Bounds, like: Bounds, *, saturate: int = 1, round_mode: str = "up") -> Bounds:
    return cast(x, to=like.dtype)
