"""Bitwise operators, shifts and remainders."""

import numpy as np

from tensorhunt.graphs.bounds import Bounds, algebra, integers
from tensorhunt.graphs.bounds.ranges import monotone, select
from tensorhunt.graphs.errors import require
from tensorhunt.graphs.operators.registry import broadcast, operator, same_type
from tensorhunt.graphs.tensors import FLOATS, UNSIGNED, TensorType, precision

operator("BitwiseAnd", broadcast)(lambda a, b: integers.pointwise(np.bitwise_and, a, b))
operator("BitwiseOr", broadcast)(lambda a, b: integers.pointwise(np.bitwise_or, a, b))
operator("BitwiseXor", broadcast)(lambda a, b: integers.pointwise(np.bitwise_xor, a, b))
operator("BitwiseNot", same_type)(lambda x: Bounds.between(x.dtype, ~x.hi, ~x.lo, x.free))


def shift_type(x: TensorType, count: TensorType, *, direction: str) -> TensorType:
    require(direction in ("LEFT", "RIGHT"), "`direction` must be LEFT or RIGHT")
    return broadcast(x, count)


@operator("BitShift", shift_type)
def bit_shift(x: Bounds, count: Bounds, *, direction: str) -> Bounds:
    """Bound a shift. A count past the width is free, as generated code leaves it undefined."""
    undefined = (count.lo < 0) | (count.hi >= 8 * np.dtype(x.dtype).itemsize)
    if direction == "RIGHT":
        return integers.pointwise(np.right_shift, x, count).freed(undefined)
    if x.dtype not in UNSIGNED and not x.strict:
        undefined = undefined | integers.overflows(x.dtype, x.lo * 2.0**count.magnitude)
    return integers.pointwise(np.left_shift, x, count).freed(undefined)


def mod_opset(a: TensorType, b: TensorType, *, fmod: int) -> int:
    return 28 if a.dtype in FLOATS and not fmod else 0


@operator("Mod", broadcast, since=mod_opset)
def mod(a: Bounds, b: Bounds, *, fmod: int = 0) -> Bounds:
    remainder = np.fmod if fmod else np.mod
    if not a.is_float:
        integers.check_divisor(a, b)
        return integers.pointwise(remainder, a, b)
    # It may be computed as a − b · round(a / b), which jumps where the quotient is nearly whole.
    quotient = monotone(np.trunc if fmod else np.floor, algebra.divide(a, b))
    general = algebra.subtract(a, algebra.multiply(b, quotient)).freed(quotient.lo < quotient.hi)
    small = a.magnitude + b.magnitude <= precision(a.dtype).whole / 4
    exact = a.integral & b.integral & small & ~quotient.free
    value = remainder(a.lo, b.lo)
    return select(exact, exact, Bounds.between(a.dtype, value, value, ~exact), general)
