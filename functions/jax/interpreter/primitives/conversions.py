"""Conversions between dtypes, by value and by bits."""

from __future__ import annotations

from typing import Any

import numpy as np

from ....reference.rounding import stored_error
from ..step import Rule, Step, whole_limit
from ..tensors import Array, Tensor, aligned, finfo_of, held_dtype, tensor, union


def equal(left: Tensor, right: Tensor) -> Array:
    """Compare for equality in every run.

    Nudged values hardly ever meet, though rounded ones do. So a sample counts as equal if it
    has moved one float past the other, and an integer that differs between runs may equal any.
    """
    x, y = aligned((left, right))
    runs = x == y
    if len(runs) == 1 or x.dtype == bool:
        return runs
    if not left.is_float:
        unsteady = union(left.unsteady(), right.unsteady())
        if unsteady is not None:
            runs[1::2] = np.where(unsteady, ~runs[0], runs[1::2])
        return runs
    gap = x - y
    if gap.dtype.kind == "c":
        return runs | ((np.abs(gap - gap[0]) >= np.abs(gap[0])) & (gap[0] != 0))
    return runs | (np.sign(gap) * np.sign(gap[0]) < 0)


def converted(step: Step, operand: Tensor, source: Any) -> Tensor:
    """Convert an operand from its real dtype to that of the step's result."""
    target = held_dtype(step.dtype)
    if source == step.dtype:
        return operand
    if target.kind == "b":
        zero = Tensor(np.zeros(1, operand.runs.dtype))
        return Tensor(~equal(operand, zero), operand.undefined)
    runs = operand.runs if target.kind == "c" else operand.runs.real
    if step.finfo is not None:
        return _to_float(step, Tensor(runs.astype(target), operand.undefined), source)
    if not operand.is_float:
        return Tensor(runs.astype(target), operand.undefined)
    limits, runs = np.iinfo(target), np.trunc(runs)
    fits = (runs >= float(limits.min)) & (runs < float(limits.max + 1))
    reason = f"{{}} is NaN or outside the range of {target}"
    undefined = step.undefine(operand.undefined, ~fits.all(axis=0), reason)
    return tensor(np.where(fits, runs, 0).astype(target), undefined)


def all_converted(step: Step, *operands: Tensor) -> list[Tensor]:
    return [converted(step, x, step.operand_dtype(n)) for n, x in enumerate(operands)]


def _to_float(step: Step, operand: Tensor, source: Any) -> Tensor:
    """Convert to a float type. Narrowing only nudges, since XLA may keep the wider value."""
    old, new, runs = finfo_of(source), step.finfo, operand.runs
    if old is not None and float(old.eps) >= float(new.eps) and float(old.max) <= float(new.max):
        return operand
    is_exact = (runs.astype(step.dtype).astype(runs.dtype) == runs) | np.isnan(runs)
    if old is None:  # float64 may have rounded the integer already
        is_exact &= np.abs(runs) < whole_limit(np.finfo(np.float64))
    runs = step.round(runs, stored_error(new), exact=is_exact.all(axis=0))
    result = step.float_result(step.context.admit(runs, step.dtype), [operand])
    lost = np.isinf(operand.true) & ~is_exact[0]
    reason = f"{{}} is infinite, which {step.dtype} cannot hold"
    return tensor(result.runs, step.undefine(result.undefined, lost, reason))


def _bitcast(step: Step, operand: Tensor) -> Tensor:
    source, target = np.dtype(step.operand_dtype()), np.dtype(step.dtype)
    if source == target:
        return operand
    unknown = np.isnan(operand.true) if operand.is_float else None
    undefined = step.undefine(operand.undefined, unknown, "{} is a NaN, whose bits may be any")
    real = step.either_zero(operand).runs.astype(source)
    if source.itemsize < target.itemsize:
        runs = np.ascontiguousarray(real).view(target)[..., 0]
        undefined = None if undefined is None else undefined.any(axis=-1)
    elif source.itemsize > target.itemsize:
        runs = np.ascontiguousarray(real[..., None]).view(target)
        undefined = None if undefined is None else undefined[..., None]
    else:
        runs = real.view(target)
    return tensor(step.context.admit(runs.astype(held_dtype(target)), target), undefined)


def _reduce_precision(step: Step, operand: Tensor) -> Tensor:
    """Round to fewer bits. Unlike with a conversion, a compiler must do this rounding."""
    exponent_bits, mantissa_bits = step.params["exponent_bits"], step.params["mantissa_bits"]
    finfo, runs, undefined = step.finfo, operand.runs, operand.undefined
    if mantissa_bits == 0:
        reason = "{} is a NaN, which a format without a mantissa cannot hold"
        undefined = step.undefine(undefined, np.isnan(runs[0]), reason)
    if mantissa_bits < finfo.nmant:
        fraction, exponent = np.frexp(runs)
        scaled = np.ldexp(fraction, mantissa_bits + 1)
        rounded = np.rint(scaled)
        if mantissa_bits == 0:  # a tie goes to the even biased exponent
            rounded = np.where(exponent % 2 == 0, np.trunc(scaled), rounded)
            rounded = np.where(np.abs(scaled) == 1.5, rounded, np.rint(scaled))
        runs = np.ldexp(rounded, exponent - mantissa_bits - 1)
    bias = 2 ** (min(exponent_bits, finfo.nexp) - 1) - 1
    runs = np.where(np.abs(runs) >= np.ldexp(2.0, bias), runs * np.inf, runs)
    is_tiny = np.abs(runs) < np.ldexp(2.0, -bias)
    if exponent_bits < finfo.nexp:
        return Tensor(np.where(is_tiny, runs * 0, runs), undefined)
    reason = "{} is subnormal"
    return tensor(runs, step.undefine(undefined, is_tiny[0] & (runs[0] != 0), reason))


RULES: dict[str, Rule] = {
    "bitcast_convert_type": _bitcast,
    "convert_element_type": all_converted,
    "reduce_precision": _reduce_precision,
}
