"""How sums and products of many terms round, in whatever order a compiler takes the terms.

Each function here takes a primitive as a function of plain arrays. Applied to the operands'
magnitudes, that function bounds the partial results. Applied to masks, it shows which results
depend on which elements.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ...reference.rounding import is_narrow, stored_error, underflow, working_error
from .step import Reach, Step, whole_limit
from .tensors import Array, Mask, Tensor, each_run

# A sum of equal terms rounds in the same direction again and again, so its error grows linearly.
# These are the numbers of terms per ulp: if they are added one by one, and if in blocks.
_SERIAL_TERMS, _BLOCKED_TERMS = 6, 100
_CANCELLED_SHARE = 1 / 16  # the share of a long sum's error that applies to terms that cancel


def linear_reach(function: Callable[..., Array]) -> Reach:
    return lambda *masks: function(*(np.asarray(mask, np.float64) for mask in masks)) != 0


def bilinear_reach(function: Callable[..., Array]) -> Reach:
    def reach(left: Array, right: Array) -> Array:
        from_left = function(np.asarray(left, np.float64), np.ones(np.shape(right)))
        return from_left + function(np.ones(np.shape(left)), np.asarray(right, np.float64)) != 0

    return reach


def summed(
    step: Step,
    function: Callable[..., Array],
    operands: Sequence[Tensor],
    terms: int,
    *,
    reach: Reach | None = None,
    is_serial: bool | None = None,
    is_split: bool = False,
    term_error: float = 0.0,
    untouched: Mask = False,
) -> Tensor:
    """Compute a function that adds up `terms` terms for each element of its result.

    A serial sum is rounded to its dtype after each term, as XLA may do with any narrow float.
    One that `is_split` among devices has the part of each rounded so.
    `term_error` is the relative error of each term. `untouched` marks results that are only copied.
    """
    reach = reach or linear_reach(function)
    runs = each_run(function, *operands)
    if step.finfo is None:
        return step.integer_result(function, runs, operands, reach)
    finfo = step.finfo
    peak = np.abs(function(*(_finite_size(operand) for operand in operands)))
    exact = _exact(operands, reach, peak <= (0 if term_error else whole_limit(finfo))) | untouched
    error = max(stored_error(finfo, terms), working_error(finfo) / 4 * terms / _BLOCKED_TERMS)
    of_peak = max(working_error(finfo), _CANCELLED_SHARE * working_error(finfo, terms), term_error)
    if is_narrow(finfo) if is_serial is None else is_serial:
        of_peak = max(of_peak, _serial_error(finfo, terms))
    if is_split and terms > 1:
        of_peak = max(of_peak, stored_error(finfo))
    spread = of_peak * peak + terms * underflow(finfo) * ((peak > 0) & (peak < 1e-30))
    return step.float_result(step.round(runs, error, spread, exact), operands, reach, peak)


def multiplied(
    step: Step,
    function: Callable[..., Array],
    operands: Sequence[Tensor],
    terms: int,
    reach: Reach,
    untouched: Mask = False,
) -> Tensor:
    """Compute a function that multiplies `terms` factors for each element of its result."""
    runs = each_run(function, *operands)
    if step.finfo is None:
        return step.integer_result(function, runs, operands, reach)
    finfo, sizes = step.finfo, [_finite_size(operand) for operand in operands]
    peak = function(*(np.maximum(size, 1) for size in sizes))
    trough = function(*(np.where(size == 0, 1, np.minimum(size, 1)) for size in sizes))
    exact = _exact(operands, reach, peak <= whole_limit(finfo)) | untouched
    error = stored_error(finfo) + _serial_error(finfo, terms)
    runs = step.round(runs, error, exact=exact)
    may_vanish = (trough < float(finfo.tiny)) & ~exact
    if may_vanish.any():
        runs[1::2] *= ~may_vanish
    return step.float_result(runs, operands, reach, peak)


def _serial_error(finfo: Any, terms: int) -> float:
    return float(finfo.eps) * max(terms / _SERIAL_TERMS, 0.5 if terms > 2 else 0)


def _finite_size(operand: Tensor) -> Array:
    size = np.abs(operand.true)
    return np.where(np.isfinite(size), size, 0)


def _exact(operands: Sequence[Tensor], reach: Reach, fits: Array) -> Array:
    """Mark the results that fit the mantissa and come from whole numbers only."""
    wholes = [operand.whole() for operand in operands]
    if all(whole.all() for whole in wholes):
        return np.asarray(fits)
    if not any(whole.any() for whole in wholes):
        return np.zeros(np.shape(fits), bool)
    return np.asarray(fits & ~reach(*(~whole for whole in wholes)))
