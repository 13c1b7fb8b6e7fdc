"""Element-wise arithmetic, and the piecewise linear functions."""

from functools import reduce

import numpy as np

from graphs.bounds import Bounds, algebra, floats, integers
from graphs.bounds.ranges import corners, monotone, select
from graphs.errors import require
from graphs.operators.table import broadcast, broadcast_to_first, operator, same
from graphs.tensors import FLOATS, TensorType, precision

operator("Add", broadcast)(algebra.add)
operator("Sub", broadcast)(algebra.subtract)
operator("Mul", broadcast)(algebra.multiply)
operator("Div", broadcast)(algebra.divide)
operator("Neg", same)(algebra.negate)
operator("Abs", same)(algebra.absolute)


@operator("Max", broadcast)
def largest(*operands: Bounds) -> Bounds:
    return reduce(algebra.maximum, operands)


@operator("Min", broadcast)
def smallest(*operands: Bounds) -> Bounds:
    return reduce(algebra.minimum, operands)


@operator("Reciprocal", same)
def reciprocal(x: Bounds) -> Bounds:
    return floats.divide(Bounds.scalar(1, x.dtype), x)


@operator("Floor", same)
def floor(x: Bounds) -> Bounds:
    return monotone(np.floor, x)


@operator("Ceil", same)
def ceil(x: Bounds) -> Bounds:
    return monotone(np.ceil, x)


@operator("Round", same)
def round_to_even(x: Bounds) -> Bounds:
    return monotone(np.rint, x)


@operator("Sign", same)
def sign(x: Bounds) -> Bounds:
    return monotone(np.sign, x)


@operator("Relu", same)
def relu(x: Bounds) -> Bounds:
    return algebra.maximum(x, Bounds.scalar(0, x.dtype))


@operator("PRelu", broadcast_to_first)
def prelu(x: Bounds, slope: Bounds) -> Bounds:
    # Often computed as max(x, 0) + slope * min(x, 0), so a bad slope spoils either side.
    scaled = algebra.multiply(x, slope)
    spoiled = slope.free | np.isnan(slope.lo)
    return select(x.lo >= 0, x.hi >= 0, x, scaled).freed(spoiled)


@operator("LeakyRelu", same)
def leaky_relu(x: Bounds, *, alpha: float = float(np.float32(0.01))) -> Bounds:
    return prelu(x, Bounds.scalar(alpha, x.dtype))


def clip_type(x: TensorType, *limits: TensorType | None) -> TensorType:
    require(all(limit is None or limit.rank == 0 for limit in limits), "limits must be scalars")
    return x


@operator("Clip", clip_type)
def clip(x: Bounds, least: Bounds | None = None, greatest: Bounds | None = None) -> Bounds:
    x = algebra.maximum(x, least) if least else x
    return algebra.minimum(x, greatest) if greatest else x


def power_type(base: TensorType, exponent: TensorType) -> TensorType:
    require(base.dtype in FLOATS or exponent.dtype not in FLOATS, "no rule for int ** float")
    return broadcast(base, exponent)


@operator("Pow", power_type)
def power(base: Bounds, exponent: Bounds) -> Bounds:
    if not base.is_float:
        return _integer_power(base, exponent)
    dtype = base.dtype
    # The exponent may be converted to the base's type first.
    lo, hi = exponent.lo.astype(np.float64), exponent.hi.astype(np.float64)
    lo, hi = np.minimum(lo, lo.astype(dtype)), np.maximum(hi, hi.astype(dtype))
    exponent = Bounds(dtype, lo, hi, exponent.free)
    undefined = ((base.lo < 0) & ~exponent.whole) | (base.may_be_zero & (lo <= 0) & (hi != 0))
    undefined |= base.may_be_zero & (lo < 0)
    least, greatest = corners(np.power, base, exponent)
    through_zero = base.may_be_zero & (hi > 0)
    least = np.where(through_zero, np.minimum(least, 0), least)
    size = np.maximum(np.abs(least), np.abs(greatest))
    limit = precision(dtype)
    # As exp(y log x), the rounding of the product is magnified by its own size.
    magnified = limit.eps * np.abs(np.log(np.where(size > 0, size, 1)))
    error = size * (floats.library_error(dtype) + magnified)
    error += limit.tiny * ((size == 0) & (base.magnitude > 0))
    free = base.free | exponent.free | undefined | (size * limit.tiny > 1)
    return floats.rounded(dtype, least, greatest, free, error)


def _integer_power(base: Bounds, exponent: Bounds) -> Bounds:
    def raised(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        return np.asarray(np.power(x, np.minimum(np.maximum(y, 0), 64).astype(x.dtype)))

    # Libraries go through float64, which is no fault while the result fits its mantissa.
    size = np.power(base.magnitude, exponent.magnitude)
    undefined = (exponent.lo < 0) | (exponent.hi > 63) | integers.overflows(base.dtype, size)
    return integers.pointwise(raised, base, exponent).freed(undefined | (size > 2**53))


@operator("Sum", broadcast)
def sum_(*operands: Bounds) -> Bounds:
    return reduce(algebra.add, operands)


@operator("Mean", broadcast)
def mean(*operands: Bounds) -> Bounds:
    return algebra.divide(sum_(*operands), Bounds.scalar(len(operands), operands[0].dtype))
