"""Float arithmetic, widened by all that rounding, regrouping and flushing to zero can do."""

from collections.abc import Callable

import numpy as np

from graphs.bounds.ranges import Bounds, Chain, corners
from graphs.tensors import HALVES, Array, precision

Linear = Callable[[Array], Array]
Bilinear = Callable[[Array, Array], Array]


def library_error(dtype: str) -> float:
    """The relative error allowed to a library function such as exp."""
    return precision(dtype).eps * (2 if dtype in HALVES else 16)


def composite_error(dtype: str) -> float:
    """Formulas such as GELU carry float32 coefficients even when they work in float64."""
    return library_error("float32" if dtype == "float64" else dtype)


def summation_error(dtype: str, terms: int) -> float:
    """Relative to the sum of absolute terms. In float64 the reference rounds as well."""
    return precision(dtype).eps * (terms + 1 if dtype == "float64" else terms / 2 + 1)


def widen(
    dtype: str, lo: Array, hi: Array, error: Array, underflow: Array = 0.0
) -> tuple[Array, Array]:
    """Add `error`, then what underflow can lose, which never changes a sign."""
    lo, hi = lo - error, hi + error
    loss = underflow + precision(dtype).tiny
    lower = np.where(lo >= 0, np.maximum(lo - loss, 0.0), lo - loss)
    return lower, np.where(hi <= 0, np.minimum(hi + loss, 0.0), hi + loss)


def rounded(dtype: str, lo: Array, hi: Array, free: Array, error: Array) -> Bounds:
    return Bounds.between(dtype, *widen(dtype, lo, hi, error), free)


def _chained(
    dtype: str,
    ideal: tuple[Array, Array],
    free: Array,
    *,
    error: Array,
    gain: Array,
    whole: Array,
    terms: int,
    underflow: Array = 0.0,
) -> Bounds:
    """Round a sum or product, except where it is of integers that fit the mantissa in any order."""
    limit = precision(dtype)
    lo, hi = widen(dtype, *ideal, error, underflow)
    exact = whole & (gain <= limit.whole)
    if exact.any():
        lo, hi = np.where(exact, ideal[0], lo), np.where(exact, ideal[1], hi)
    chain = Chain(gain, np.where(exact, error, 0.0), terms)
    return Bounds.between(dtype, lo, hi, free | (gain > limit.largest), chain)


def negate(x: Bounds) -> Bounds:
    return Bounds(x.dtype, -x.hi, -x.lo, x.free, x.chain)


def add(a: Bounds, b: Bounds) -> Bounds:
    # An addend that is folded into the other's accumulator is rounded once per term.
    weighted = a.magnitude * (1 + b.terms / 2) + b.magnitude * (1 + a.terms / 2)
    return _chained(
        a.dtype,
        (a.lo + b.lo, a.hi + b.hi),
        a.free | b.free,
        error=precision(a.dtype).eps * weighted + a.waived + b.waived,
        gain=a.gain + b.gain,
        whole=a.whole & b.whole,
        terms=max(a.terms, b.terms),
    )


def multiply(a: Bounds, b: Bounds) -> Bounds:
    ideal = (a.least_magnitude**2, a.magnitude**2) if a is b else corners(np.multiply, a, b)
    return _product(
        a,
        b,
        ideal,
        gain=np.maximum(a.gain, 1) * np.maximum(b.gain, 1),
        inherited=a.waived * b.magnitude + b.waived * a.magnitude,
        whole=a.whole & b.whole,
    )


def divide(a: Bounds, b: Bounds) -> Bounds:
    b = b.freed(b.may_be_zero)
    least = np.where(b.free, 1.0, b.least_magnitude)
    return _product(
        a,
        b,
        corners(np.divide, a, b),
        gain=np.maximum(a.gain, 1) * (np.maximum(b.gain, 1) / least),
        inherited=a.waived / least,
        whole=np.False_,
    )


def _product(
    a: Bounds, b: Bounds, ideal: tuple[Array, Array], gain: Array, inherited: Array, whole: Array
) -> Bounds:
    """`gain` is the product of the chain's factors above 1: the most an underflow is magnified."""
    limit = precision(a.dtype)
    size = np.maximum(np.abs(ideal[0]), np.abs(ideal[1]))
    magnified = limit.tiny * gain
    lost_by_reference = (size == 0) & (a.magnitude > 0) & (b.magnitude > 0)
    return _chained(
        a.dtype,
        ideal,
        a.free | b.free | (magnified > 1),
        error=2 * limit.eps * size + inherited + limit.tiny * lost_by_reference,
        gain=gain,
        whole=whole,
        terms=max(a.terms, b.terms),
        underflow=np.where(size < 2 * magnified, magnified, 0.0),
    )


def total(x: Bounds, sum_up: Linear, terms: int) -> Bounds:
    """`sum_up` adds at most `terms` elements into each result."""
    error = summation_error(x.dtype, terms) * sum_up(x.magnitude)
    return _chained(
        x.dtype,
        (sum_up(x.lo), sum_up(x.hi)),
        sum_up(x.free.astype(np.float64)) > 0,
        error=error + sum_up(x.waived) if x.chain else error,
        gain=sum_up(x.gain),
        whole=sum_up((~x.whole).astype(np.float64)) == 0,
        terms=terms,
        underflow=precision(x.dtype).flush * terms,
    )


def contract(a: Bounds, b: Bounds, product: Bilinear, terms: int) -> Bounds:
    """`product` adds at most `terms` products of an element of each into each result."""
    middle = product(a.middle, b.middle)
    if a.free.size and b.free.size and (a.free.all() or b.free.all()):  # deep in a large model
        return Bounds.between(a.dtype, middle, middle, np.True_)
    error = summation_error(a.dtype, terms) * product(a.magnitude, b.magnitude)
    radius = np.zeros(np.shape(middle))
    if a.lo is not a.hi:
        radius = radius + product(a.radius, b.magnitude)
    if b.lo is not b.hi:
        radius = radius + product(np.abs(a.middle), b.radius)
    if np.any(a.waived):
        error = error + product(a.waived, b.magnitude)
    if np.any(b.waived):
        error = error + product(a.magnitude, b.waived)
    gain = product(a.gain, b.gain)
    if a.dtype == "float64":  # the reference's own products can underflow to a signless zero
        error = error + precision(a.dtype).tiny * ((error == 0) & (gain > 0))
    # A later scale may be folded into an operand, and overflow there however small the other is.
    largest = max(np.max(operand.gain, initial=0) for operand in (a, b))
    is_huge = largest > precision(a.dtype).largest ** 0.5
    return _chained(
        a.dtype,
        (middle - radius, middle + radius),
        touched(product, a.free, b.free),
        error=error,
        gain=np.maximum(gain, largest) if is_huge else gain,
        whole=~touched(product, ~a.whole, ~b.whole)
        if a.whole.any() and b.whole.any()
        else np.False_,
        terms=terms,
        underflow=precision(a.dtype).flush * gain,
    )


def touched(product: Bilinear, in_a: Array, in_b: Array) -> Array:
    """The results of a contraction that read a marked element of either operand."""
    result = np.False_
    if in_a.any():
        result = result | (product(in_a.astype(np.float64), np.ones(in_b.shape)) > 0)
    if in_b.any():
        result = result | (product(np.ones(in_a.shape), in_b.astype(np.float64)) > 0)
    return result
