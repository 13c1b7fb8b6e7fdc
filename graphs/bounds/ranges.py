"""The `Bounds` type, and the operations on it that add no rounding error."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce

import numpy as np

from tensorhunt.graphs.tensors import (
    FLOATS,
    INTEGERS,
    Array,
    Shape,
    TensorType,
    dtype_of,
    precision,
)

DECIDED_WIDTH = 1 / 16  # the widest decided range, relative to the element or the tensor's median
_PROBES = 2048  # the elements from which a share is estimated
_PROBE_STRIDE = 2**31 - 1  # a prime, so that no element is probed twice


@dataclass(frozen=True)
class Chain:
    """Facts about the chain of sums and products behind a float, which a compiler may regroup."""

    peak: Array  # the largest that a partial sum or product can be, in any order
    deferred: Array  # the error that an exact result gains if a later scale is folded into it
    terms: int = 0  # the length of the reduction that a later addend may be folded into
    is_scaled: bool = False  # whether it ends in a fractional factor that may absorb an addend

    def mapped(self, change: Callable[[Array], Array]) -> "Chain":
        """Apply `change` to the facts that are kept for each element."""
        return Chain(change(self.peak), change(self.deferred), self.terms, self.is_scaled)


@dataclass(frozen=True, eq=False)
class Bounds:
    """A tensor's correct values: each element lies in `[lo, hi]`, or is `free` to be anything.

    Floats are bounded in float64, other types in their own dtype. Free elements hold zeros, so they
    do not disturb arithmetic. A NaN in `lo` and `hi` demands a NaN, and needs `strict`.
    """

    dtype: str
    lo: Array
    hi: Array
    free: Array
    chain: Chain | None = None
    strict: bool = False  # NaN propagates and signed integers wrap, as in NumPy
    ceiling: Array | None = None  # what each free element stays below; finite only under a mask

    @staticmethod
    def of(value: Array, *, strict: bool = False) -> "Bounds":
        """Bound a concrete tensor. A subnormal may be read as zero, and an infinity is free."""
        dtype = dtype_of(value)
        if dtype not in FLOATS:
            return Bounds(dtype, value, value, np.zeros(value.shape, bool), strict=strict)
        with np.errstate(invalid="ignore"):
            wide = value.astype(np.float64)
        free = np.isinf(wide) if strict else ~np.isfinite(wide)
        ceiling = None
        if free.any():
            wide, ceiling = np.where(free, 0.0, wide), np.where(wide == -np.inf, wide, np.inf)
        tiny = precision(dtype).tiny
        subnormal = (wide < tiny) & (wide > -tiny) & (wide != 0)
        if not subnormal.any():
            return Bounds(dtype, wide, wide, free, strict=strict, ceiling=ceiling)
        flushed = np.where(subnormal, 0.0, wide)
        lo, hi = np.minimum(wide, flushed), np.maximum(wide, flushed)
        return Bounds(dtype, lo, hi, free, ceiling=ceiling)

    @staticmethod
    def between(
        dtype: str, lo: Array, hi: Array, free: Array, chain: Chain | None = None
    ) -> "Bounds":
        """Make bounds from a rule's raw results. A float that may overflow becomes free."""
        if dtype in FLOATS:
            largest = precision(dtype).largest
            free = free | (lo < -largest) | (hi > largest) | (np.isnan(lo) != np.isnan(hi))
        elif np.shape(free) != lo.shape:
            free = np.broadcast_to(free, lo.shape)
        if free.any():
            zero = np.zeros((), lo.dtype)
            lo, hi = np.where(free, zero, lo), np.where(free, zero, hi)
            if chain:
                chain = chain.mapped(lambda array: np.where(free, 0.0, array))
        return Bounds(dtype, lo, hi, free, chain)

    @staticmethod
    def unknown(type_: TensorType) -> "Bounds":
        zeros = np.zeros(type_.shape, type_.dtype if type_.dtype in (*INTEGERS, "bool") else float)
        return Bounds(type_.dtype, zeros, zeros, np.ones(type_.shape, bool))

    @staticmethod
    @lru_cache(1024)
    def scalar(value: float, dtype: str) -> "Bounds":
        """Bound a number from an attribute or formula, which may round to `dtype` or float32."""
        rounded = Bounds.of(np.asarray(value).astype(dtype))
        if dtype not in FLOATS:
            return rounded
        is_exact = float(value).is_integer() or (math.frexp(value)[0] * 2**16).is_integer()
        slack = 0 if is_exact else abs(value) * precision("float32").eps / 2
        lo, hi = np.minimum(rounded.lo, value - slack), np.maximum(rounded.hi, value + slack)
        return Bounds.between(dtype, lo, hi, rounded.free)

    @property
    def shape(self) -> Shape:
        return self.lo.shape if hasattr(self.lo, "shape") else ()

    @property
    def type(self) -> TensorType:
        return TensorType(self.dtype, self.shape)

    @property
    def is_float(self) -> bool:
        return self.dtype in FLOATS

    @cached_property
    def magnitude(self) -> Array:
        """Return the largest absolute value of each element, in float64."""
        if self.lo is self.hi:
            return np.abs(self.lo, dtype=np.float64)
        return np.maximum(np.abs(self.lo, dtype=np.float64), np.abs(self.hi, dtype=np.float64))

    @property
    def least_magnitude(self) -> Array:
        return np.maximum(np.maximum(self.lo, -self.hi), 0.0)

    @property
    def middle(self) -> Array:
        return self.lo if self.lo is self.hi else self.lo + self.radius

    @property
    def radius(self) -> Array:
        return self.hi / 2 - self.lo / 2

    @property
    def may_be_zero(self) -> Array:
        return (self.lo <= 0) & (self.hi >= 0)

    @cached_property
    def integral(self) -> Array:
        """Return where a float is known to be one particular integer."""
        return (self.lo == self.hi) & (self.lo == np.rint(self.lo))

    @cached_property
    def peak(self) -> Array:
        """Return `Chain.peak`. Without a chain it is the magnitude, and at least 1 unless 0."""
        if self.chain:
            return self.chain.peak
        return np.maximum(self.magnitude, self.magnitude > 0)

    @property
    def deferred(self) -> Array:
        return self.chain.deferred if self.chain else 0.0

    @property
    def terms(self) -> int:
        return self.chain.terms if self.chain else 0

    @property
    def is_scaled(self) -> bool:
        return self.chain.is_scaled if self.chain else False

    @cached_property
    def decided(self) -> Array:
        """Return where the range is narrow enough that a fault would show."""
        if not self.is_float or self.free.all():
            return ~self.free & (self.lo == self.hi)
        size = np.asarray(np.fmax(self.least_magnitude, 0))
        bounded = size[~self.free]
        median = np.partition(bounded, bounded.size // 2)[bounded.size // 2]
        narrow = np.maximum(size, median) * DECIDED_WIDTH + 2 * precision(self.dtype).tiny
        return ~self.free & ~(self.radius > narrow / 2)

    def vague_share(self, width: float) -> float:
        """Estimate the share of elements that are undefined or wider than `width` of their size."""
        if not (size := self.type.size):
            return 0
        probes = np.arange(min(size, _PROBES)) * _PROBE_STRIDE % size
        lo, hi, free = (np.asarray(x).flat[probes] for x in (self.lo, self.hi, self.free))
        if not self.is_float:
            return float(np.mean(free | (lo != hi)))
        least = np.fmax(np.maximum(lo, -hi), 0)
        usual = np.median(least[least > 0]) if least.any() else 0
        is_wide = hi - lo > np.maximum(least, usual) * width + 4 * precision(self.dtype).tiny
        if self.ceiling is not None:
            free = free & ~(np.asarray(self.ceiling).flat[probes] < np.inf)
        return float(np.mean(free | is_wide))

    @property
    def undefined(self) -> Array:
        """Return where an element is free, other than under a mask such as -inf."""
        return self.free if self.ceiling is None else self.free & ~(self.ceiling < np.inf)

    def sample(self) -> Array:
        """Return one permitted tensor. Undefined elements become 1, which most operators accept."""
        value = self.middle if self.is_float else self.lo
        if self.ceiling is not None:
            value = np.where(self.free, -precision(self.dtype).largest, value)
        if self.free.any():
            value = np.where(self.undefined, np.ones((), value.dtype), value)
        return np.array(value, self.dtype)

    def certain(self) -> Array | None:
        """Return the only permitted tensor, or None if there are several."""
        return None if np.any(self.free | (self.lo != self.hi)) else self.sample()

    def overlaps(self, other: "Bounds") -> bool:
        """Return whether some tensor satisfies both bounds, as it must for equivalent graphs."""
        if self.type != other.type:
            return False
        apart = (self.lo > other.hi) | (other.lo > self.hi)
        return not (apart & ~self.free & ~other.free).any()

    def moved(self, move: Callable[[Array], Array]) -> "Bounds":
        """Rearrange the elements with `move`, such as a reshape or a gather."""
        lo = move(self.lo)
        hi = lo if self.lo is self.hi else move(self.hi)
        chain = self.chain.mapped(move) if self.chain else None
        return Bounds(self.dtype, lo, hi, move(self.free), chain, self.strict)

    def freed(self, where: Array) -> "Bounds":
        """Return these bounds with the elements at `where` made free as well."""
        return Bounds.between(self.dtype, self.lo, self.hi, self.free | where, self.chain)


def merged(parts: Sequence[Bounds], merge: Callable[[list[Array]], Array]) -> Bounds:
    """Rearrange the elements of several tensors into one."""
    chain = None
    if any(part.chain for part in parts):
        peak = merge([part.peak for part in parts])
        deferred = merge([np.broadcast_to(part.deferred, part.shape) for part in parts])
        is_scaled = any(part.is_scaled for part in parts)
        chain = Chain(peak, deferred, max(part.terms for part in parts), is_scaled)
    lo, hi = merge([part.lo for part in parts]), merge([part.hi for part in parts])
    return Bounds(parts[0].dtype, lo, hi, merge([part.free for part in parts]), chain)


def hull(a: Bounds, b: Bounds) -> Bounds:
    """Return the narrowest bounds that admit both `a` and `b`."""
    free = a.free | b.free
    if a.is_float:
        free = free | (np.isnan(a.lo) != np.isnan(b.lo))
    return Bounds.between(a.dtype, np.minimum(a.lo, b.lo), np.maximum(a.hi, b.hi), free)


def select(surely: Array, possibly: Array, a: Bounds, b: Bounds) -> Bounds:
    """Take `a` where a condition surely holds, `b` where it cannot, and their hull elsewhere."""
    if np.array_equal(surely, possibly):
        return merged([a, b], lambda parts: np.where(surely, *parts))
    return merged(
        [a, hull(a, b), b],
        lambda parts: np.where(surely, parts[0], np.where(possibly, *parts[1:])),
    )


def monotone(function: Callable[..., Array], *operands: Bounds) -> Bounds:
    """Apply an exact function that never falls when an operand rises."""
    free = reduce(np.logical_or, (x.free for x in operands))
    lo, hi = function(*(x.lo for x in operands)), function(*(x.hi for x in operands))
    return Bounds.between(operands[0].dtype, lo, hi, free)


def largest_magnitude(lo: Array, hi: Array) -> Array:
    return np.maximum(np.abs(lo), np.abs(hi))


def extremes(*candidates: Array) -> tuple[Array, Array]:
    """Return the element-wise minimum and maximum of the candidates."""
    return reduce(np.minimum, candidates), reduce(np.maximum, candidates)


def corners(function: Callable[[Array, Array], Array], a: Bounds, b: Bounds) -> tuple[Array, Array]:
    """Return the range of a function that is monotone in each operand while the other is fixed."""
    lefts = (a.lo,) if a.lo is a.hi else (a.lo, a.hi)
    rights = (b.lo,) if b.lo is b.hi else (b.lo, b.hi)
    return extremes(*(function(left, right) for left in lefts for right in rights))
