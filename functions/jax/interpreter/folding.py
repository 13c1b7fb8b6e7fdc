"""Apply the user's combiner, a jaxpr of scalars, to whole arrays."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .step import Step
from .tensors import Array, Tensor, moved, tensor

_BLOCK = 32  # elements are combined one by one in blocks of this size, and then the blocks


def mapped(step: Step, jaxpr: Any, operands: Sequence[Tensor]) -> list[Tensor]:
    """Apply a jaxpr of scalars to each element. The operands have one shape, or are scalars."""
    context = replace(step.context, is_mapped=True)
    shape = np.broadcast_shapes(*(operand.shape for operand in operands))
    results = context.interpret(context, jaxpr, operands)
    return [x if x.shape == shape else moved(lambda a: np.full(shape, a), x) for x in results]


def folded(
    step: Step, jaxpr: Any, operands: Sequence[Tensor], initial: Sequence[Tensor]
) -> list[Tensor]:
    """Reduce along the first axis.

    XLA may take the elements in any order, and the initial value any number of times, or never.
    A result is undefined if another choice of both changes it, or if the combiner does not commute.
    """
    shape = operands[0].shape[1:]
    start = _each(lambda a: np.full(shape, a), initial)
    if operands[0].shape[0] == 0:
        return start
    results = mapped(step, jaxpr, [*start, *_combined(step, jaxpr, operands)])
    backwards = _combined(step, jaxpr, _each(lambda a: a[::-1], operands))
    others = mapped(step, jaxpr, [*mapped(step, jaxpr, [*backwards, *start]), *start])
    pairs = zip(start, operands)
    in_line = [moved(lambda first, rest: np.concatenate([first[None], rest]), *p) for p in pairs]
    alternatives = zip(others, backwards, _combined(step, jaxpr, in_line))
    ordered = _not_commuting(step, jaxpr, operands, start)
    unsure = [
        np.any([is_ordered, *(_differ(x, y) for y in ys)], axis=0)
        for x, ys, is_ordered in zip(results, alternatives, ordered)
    ]
    reason = "{} depends on the order of the reduction, or on how often it takes the initial value"
    return [tensor(x.runs, step.undefine(x.undefined, m, reason)) for x, m in zip(results, unsure)]


def _not_commuting(
    step: Step, jaxpr: Any, operands: Sequence[Tensor], start: Sequence[Tensor]
) -> list[Array]:
    """Mark each result for which it matters whether an element or the initial value comes first."""
    initial = _each(lambda a: np.full(operands[0].shape, a), start)
    before = mapped(step, jaxpr, [*initial, *operands])
    after = mapped(step, jaxpr, [*operands, *initial])
    return [_differ(x, y).any(axis=0) for x, y in zip(before, after)]


def _combined(step: Step, jaxpr: Any, operands: Sequence[Tensor]) -> list[Tensor]:
    while (length := operands[0].shape[0]) > 1:
        width = min(length, _BLOCK)
        end = length - length % width
        blocks = _sliced(operands, slice(0, end, width))
        for offset in range(1, width):
            blocks = mapped(step, jaxpr, [*blocks, *_sliced(operands, slice(offset, end, width))])
        pairs = zip(blocks, _sliced(operands, slice(end, None)))
        operands = [moved(lambda *parts: np.concatenate(parts), *pair) for pair in pairs]
    return _each(lambda a: a[0], operands)


def _sliced(operands: Sequence[Tensor], part: slice) -> list[Tensor]:
    return _each(lambda a: a[part], operands)


def _each(function: Callable[[Array], Array], operands: Sequence[Tensor]) -> list[Tensor]:
    return [moved(function, operand) for operand in operands]


def _differ(result: Tensor, other: Tensor) -> Array:
    """Mark where another result is undefined, or further off than rounding explains."""
    differ = result.true != other.true
    if result.is_float:
        spread = np.abs(result.runs - result.true).max(axis=0)
        both_nan = np.isnan(result.true) & np.isnan(other.true)
        differ = differ & ~both_nan & ~(np.abs(result.true - other.true) <= spread)
    return differ | other.mask()
