"""Float arithmetic on bounds, which allows for rounding, regrouping and flushing to zero."""

from collections.abc import Callable

import numpy as np

from tensorhunt.graphs.bounds.ranges import Bounds, Chain, corners, largest_magnitude
from tensorhunt.graphs.tensors import HALVES, Array, precision

Linear = Callable[[Array], Array]
Bilinear = Callable[[Array, Array], Array]


def library_error(dtype: str) -> float:
    """Return the relative error that is allowed to a library function such as exp."""
    return precision(dtype).eps * (2 if dtype in HALVES else 16)


def composite_error(dtype: str) -> float:
    """Return the relative error of a formula such as GELU, whose coefficients are float32."""
    return library_error("float32" if dtype == "float64" else dtype)


def summation_error(dtype: str, terms: int) -> float:
    """Return a sum's error relative to Σ|term|. In float64, the reference itself rounds too."""
    return precision(dtype).eps * (terms + 1 if dtype == "float64" else terms / 2 + 1)


def widen(
    dtype: str, lo: Array, hi: Array, error: Array, underflow: Array = 0.0
) -> tuple[Array, Array]:
    """Widen a range by `error`, then by what underflow can lose, which never changes a sign."""
    lo, hi = lo - error, hi + error
    loss = underflow + precision(dtype).tiny
    lower, upper = np.asarray(lo - loss), np.asarray(hi + loss)
    lower[(lower < 0) & (lo >= 0)] = 0
    upper[(upper > 0) & (hi <= 0)] = 0
    return lower, upper


def rounded(dtype: str, lo: Array, hi: Array, free: Array, error: Array) -> Bounds:
    """Return the bounds of a result that may be off the exact range `[lo, hi]` by `error`."""
    return Bounds.between(dtype, *widen(dtype, lo, hi, error), free)


def _round_chain(
    dtype: str,
    ideal: tuple[Array, Array],
    free: Array,
    *,
    error: Array,
    peak: Array,
    integral: Array,
    terms: int,
    underflow: Array = 0.0,
    is_scaled: bool = False,
) -> Bounds:
    """Round a sum or product, unless it is of integers that fit the mantissa in any order."""
    limit = precision(dtype)
    lo, hi = widen(dtype, *ideal, error, underflow)
    exact = integral & (peak <= limit.whole)
    if exact.any():
        lo, hi = np.where(exact, ideal[0], lo), np.where(exact, ideal[1], hi)
    chain = Chain(peak, np.where(exact, error, 0.0), terms, is_scaled)
    return Bounds.between(dtype, lo, hi, free | (peak > limit.largest), chain)


def negate(x: Bounds) -> Bounds:
    return Bounds(x.dtype, -x.hi, -x.lo, x.free, x.chain)


def add(a: Bounds, b: Bounds) -> Bounds:
    # An addend that is folded into the other's accumulator is rounded once per term.
    weighted = a.magnitude * (1 + b.terms / 2) + b.magnitude * (1 + a.terms / 2)
    return _round_chain(
        a.dtype,
        (a.lo + b.lo, a.hi + b.hi),
        a.free | b.free,
        error=precision(a.dtype).eps * weighted + a.deferred + b.deferred,
        peak=a.peak + b.peak,
        # x * c + 1 may become (x + 1 / c) * c, which rounds even where x is 0.
        integral=np.False_ if a.is_scaled or b.is_scaled else a.integral & b.integral,
        terms=max(a.terms, b.terms),
    )


def multiply(a: Bounds, b: Bounds) -> Bounds:
    ideal = (a.least_magnitude**2, a.magnitude**2) if a is b else corners(np.multiply, a, b)
    return _round_product(
        a,
        b,
        ideal,
        peak=np.maximum(a.peak, 1) * np.maximum(b.peak, 1),
        inherited=a.deferred * b.magnitude + b.deferred * a.magnitude,
        integral=a.integral & b.integral,
    )


