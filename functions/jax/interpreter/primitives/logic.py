"""Comparisons, selection, and operations on bits."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from ..step import Rule, Step, inherited
from ..tensors import Array, Tensor, aligned, tensor, union
from .arithmetic import exact
from .conversions import equal


def _total_order(function: Callable[..., Array], step: Step, left: Tensor, right: Tensor) -> Tensor:
    """Compare the keys that JAX sorts by, among which NaN is the largest."""
    x, y = aligned((left, right))
    runs = np.where((x != x) | (y != y), function(x != x, y != y), function(x, y))
    if function is np.equal:
        runs = runs | equal(left, right)
    return tensor(runs, inherited((left, right)))


def _select_n(step: Step, which: Tensor, *cases: Tensor) -> Tensor:
    """Pick from the cases. An undefined element counts only if some run picks it."""
    index, *choices = aligned((which, *cases))
    runs, undefined = choices[0], which.undefined
    for number, (case, choice) in enumerate(zip(cases, choices)):
        is_picked = index == number
        if number:
            runs = np.where(is_picked, choice, runs)
        if case.undefined is not None:
            undefined = union(undefined, is_picked.any(axis=0) & case.undefined)
    if index.dtype != bool:
        outside = ((index < 0) | (index >= len(cases))).any(axis=0)
        undefined = step.undefine(undefined, outside, "{} selects a case that does not exist")
    return tensor(runs, undefined)


def _unsigned(x: Array) -> Array:
    return x.view(f"u{x.itemsize}")


def _shift(function: Callable[..., Array], kind: str) -> Rule:
    """Make the rule for a shift. In XLA as in NumPy, a large amount shifts out every bit."""

    def shift(x: Array, amount: Array) -> Array:
        viewed = x.view(f"{kind}{x.itemsize}")
        amount = np.minimum(_unsigned(amount), 8 * x.itemsize).astype(viewed.dtype)
        return function(viewed, amount).view(x.dtype)

    return exact(shift)


def _population_count(x: Array) -> Array:
    octets = np.ascontiguousarray(x[..., None]).view(np.uint8)
    return np.unpackbits(octets, axis=-1).sum(axis=-1).astype(x.dtype)


def _count_leading_zeros(x: Array) -> Array:
    smeared = _unsigned(x)
    for amount in (1, 2, 4, 8, 16, 32):
        smeared = smeared | (smeared >> amount)
    return _population_count(~smeared).astype(x.dtype)


def _multiply_high(x: Array, y: Array) -> Array:
    return ((x.astype(object) * y.astype(object)) >> 8 * x.itemsize).astype(x.dtype)


RULES: dict[str, Rule] = {
    "and": exact(np.bitwise_and),
    "clz": exact(_count_leading_zeros),
    "eq": lambda step, x, y: tensor(equal(x, y), inherited((x, y))),
    "eq_to": partial(_total_order, np.equal),
    "ge": exact(np.greater_equal),
    "gt": exact(np.greater),
    "is_finite": exact(np.isfinite),
    "le": exact(np.less_equal),
    "le_to": partial(_total_order, np.less_equal),
    "lt": exact(np.less),
    "lt_to": partial(_total_order, np.less),
    "mulhi": exact(_multiply_high),
    "ne": lambda step, x, y: tensor(~equal(x, y), inherited((x, y))),
    "not": exact(np.invert),
    "or": exact(np.bitwise_or),
    "population_count": exact(_population_count),
    "select_n": _select_n,
    "shift_left": _shift(np.left_shift, "u"),
    "shift_right_arithmetic": _shift(np.right_shift, "i"),
    "shift_right_logical": _shift(np.right_shift, "u"),
    "xor": exact(np.bitwise_xor),
}
