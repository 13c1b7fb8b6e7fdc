"""Comparisons, boolean operators and selection."""

from typing import Any

import numpy as np

from tensorhunt.graphs.bounds import Bounds
from tensorhunt.graphs.bounds.ranges import corners, monotone, select
from tensorhunt.graphs.operators.registry import broadcast, operator, same_type
from tensorhunt.graphs.tensors import Array, TensorType


def predicate_type(*operands: TensorType, **_: Any) -> TensorType:
    return broadcast(*operands).with_dtype("bool")


def _boolean(surely: Array, possibly: Array, a: Bounds, b: Bounds) -> Bounds:
    """Bound a condition on `a` and `b`, given where it surely holds and where it possibly does."""
    return Bounds.between("bool", surely, possibly, a.free | b.free)


@operator("Greater", predicate_type)
def greater(a: Bounds, b: Bounds) -> Bounds:
    return _boolean(a.lo > b.hi, a.hi > b.lo, a, b)


@operator("GreaterOrEqual", predicate_type)
def greater_or_equal(a: Bounds, b: Bounds) -> Bounds:
    return _boolean(a.lo >= b.hi, a.hi >= b.lo, a, b)


@operator("Equal", predicate_type)
def equal(a: Bounds, b: Bounds) -> Bounds:
    return _boolean((a.lo == b.hi) & (a.hi == b.lo), (a.lo <= b.hi) & (b.lo <= a.hi), a, b)


operator("Less", predicate_type)(lambda a, b: greater(b, a))
operator("LessOrEqual", predicate_type)(lambda a, b: greater_or_equal(b, a))
operator("Not", same_type)(lambda x: Bounds.between("bool", ~x.hi, ~x.lo, x.free))
operator("And", broadcast)(lambda a, b: monotone(np.logical_and, a, b))
operator("Or", broadcast)(lambda a, b: monotone(np.logical_or, a, b))
operator("Xor", broadcast)(lambda a, b: _boolean(*corners(np.logical_xor, a, b), a, b))


@operator("Where", lambda condition, a, b: broadcast(a, b, condition))
def where(condition: Bounds, a: Bounds, b: Bounds) -> Bounds:
    return select(condition.lo, condition.hi, a, b).freed(condition.free)


@operator("IsNaN", predicate_type)
def is_nan(x: Bounds) -> Bounds:
    return Bounds.between("bool", np.isnan(x.lo), np.isnan(x.lo), x.free)


@operator("IsInf", predicate_type)
def is_inf(x: Bounds, *, detect_negative: int = 1, detect_positive: int = 1) -> Bounds:
    """Bound IsInf as false wherever `x` is not free, because an infinity is always free."""
    never = np.zeros(x.shape, bool)
    return Bounds.between("bool", never, never, x.free)