def divide(a: Bounds, b: Bounds) -> Bounds:
    b = b.freed(b.may_be_zero)
    least = np.where(b.free, 1.0, b.least_magnitude)
    return _round_product(
        a,
        b,
        corners(np.divide, a, b),
        peak=np.maximum(a.peak, 1) * (np.maximum(b.peak, 1) / least),
        inherited=a.deferred / least,
        integral=np.False_,
    )


def _round_product(
    a: Bounds, b: Bounds, ideal: tuple[Array, Array], peak: Array, inherited: Array, integral: Array
) -> Bounds:
    """Round a product or quotient, adding the error `inherited` from exact operands.

    `peak` is the product of the chain's factors above 1: the most that an underflow is magnified.
    """
    limit = precision(a.dtype)
    size = largest_magnitude(*ideal)
    magnified = limit.tiny * peak
    lost_by_reference = (size == 0) & (a.magnitude > 0) & (b.magnitude > 0)
    return _round_chain(
        a.dtype,
        ideal,
        a.free | b.free | (magnified > 1),
        error=2 * limit.eps * size + inherited + np.where(lost_by_reference, limit.tiny, 0.0),
        peak=peak,
        integral=integral,
        terms=max(a.terms, b.terms),
        underflow=np.where(size < 2 * magnified, magnified, 0.0),
        is_scaled=not integral.all(),
    )


def summation(x: Bounds, add_up: Linear, terms: int) -> Bounds:
    """Bound the sums that `add_up` computes, each of at most `terms` elements."""
    error = summation_error(x.dtype, terms) * add_up(x.magnitude)
    return _round_chain(
        x.dtype,
        (add_up(x.lo), add_up(x.hi)),
        add_up(x.free.astype(np.float64)) > 0,
        error=error + add_up(x.deferred) if x.chain else error,
        peak=add_up(x.peak),
        integral=add_up((~x.integral).astype(np.float64)) == 0,
        terms=terms,
        underflow=precision(x.dtype).flush * terms,
    )


def contract(a: Bounds, b: Bounds, product: Bilinear, terms: int) -> Bounds:
    """Bound a bilinear `product`, such as a matmul, whose results sum at most `terms` products."""
    middle = product(a.middle, b.middle)
    if a.free.size and b.free.size and (a.free.all() or b.free.all()):  # a shortcut for deep models
        return Bounds.between(a.dtype, middle, middle, np.True_)
    error = summation_error(a.dtype, terms) * product(a.magnitude, b.magnitude)
    radius = np.zeros(np.shape(middle))
    if a.lo is not a.hi:
        radius = radius + product(a.radius, b.magnitude)
    if b.lo is not b.hi:
        radius = radius + product(np.abs(a.middle), b.radius)
    if np.any(a.deferred):
        error = error + product(a.deferred, b.magnitude)
    if np.any(b.deferred):
        error = error + product(a.magnitude, b.deferred)
    peak = product(a.peak, b.peak)
    if a.dtype == "float64":  # the reference's own products can underflow to a signless zero
        error = error + np.where((error == 0) & (peak > 0), precision(a.dtype).tiny, 0.0)
    # A later scale may be folded into an operand, and overflow there however small the other is.
    largest = max(np.max(operand.peak, initial=0) for operand in (a, b))
    has_integers = a.integral.any() and b.integral.any()
    is_huge = largest > precision(a.dtype).largest ** 0.5
    return _round_chain(
        a.dtype,
        (middle - radius, middle + radius),
        reads_marked(product, a.free, b.free),
        error=error,
        peak=np.maximum(peak, largest) if is_huge else peak,
        integral=~reads_marked(product, ~a.integral, ~b.integral) if has_integers else np.False_,
        terms=terms,
        underflow=precision(a.dtype).flush * peak,
    )


def reads_marked(product: Bilinear, in_a: Array, in_b: Array) -> Array:
    """Return which results of a contraction read an element that `in_a` or `in_b` marks."""
    result = np.False_
    if in_a.any():
        result = result | (product(in_a.astype(np.float64), np.ones(in_b.shape)) > 0)
    if in_b.any():
        result = result | (product(np.ones(in_a.shape), in_b.astype(np.float64)) > 0)
    return result
