"""Describe a tensor operand of the sweep, and write it with each set of values."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import torch

from ...building.outline import list_of, tuple_of

# A compiled function is called once with each of these, which costs no further compile.
# For infinities, integers have the ends of their type, and for NaNs the widths of types.
VALUE_SETS = ("ordinary", "ties", "infinities", "NaNs", "magnitudes")
HARMLESS = "harmless"  # these stand in where an operator refuses a set

_FLOATS = {
    "ties": "[-2.5, -2, -1.5, -1, -0.5, 0, 0.5, 1, 1.5, 2, 2.5, 3, 6]",
    "infinities": "[math.inf, -math.inf, *range(-5, 6)]",
    "NaNs": "[math.nan, *range(-7, 9)]",
    "special": "[math.nan, math.inf, -math.inf, 0, -0.0, 1, -1, 2.5]",
    HARMLESS: "[0.125, 0.25, 0.3, 0.5, 0.625, 0.7, 0.875]",
}
_MAGNITUDES = {
    "magnitudes": (1e-4, 1.0, 21.0, 90.0, 800.0, 3e4),  # around the overflows of `exp`
    "extremes": (1e-30, 1e-10, 1e-4, 1.0, 21.0, 90.0, 800.0, 3e4, 1e10, 1e30, 1e200),
}


@dataclass(frozen=True)
class Operand:
    """A tensor that is passed to an operator."""

    shape: tuple[int, ...]
    dtype: Any
    seed: int
    suffix: str = ""  # method calls that follow, such as those of a layout
    values: str = ""  # the only set that it may have, if the operator is unspecified for others
    indices: range | None = None  # if it holds indices, those that it may hold
    is_unique: bool = False  # whether they differ along the last axis, as far as they can
    is_mask: bool = False

    @property
    def is_data(self) -> bool:
        return self.indices is None and not self.is_mask

    def code(self, values: str, *, is_first: bool) -> str:
        """Write the tensor. One that is not the first of its call may be a divisor."""
        if self.indices is not None:
            return self._indices(self.indices) + self.suffix
        values = self.values or values
        if self.dtype == torch.bool:
            share = {"infinities": 0.97, "NaNs": 0.03}.get(values, 0.5)
            code = f"{self._drawn('rand', self.shape)}.lt({share})"
        elif not (self.dtype.is_floating_point or self.dtype.is_complex):
            code = self._among(list_of(_integers(self.dtype, values, is_first)))
        elif values == "ordinary" or (self.dtype.is_complex and values not in ("ties", HARMLESS)):
            code = self._drawn("randn", self.shape, f", dtype={self.dtype}")
        elif values in _MAGNITUDES:
            limits = torch.finfo(self.dtype)
            sizes = [size for size in _MAGNITUDES[values] if limits.tiny < size < limits.max]
            code = self._among(list_of([*sizes, *(-size for size in sizes)]))
        else:
            code = self._among(_FLOATS[values])
        return code + self.suffix

    def _drawn(self, function: str, shape: tuple[int, ...], keywords: str = "", n: int = 0) -> str:
        arguments = f"{f'{n}, ' if n else ''}{tuple_of(shape)}{keywords}"
        return (
            f"torch.{function}({arguments}, generator=torch.Generator().manual_seed({self.seed}))"
        )

    def _among(self, choices: str) -> str:
        places = self._drawn("randint", self.shape, n=len(eval(choices, {"math": math})))
        return f"torch.tensor({choices}, dtype={self.dtype})[{places}].clone()"

    def _indices(self, allowed: range) -> str:
        if self.is_unique and self.shape and self.shape[-1] <= len(allowed):
            order = f"{self._drawn('rand', (*self.shape[:-1], len(allowed)))}.argsort()"
            code = f"{order}[..., :{self.shape[-1]}].clone()"
        else:
            code = self._drawn("randint", self.shape, n=max(len(allowed), 1))
        code += f".add({allowed.start})" if allowed.start else ""
        return code if self.dtype == torch.int64 else f"{code}.to({self.dtype})"


def _integers(dtype: Any, values: str, is_first: bool) -> list[int]:
    """List a set's integers. Only ties have a divisor of 0 or -1, which can raise or trap."""
    limits = torch.iinfo(dtype)
    low, high = limits.min, limits.max
    ends = [low, low + 1, high - 1, high, 0, 1, 2, -2]
    choices = {
        "ordinary": [-9, -7, -4, -3, -2, 0, 1, 2, 3, 5, 6, 8],
        "ties": [-2, -1, 0, 1, 2],
        "infinities": ends,
        "NaNs": [0, 1, 2, 3, 4, 7, 8, 15, 16, 31, 32, 33, 63, 64, 65],
        "magnitudes": [
            sign * (2**power + 1) for power in (3, 6, 7, 11, 15, 24, 31, 53) for sign in (1, -1)
        ],
        HARMLESS: [1, 2, 3],
    }[values]
    return [n for n in choices if low <= n <= high and (n or is_first or values == "ties")]
