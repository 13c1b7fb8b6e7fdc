"""`Step`, through which a primitive's rule reads its equation, rounds and takes notes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import PurePath
from typing import Any

import numpy as np

from ...calling.loading import FILE
from ...reference.notes import Notes, first_element
from ...reference.rounding import Noise, underflow
from .tensors import Array, Mask, Tensor, finfo_of, tensor, undefined_like, union

_OVERFLOW_MARGIN = 3  # a sample overflows if it would at so many times its distance from the truth

# A rule takes a `Step` and the operands, and returns a tensor or a list of tensors.
Rule = Callable[..., Any]
# A reach takes a mask for each operand, and marks the results that depend on a marked element.
Reach = Callable[..., Mask]


@dataclass(frozen=True)
class Context:
    """What all steps of one evaluation share."""

    notes: Notes
    samples: int
    strict: bool
    interpret: Callable[[Context, Any, Sequence[Tensor]], list[Tensor]]
    most_iterations: int
    noise: Noise = field(default_factory=Noise)
    may_borrow: bool = True  # whether XLA may run a primitive that has no rule
    is_mapped: bool = False  # whether a jaxpr of scalars is being applied to whole arrays
    grid: tuple[tuple[int, int], ...] = ()  # in a kernel, its index and the size of each axis

    def with_samples(self, runs: Array) -> Array:
        """Return a copy of the runs that has every sample."""
        return np.repeat(runs, 1 + self.samples, axis=0) if len(runs) == 1 else runs.copy()

    def admit(self, runs: Array, dtype: Any) -> Array:
        """Flush subnormal numbers in every other sample, since hardware may read them as zero."""
        if runs.dtype.kind not in "fc" or not is_subnormal(runs, dtype).any():
            return runs
        runs = self.with_samples(runs)
        runs[1::2] *= ~is_subnormal(runs[1::2], dtype)
        return runs


class Step:
    """One execution of one equation."""

    def __init__(self, context: Context, eqn: Any) -> None:
        self.context, self.eqn = context, eqn
        self.name: str = eqn.primitive.name
        self.params: dict[str, Any] = eqn.params

    @property
    def dtype(self) -> Any:
        """The real dtype of the first result."""
        return self.eqn.outvars[0].aval.dtype

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.eqn.outvars[0].aval.shape)

    @property
    def finfo(self) -> Any:
        return finfo_of(self.dtype)

    def operand_dtype(self, number: int = 0) -> Any:
        return self.eqn.invars[number].aval.dtype

    def call(self, jaxpr: Any, operands: Sequence[Tensor]) -> list[Tensor]:
        return self.context.interpret(self.context, jaxpr, operands)

    def frames(self) -> list[Any]:
        """Return the Python frames that traced the equation, innermost first."""
        return list(getattr(self.eqn.source_info.traceback, "frames", ()))

    def note(self, reason: str) -> None:
        lines = (f.line_num for f in self.frames() if PurePath(f.file_name).name == FILE)
        self.context.notes.note_undefined(self.name, next(lines, None), reason)

    def undefined_results(self, reason: str = "") -> list[Tensor]:
        """Make wholly undefined results of the equation's types, and note the reason, if any."""
        if reason:
            self.note(reason)
        return [undefined_like(var.aval) for var in self.eqn.outvars]

    def undefine(self, known: Mask, mask: Mask, reason: str) -> Mask:
        """Add a mask to the known undefined elements, and note the reason if any is new.

        The reason names the first new element in place of `{}`.
        """
        new = union(mask if known is None or mask is None else mask & ~known)
        if new is not None:
            self.note(reason.format(first_element(new)))
        return union(known, new)

    def nudge(self, runs: Array, error: Any, spread: Any = 0.0, exact: Mask = None) -> Array:
        """Move the samples by a relative `error` and an absolute `spread`, except where exact.

        The last sample is not moved; `round` only stores it in its dtype. It is the run as written,
        and shows the errors that do not cancel, as when a loop adds the same number many times.
        """
        if exact is not None and exact.all():
            return runs
        runs = self.context.with_samples(runs)
        samples = runs[1:]
        radius = np.abs(samples)
        radius *= error
        radius += spread
        radius[~np.isfinite(radius)] = 0
        radius[-1] = 0
        if exact is not None:
            radius *= ~exact
        noise = self.context.noise.draw(samples.shape, is_complex=runs.dtype.kind == "c")
        np.add(samples, radius * noise, out=samples, where=radius != 0)  # which keeps a -0.0
        return runs

    def round(
        self, runs: Array, error: Any, spread: Any = 0.0, exact: Mask = None, dtype: Any = None
    ) -> Array:
        """Nudge a result, and let its samples underflow and overflow as its real dtype would."""
        nudged = self.nudge(runs, error, spread, exact)
        if nudged is runs:
            return runs
        dtype = self.dtype if dtype is None else dtype
        tiny, largest = _limits(dtype)
        samples = nudged[1:]
        samples[-1] = samples[-1].astype(dtype)
        size = np.abs(samples)
        small = (size < tiny) & (size > 0)
        if small.any():
            lost = underflow(finfo_of(dtype))
            samples[small] += lost * self.context.noise.draw((int(small.sum()),))
            samples[::2][(small & (size < lost))[::2]] = 0
        if (size > largest / _OVERFLOW_MARGIN).any():
            reach = np.abs(runs[0]) + _OVERFLOW_MARGIN * np.abs(samples - runs[0])
            samples[(size > largest) | ((reach > largest) & np.isfinite(runs[0]))] *= np.inf
        return nudged

    def float_result(
        self, runs: Array, operands: Sequence[Tensor], reach: Reach = union, peak: Array = None
    ) -> Tensor:
        """Finish a float result, which is undefined where it overflows or an operation is invalid.

        `peak` bounds the intermediate results, if they can be larger than the final one.
        """
        undefined = inherited(operands, reach)
        true = runs[0, ...]
        size = np.abs(true) if peak is None else peak
        largest = _limits(self.dtype)[1]
        if (size <= largest).all() and (peak is None or np.isfinite(true).all()):
            return tensor(runs, undefined)
        overflows = (size > largest) & np.isfinite(size)
        if peak is not None:
            overflows = overflows | (np.isinf(peak) & np.isfinite(true))
        undefined = self.undefine(undefined, overflows, f"{{}} overflows {self.dtype}")
        if true.dtype.kind == "c":
            reason = "{} is a complex number that is not finite"
            undefined = self.undefine(undefined, ~np.isfinite(true), reason)
        elif not self.context.strict and np.isnan(true).any():
            carried = reach(*(np.isnan(operand.true) for operand in operands))
            made = np.isnan(true) if carried is None else np.isnan(true) & ~carried
            undefined = self.undefine(undefined, made, "an invalid operation makes {} NaN")
        return tensor(runs, undefined)

    def integer_result(
        self,
        function: Callable[..., Array],
        runs: Array,
        operands: Sequence[Tensor],
        reach: Reach = union,
    ) -> Tensor:
        """Finish an integer result. The function is repeated in float64 to find signed overflow."""
        undefined = inherited(operands, reach)
        if runs.dtype.kind == "i" and not self.context.strict:
            unwrapped = function(*(operand.true.astype(np.float64) for operand in operands))
            wrapped = ~(np.abs(unwrapped - runs[0]) < np.iinfo(runs.dtype).max)
            undefined = self.undefine(undefined, wrapped, f"{{}} overflows {self.dtype}")
        return tensor(runs, undefined)

    def moderate(self, number: int, operand: Tensor) -> Tensor:
        """Mark huge, subnormal and NaN complex elements undefined: formulas disagree on them."""
        if operand.runs.dtype.kind != "c":
            return operand
        dtype, true = self.operand_dtype(number), operand.true
        extreme = ~(np.abs(true) < _limits(dtype)[1] ** 0.5)
        extreme = extreme | is_subnormal(true.real, dtype) | is_subnormal(true.imag, dtype)
        reason = "{} is a complex operand that is huge, subnormal or NaN"
        undefined = self.undefine(operand.undefined, extreme, reason)
        return replace(operand, undefined=undefined)

    def either_zero(self, operand: Tensor) -> Tensor:
        """Flip the sign of zeros in every other sample, if a compiler may have either sign."""
        if operand.signed_zeros or operand.runs.dtype.kind != "f" or operand.runs.all():
            return operand
        runs = self.context.with_samples(operand.runs)
        runs[1::2] *= np.where(runs[1::2] == 0, -1, 1)
        return Tensor(runs, operand.undefined)


def inherited(operands: Sequence[Tensor], reach: Reach = union) -> Mask:
    """Mark the results that depend on an undefined element of an operand."""
    if all(operand.undefined is None for operand in operands):
        return None
    return union(reach(*(operand.mask() for operand in operands)))


def is_subnormal(x: Array, dtype: Any) -> Array:
    return (np.abs(x) < _limits(dtype)[0]) & (x != 0)


def whole_limit(finfo: Any) -> float:
    """Return the number up to which a float dtype holds every whole number."""
    return 2 / float(finfo.eps)


@cache
def _limits(dtype: Any) -> tuple[float, float]:
    """Return the smallest normal number, and the largest that does not round to infinity."""
    finfo = finfo_of(dtype)
    largest = float(finfo.max) * (1 + float(finfo.eps) / 4)
    return float(finfo.tiny), min(largest, float(np.finfo(np.float64).max))
