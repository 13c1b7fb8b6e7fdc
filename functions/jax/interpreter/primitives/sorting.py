"""Sorting, and the largest elements along an axis."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..step import Rule, Step, inherited
from ..tensors import Array, Tensor, each_run, moved, tensor, union
from .movement import arbitrary


def _last(operand: Tensor, axis: int) -> Tensor:
    """Swap an axis with the last one. Doing so twice restores the tensor."""
    return moved(lambda x: x.swapaxes(axis, -1), operand)


def _taken(operand: Tensor, order: Tensor) -> Tensor:
    runs = each_run(lambda x, index: np.take_along_axis(x, index, -1), operand, order)
    return tensor(runs, inherited([operand], lambda m: np.take_along_axis(m, order.true, -1)))


def _ascending(*keys: Array) -> Array:
    parts = [
        part for key in keys for part in ((key.real, key.imag) if key.dtype.kind == "c" else (key,))
    ]
    return np.lexsort(parts[::-1])


def _same_as_next(x: Array) -> Array:
    first, second = x[..., :-1], x[..., 1:]
    return (first == second) | ((first != first) & (second != second))


def _tied(keys: Sequence[Tensor], values: Tensor) -> Array:
    """Mark each stretch of equal sorted keys whose values are not all equal too."""
    joined = np.all([_same_as_next(key.true) for key in keys], axis=0)
    starts = np.ones(values.shape, bool)
    starts[..., 1:] = ~joined
    stretch = np.cumsum(starts).reshape(values.shape)
    mixed = joined & ~_same_as_next(values.true)
    return np.isin(stretch, np.concatenate([stretch[..., 1:][mixed], stretch[values.mask()]]))


def _sort(step: Step, *operands: Tensor) -> list[Tensor]:
    """Sort each run. Where the runs' orders differ, only the first key has a defined value."""
    axis, count = step.params["dimension"], step.params["num_keys"]
    rows = [_last(operand, axis) for operand in operands]
    order = Tensor(each_run(_ascending, *rows[:count]))
    unknown = inherited(rows[:count], lambda *masks: np.any(masks, axis=(0, -1))[..., None])
    taken = [_taken(row, order) for row in rows]
    results = []
    for number, result in enumerate(taken):
        undefined = union(unknown, result.undefined, order.unsteady() if number else None)
        if number >= count and not step.params["is_stable"]:
            reason = "{} is in a tie, and the sort is not stable"
            undefined = step.undefine(undefined, _tied(taken[:count], result), reason)
        results.append(_last(tensor(result.runs, undefined), axis))
    return results


def _top_k(step: Step, operand: Tensor) -> list[Tensor]:
    """Take the largest elements, the first of equal ones first. XLA ranks -0.0 below 0.0."""
    axis, count = step.params.get("axis", -1), step.params["k"]
    rows = _last(operand, axis)
    descending = -rows.runs if rows.is_float else ~rows.runs
    order = Tensor(np.argsort(descending, axis=-1, kind="stable")[..., :count])
    values = _taken(rows, order)
    undefined = inherited([rows], lambda mask: mask.any(-1, keepdims=True))
    zeros = None
    if rows.is_float:
        has_nan = np.isnan(rows.true).any(-1, keepdims=True)
        reason = "a NaN is ranked by its sign, which may be any"
        undefined = step.undefine(undefined, has_nan, reason)
        is_zero = rows.true == 0
        if not operand.signed_zeros or np.signbit(rows.true[is_zero]).any():
            zeros = (values.true == 0) & (is_zero.sum(-1, keepdims=True) > 1)
    indices = tensor(order.runs.astype(step.eqn.outvars[1].aval.dtype), undefined, zeros)
    return [_last(tensor(values.runs, undefined), axis), _last(indices, axis)]


RULES: dict[str, Rule] = {"approx_top_k": arbitrary("the result is approximate")}
RULES.update(sort=_sort, top_k=_top_k)
