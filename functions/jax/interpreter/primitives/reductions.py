"""Reductions along axes, and cumulative operations."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ....reference.rounding import stored_error
from ..accumulation import multiplied, summed
from ..folding import folded
from ..step import Rule, Step, inherited
from ..tensors import Array, Tensor, each_run, moved, tensor


def identity(ufunc: Any, dtype: Any) -> Any:
    """Return the identity element of a NumPy ufunc in a dtype."""
    if ufunc not in (np.maximum, np.minimum):
        return np.array(ufunc.identity).astype(dtype)
    if dtype.kind in "fc":
        return np.array(-np.inf if ufunc is np.maximum else np.inf, dtype)
    if dtype.kind == "b":
        return np.array(ufunc is np.minimum)
    return np.array(np.iinfo(dtype).min if ufunc is np.maximum else np.iinfo(dtype).max, dtype)


def combined(
    step: Step, ufunc: Any, along: Callable[[Any, Array], Array], operand: Tensor, terms: int
) -> Tensor:
    """Combine elements with a ufunc. `along` applies any ufunc to the same groups of elements."""

    def function(x: Array) -> Array:
        return along(ufunc, x)

    def reach(mask: Array) -> Array:
        return along(np.logical_or, np.asarray(mask))

    if ufunc is np.add:
        return summed(step, function, [operand], terms, reach=reach)
    if ufunc is np.multiply:
        return multiplied(step, function, [operand], terms, reach)
    runs = each_run(function, operand)
    if ufunc is np.logaddexp:  # each step of it errs by an absolute amount as well
        error = stored_error(step.finfo) * math.sqrt(terms)
        return step.float_result(step.round(runs, error, error), [operand], reach)
    return tensor(runs, inherited([operand], reach))


def _reduction(ufunc: Any, step: Step, operand: Tensor) -> Tensor:
    axes = tuple(step.params["axes"])

    def along(ufunc: Any, x: Array) -> Array:
        return ufunc.reduce(x, axes, x.dtype, initial=identity(ufunc, x.dtype))

    return combined(step, ufunc, along, operand, math.prod(operand.shape[a] for a in axes))


def _cumulative(ufunc: Any, step: Step, operand: Tensor) -> Tensor:
    axis = step.params["axis"]
    flipped = (axis,) if step.params["reverse"] else ()

    def along(ufunc: Any, x: Array) -> Array:
        return np.flip(ufunc.accumulate(np.flip(x, flipped), axis, x.dtype), flipped)

    return combined(step, ufunc, along, operand, operand.shape[axis])


def _position(function: Callable[..., Array], step: Step, operand: Tensor) -> Tensor:
    """Compute argmax or argmin, which give the first of equal elements."""
    (axis,) = step.params["axes"]
    runs = function(operand.runs, axis + 1).astype(step.dtype)
    undefined = inherited([operand], lambda mask: mask.any(axis))
    several = np.isnan(operand.true).sum(axis) > 1
    return tensor(runs, step.undefine(undefined, several, "{} is the place of one of the NaNs"))


def _reduce(step: Step, *operands: Tensor) -> list[Tensor]:
    axes, count = sorted(step.params["dimensions"]), len(operands) // 2
    terms = math.prod(operands[0].shape[axis] for axis in axes)

    def in_front(x: Array) -> Array:
        return np.moveaxis(x, axes, range(len(axes))).reshape(terms, *step.shape)

    rows = [moved(in_front, operand) for operand in operands[:count]]
    return folded(step, step.params["jaxpr"], rows, operands[count:])


RULES: dict[str, Rule] = {
    "argmax": partial(_position, np.argmax),
    "argmin": partial(_position, np.argmin),
    "cumlogsumexp": partial(_cumulative, np.logaddexp),
    "cummax": partial(_cumulative, np.maximum),
    "cummin": partial(_cumulative, np.minimum),
    "cumprod": partial(_cumulative, np.multiply),
    "cumsum": partial(_cumulative, np.add),
    "reduce": _reduce,
    "reduce_and": partial(_reduction, np.bitwise_and),
    "reduce_max": partial(_reduction, np.maximum),
    "reduce_min": partial(_reduction, np.minimum),
    "reduce_or": partial(_reduction, np.bitwise_or),
    "reduce_prod": partial(_reduction, np.multiply),
    "reduce_sum": partial(_reduction, np.add),
    "reduce_xor": partial(_reduction, np.bitwise_xor),
}
