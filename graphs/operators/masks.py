"""Keep bounds for deliberate infinities, such as an attention mask's, up to the softmax.

An element is *masked* if it is -inf or hugely negative. Arithmetic leaves it free, but it stays
below a ceiling. An operator that never falls when its operand rises is evaluated once more with the
ceiling in place of each masked element. That gives the result's ceiling, or ordinary bounds where
the exponential or a maximum makes the mask vanish.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tensorhunt.graphs.bounds import Bounds
from tensorhunt.graphs.operators.registry import OPERATORS
from tensorhunt.graphs.tensors import FLOATS, Array, precision

_HIGHEST_CEILING = -100.0
_PEAK_OF_A_COMPLEMENT = 2  # `1 - x`, where x is 0 or 1
_RISING = {
    *("Add", "Cast", "Concat", "Expand", "Flatten", "Gather", "Identity", "Min", "Pad", "Reshape"),
    *("Slice", "Split", "Squeeze", "Sum", "Tile", "Transpose", "Trilu", "Unsqueeze", "Where"),
}
_SCALING = {"Mul", "Div"}
_VANISHING = {"Exp", "Relu", "Sigmoid"}
_MAXIMA = {"Max", "ReduceMax"}
_MASKING = {*_RISING, *_SCALING, *_VANISHING, *_MAXIMA, "Softmax", "Sub"}


def with_masks(
    op: str,
    operands: Sequence[Bounds | None],
    attrs: Mapping[str, Any],
    results: tuple[Bounds, ...],
) -> tuple[Bounds, ...]:
    """Improve an operator's results, where a masked operand has made them free."""
    if op not in _MASKING or not results[0].is_float or not any(x.free.any() for x in results):
        return results
    dtypes = {x.dtype for x in (*operands, *results) if x and x.dtype in FLOATS}
    floor = -(min(precision(dtype).largest for dtype in dtypes) ** 0.75)
    ceilings = [_ceiling(x, floor) for x in operands]
    if op in ("Sub", "Div"):
        ceilings[1] = None
    masked = [position for position, ceiling in enumerate(ceilings) if ceiling is not None]
    if not masked or (op in _SCALING and len(masked) > 1):
        return results
    lifted = OPERATORS[op].evaluate([*map(_lifted, operands, ceilings)], attrs)
    if op == "Softmax":
        return (_softmax(ceilings[0], attrs.get("axis", -1), results[0], lifted[0]),)
    if op in _MAXIMA:
        return (_maximum([ceilings[position] for position in masked], results[0], lifted[0]),)
    if op in _VANISHING:
        return (_replaced(results[0], replace(lifted[0], lo=np.minimum(lifted[0].lo, 0)), True),)
    if op in _SCALING:
        return (_scaled(op, operands[masked[0]], operands[1 - masked[0]], results[0], lifted[0]),)
    return tuple(map(_below, results, lifted))


def _ceiling(x: Bounds | None, floor: float) -> Array | None:
    """Return a ceiling for each masked element and inf for the others, or None if none is."""
    if x is None or not x.is_float:
        return None
    ceiling = np.where(x.hi < floor, floor, np.inf)
    if x.ceiling is not None:
        ceiling = np.where(x.free, np.maximum(x.ceiling, floor), ceiling)
    return ceiling if np.isfinite(ceiling).any() else None


def _lifted(x: Bounds | None, ceiling: Array | None) -> Bounds | None:
    """Put its ceiling in the place of each masked element."""
    if x is None or ceiling is None:
        return x
    masked = np.isfinite(ceiling)
    lo, hi = np.where(masked, ceiling, x.lo), np.where(masked, ceiling, x.hi)
    return Bounds(x.dtype, lo, hi, x.free & ~masked, x.chain)


def _below(result: Bounds, lifted: Bounds, holds: Array = True) -> Bounds:
    is_low = holds & ~lifted.free & (lifted.hi < _HIGHEST_CEILING)
    return replace(result, ceiling=np.where(is_low, lifted.hi, np.inf))


def _replaced(result: Bounds, lifted: Bounds, where: Array) -> Bounds:
    """Take `lifted` for those of the result's free elements that `where` marks."""
    taken = result.free & where & ~lifted.free
    lo, hi = np.where(taken, lifted.lo, result.lo), np.where(taken, lifted.hi, result.hi)
    return Bounds(result.dtype, lo, hi, result.free & ~taken)


def _scaled(
    op: str, mask: Bounds | None, factor: Bounds | None, result: Bounds, lifted: Bounds
) -> Bounds:
    """Bound a scaled mask. A positive factor keeps it; a selection's zeros remove a finite one."""
    assert mask is not None and factor is not None
    if op == "Mul" and _is_selection(factor):
        zeros = Bounds.of(np.zeros(result.shape, result.dtype))
        result = _replaced(result, zeros, (factor.magnitude == 0) & ~factor.free & ~mask.free)
    return _below(result, lifted, factor.lo > 0)


def _is_selection(factor: Bounds) -> bool:
    """Whether a factor is a tensor of zeros and ones that only says where a mask applies.

    Other products may overflow once they are regrouped: a compiler may apply a single scale after a
    later matmul, or fold the mask into an earlier scale or the weights of a convolution.
    """
    is_binary = factor.integral & (factor.magnitude <= 1) & (factor.peak <= _PEAK_OF_A_COMPLEMENT)
    return factor.lo.size > 1 and not factor.terms and bool(is_binary.all())


def _softmax(ceiling: Array, axis: int, result: Bounds, lifted: Bounds) -> Bounds:
    """Bound a masked softmax. A row stays free if a masked element in it has any weight."""
    has_weight = np.isfinite(ceiling) & (lifted.hi > 4 * precision(result.dtype).tiny)
    return _replaced(result, lifted, ~has_weight.any(axis, keepdims=True))


def _maximum(ceilings: Sequence[Array], result: Bounds, lifted: Bounds) -> Bounds:
    highest = max(np.max(c, where=np.isfinite(c), initial=-np.inf) for c in ceilings)
    return _below(_replaced(result, lifted, lifted.lo > highest), lifted)
