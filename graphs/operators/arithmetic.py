"""Element-wise arithmetic, rounding, and the piecewise linear activations."""

from functools import reduce

import numpy as np

from tensorhunt.graphs.bounds import Bounds, algebra, floats, integers
from tensorhunt.graphs.bounds.ranges import corners, largest_magnitude, monotone, select
from tensorhunt.graphs.errors import require
from tensorhunt.graphs.operators.registry import broadcast, broadcast_to_first, operator, same_type
from tensorhunt.graphs.tensors import FLOATS, TensorType, precision

operator("Add", broadcast)(algebra.add)
operator("Sub", broadcast)(algebra.subtract)
operator("Mul", broadcast)(algebra.multiply)
operator("Div", broadcast)(algebra.divide)
operator("Neg", same_type)(algebra.negate)
operator("Abs", same_type)(algebra.absolute)
operator("Sum", broadcast)(lambda *operands: reduce(algebra.add, operands))
operator("Max", broadcast)(lambda *operands: reduce(algebra.maximum, operands))
operator("Min", broadcast)(lambda *operands: reduce(algebra.minimum, operands))
operator("Floor", same_type)(lambda x: monotone(np.floor, x))
operator("Ceil", same_type)(lambda x: monotone(np.ceil, x))
operator("Round", same_type)(lambda x: monotone(np.rint, x))
operator("Sign", same_type)(lambda x: monotone(np.sign, x))
operator("Relu", same_type)(lambda x: algebra.maximum(x, Bounds.scalar(0, x.dtype)))


@operator("Reciprocal", same_type)
def reciprocal(x: Bounds) -> Bounds:
    return floats.divide(Bounds.scalar(1, x.dtype), x)


@operator("PRelu", broadcast_to_first)
def prelu(x: Bounds, slope: Bounds) -> Bounds:
    # Compilers often compute max(x, 0) + slope * min(x, 0), so a NaN slope reaches both sides.
    scaled = algebra.multiply(x, slope)
    non_finite = slope.free | np.isnan(slope.lo)
    return select(x.lo >= 0, x.hi >= 0, x, scaled).freed(non_finite)


@operator("LeakyRelu", same_type)
def leaky_relu(x: Bounds, *, alpha: float = float(np.float32(0.01))) -> Bounds:
    return prelu(x, Bounds.scalar(alpha, x.dtype))


def clip_type(x: TensorType, *limits: TensorType | None) -> TensorType:
    require(all(limit.rank == 0 for limit in limits if limit), "min and max must be scalars")
    return x


@operator("Clip", clip_type)
def clip(x: Bounds, least: Bounds | None = None, greatest: Bounds | None = None) -> Bounds:
    x = algebra.maximum(x, least) if least else x
    return algebra.minimum(x, greatest) if greatest else x


def power_type(base: TensorType, exponent: TensorType) -> TensorType:
    require(base.dtype in FLOATS or exponent.dtype not in FLOATS, "int ** float is not supported")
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
    undefined = ((base.lo < 0) & ~exponent.integral) | (base.may_be_zero & (lo <= 0) & (hi != 0))
    undefined |= base.may_be_zero & (lo < 0)
    least, greatest = corners(np.power, base, exponent)
    through_zero = base.may_be_zero & (hi > 0)
    least = np.where(through_zero, np.minimum(least, 0), least)
    size = largest_magnitude(least, greatest)
    limit = precision(dtype)
    # Where it is computed as exp(y log x), the relative error grows with the size of y log x.
    magnified = limit.eps * np.abs(np.log(np.where(size > 0, size, 1)))
    error = size * (floats.library_error(dtype) + magnified)
    error += np.where((size == 0) & (base.magnitude > 0), limit.tiny, 0.0)
    free = base.free | exponent.free | undefined | (size * limit.tiny > 1)
    return floats.rounded(dtype, least, greatest, free, error)


def _integer_power(base: Bounds, exponent: Bounds) -> Bounds:
    def raised(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        return np.asarray(np.power(x, np.minimum(np.maximum(y, 0), 64).astype(x.dtype)))

    # Libraries compute it in float64, so a result that does not fit that mantissa is free.
    size = np.power(base.magnitude, exponent.magnitude)
    undefined = (exponent.lo < 0) | (exponent.hi > 63) | integers.overflows(base.dtype, size)
    return integers.pointwise(raised, base, exponent).freed(undefined | (size > 2**53))


@operator("Mean", broadcast)
def mean(*operands: Bounds) -> Bounds:
    total = reduce(algebra.add, operands)
    return algebra.divide(total, Bounds.scalar(len(operands), total.dtype))
