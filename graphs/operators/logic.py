"""Comparisons, boolean operators and selection."""

from typing import Any

import numpy as np

from graphs.bounds import Bounds
from graphs.bounds.ranges import corners, monotone, select
from graphs.operators.table import broadcast, operator, same
from graphs.tensors import Array, TensorType


def comparison(a: TensorType, b: TensorType) -> TensorType:
    return broadcast(a, b).with_dtype("bool")


def truth(surely: Array, possibly: Array, a: Bounds, b: Bounds) -> Bounds:
    return Bounds.between("bool", surely, possibly, a.free | b.free)


@operator("Greater", comparison)
def greater(a: Bounds, b: Bounds) -> Bounds:
    return truth(a.lo > b.hi, a.hi > b.lo, a, b)


@operator("GreaterOrEqual", comparison)
def greater_or_equal(a: Bounds, b: Bounds) -> Bounds:
    return truth(a.lo >= b.hi, a.hi >= b.lo, a, b)


@operator("Less", comparison)
def less(a: Bounds, b: Bounds) -> Bounds:
    return greater(b, a)


@operator("LessOrEqual", comparison)
def less_or_equal(a: Bounds, b: Bounds) -> Bounds:
    return greater_or_equal(b, a)


@operator("Equal", comparison)
def equal(a: Bounds, b: Bounds) -> Bounds:
    return truth((a.lo == b.hi) & (a.hi == b.lo), (a.lo <= b.hi) & (b.lo <= a.hi), a, b)


@operator("Not", same)
def logical_not(x: Bounds) -> Bounds:
    return Bounds.between("bool", ~x.hi, ~x.lo, x.free)


@operator("And", broadcast)
def logical_and(a: Bounds, b: Bounds) -> Bounds:
    return monotone(np.logical_and, a, b)


@operator("Or", broadcast)
def logical_or(a: Bounds, b: Bounds) -> Bounds:
    return monotone(np.logical_or, a, b)


@operator("Xor", broadcast)
def logical_xor(a: Bounds, b: Bounds) -> Bounds:
    return truth(*corners(np.logical_xor, a, b), a, b)


def where_type(condition: TensorType, a: TensorType, b: TensorType) -> TensorType:
    return broadcast(a, b, condition)


@operator("Where", where_type)
def where(condition: Bounds, a: Bounds, b: Bounds) -> Bounds:
    return select(condition.lo, condition.hi, a, b).freed(condition.free)


def predicate(x: TensorType, **_: Any) -> TensorType:
    return x.with_dtype("bool")


@operator("IsNaN", predicate)
def is_nan(x: Bounds) -> Bounds:
    return Bounds.between("bool", np.isnan(x.lo), np.isnan(x.lo), x.free)


@operator("IsInf", predicate)
def is_inf(x: Bounds, *, detect_negative: int = 1, detect_positive: int = 1) -> Bounds:
    """An infinity is always free, so all that can be said is where there is none."""
    never = np.zeros(x.shape, bool)
    return Bounds.between("bool", never, never, x.free)
