"""Write the code that makes a tensor: an argument with random values, or a constant."""

from __future__ import annotations

import ast
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, ClassVar

import torch

from ..building.outline import tuple_of

Shape = Sequence[int]

FLOATS = (torch.float32, torch.float64, torch.float16, torch.bfloat16)
INTEGERS = (torch.int64, torch.int32, torch.int16, torch.int8, torch.uint8)
DTYPES = (*FLOATS, *INTEGERS, torch.bool)
_DTYPE_WEIGHTS = (46, 5, 6, 6, 14, 7, 3, 4, 4, 5)

_SMALL_SIZES = (1, 2, 2, 3, 3, 4, 4, 5, 6)
_AROUND_VECTORS = (7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65)
_PAST_THRESHOLDS = (127, 129, 257, 513, 1025, 4097, 8193)  # of tiling, threads and long sums
_RANK_WEIGHTS = (5, 25, 40, 18, 10, 2)
_MOST_ELEMENTS = 2**15

_FLOAT_VALUES = {
    "ordinary": "torch.randn({shape})",
    "whole": "torch.randint(-9, 10, {shape}).float()",
    "halves": "torch.randint(-9, 10, {shape}).div(2)",
    "positive": "torch.rand({shape}).add(0.5)",
    "fractions": "torch.rand({shape}).mul(0.8).add(0.1)",
    "extreme": "torch.tensor([math.nan, math.inf, -math.inf, 0, 1.5, -2, 3, 7])"
    "[torch.randint(8, {shape})]",
    # A long reduction of the above would always be NaN.
    "few NaNs": "torch.randn({shape}).masked_fill(torch.rand({shape}) < 0.01, math.nan)",
    "few infinities": "torch.randn({shape}).div(torch.rand({shape}) > 0.01)",
    "mostly masked": "torch.randn({shape}).masked_fill(torch.rand({shape}) < 0.9, -math.inf)",
}
EXTREME_KINDS = ("extreme", "few NaNs", "few infinities", "mostly masked")
_KIND_WEIGHTS = {"ordinary": 8, "whole": 5, "halves": 2, "positive": 2, "fractions": 2}
_LAYOUTS = {  # each with the lowest rank that it needs
    ".mT.contiguous().mT": 2,
    ".transpose(0, -1).contiguous().transpose(0, -1)": 3,
    ".repeat_interleave(2, -1)[..., 1::2]": 1,
    ".repeat(2, 1)[1::2]": 2,
    ".contiguous(memory_format=torch.channels_last)": 4,
}


@dataclass(frozen=True)
class Palette:
    """The few sizes and dtypes of one program. Tensors that share them fit together by chance."""

    sizes: tuple[int, ...]
    dtypes: tuple[Any, ...]
    has_extremes: bool  # whether inputs may hold NaNs, infinities and the ends of integer types
    has_empties: bool
    highest_rank: int = 5
    most_elements: int = 2**17  # of any value
    extreme_kind: str = "extreme"

    constant_share: ClassVar[float] = 0.1  # of new tensors; the others are arguments
    kinds: ClassVar[Mapping[str, float]] = _KIND_WEIGHTS  # of their values

    @staticmethod
    def draw(rng: Random, *, floats: bool) -> Palette:
        sizes = rng.choices(_SMALL_SIZES, k=3)
        if larger := rng.choices([(), _AROUND_VECTORS, _PAST_THRESHOLDS], (5, 5, 0.6))[0]:
            sizes.append(rng.choice(larger))
        main, other = any_dtype(rng, floats=floats), any_dtype(rng)
        dtypes = (main,) if rng.random() < 0.6 else (main, main, other)
        has_empties = rng.random() < 0.02
        sizes += [0] if has_empties else []
        return Palette(tuple(sizes), dtypes, not floats and rng.random() < 0.06, has_empties)

    def shape(self, rng: Random) -> list[int]:
        rank = min(rng.choices(range(6), _RANK_WEIGHTS)[0], self.highest_rank)
        shape = rng.choices(self.sizes, k=rank)
        while math.prod(shape) > _MOST_ELEMENTS:
            shape[shape.index(max(shape))] = 2
        return shape

    def layout(self, rng: Random, shape: Shape) -> str:
        """Write the method calls that give a new argument its layout in memory, mostly none."""
        return odd_layout(rng, len(shape)) if rng.random() < 0.2 else ""

    def other_sizes(self, size: int) -> list[int]:
        """List what a size may become in a later call."""
        return [1, size + 1, size + 2, max(size - 1, 1), 2 * size, size + 8, 17]


def any_dtype(rng: Random, *, floats: bool = False) -> Any:
    count = len(FLOATS) if floats else len(DTYPES)
    return rng.choices(DTYPES[:count], _DTYPE_WEIGHTS[:count])[0]


def random_values(rng: Random, shape: Shape, dtype: Any, kind: str) -> str:
    """Write a tensor whose values are of a kind, such as "positive"."""
    size = tuple_of(shape)
    if dtype == torch.bool:
        return f"torch.rand({size}).lt({rng.choice([0.2, 0.5, 0.8])})"
    if dtype in INTEGERS:
        limits = torch.iinfo(dtype)
        low, high = (1, 6) if kind in ("positive", "fractions") else (max(-9, limits.min), 10)
        low, high = (limits.min, limits.max) if kind in EXTREME_KINDS else (low, high)
        return f"torch.randint({low}, {high}, {size}, dtype={dtype})"
    code = _FLOAT_VALUES[kind].format(shape=size)
    return code if dtype == torch.float32 else f"{code}.to({dtype})"


def with_other_values(code: str, rng: Random, *, is_extreme: bool) -> str:
    """Change the kind of values in an argument's code, unless those were chosen for a domain."""
    kind = rng.choice(EXTREME_KINDS if is_extreme else list(_KIND_WEIGHTS))
    for old in ("ordinary", "whole", "halves"):
        pattern = re.escape(_FLOAT_VALUES[old]).replace(r"\{shape\}", r"(\([\d, ]*\))")
        if found := re.match(pattern, code):
            return _FLOAT_VALUES[kind].format(shape=found[1]) + code[found.end() :]
    found = re.match(r"torch\.randint\((?:-9|0), 10, (\([\d, ]*\)), dtype=torch\.(\w+)\)", code)
    if not found:
        return code
    shape, dtype = ast.literal_eval(found[1]), getattr(torch, found[2])
    return random_values(rng, shape, dtype, kind) + code[found.end() :]


def random_indices(rng: Random, shape: Shape, limit: int, *, unique: bool) -> str:
    """Write indices below a limit. Unique ones differ along the last axis, where they can."""
    if unique and shape and shape[-1] <= limit:
        return f"torch.rand({tuple_of([*shape[:-1], limit])}).argsort()[..., :{shape[-1]}].clone()"
    low = -limit if rng.random() < 0.15 else 0
    dtype = ", dtype=torch.int32" if rng.random() < 0.1 else ""
    return f"torch.randint({low}, {limit}, {tuple_of(shape)}{dtype})"


def odd_layout(rng: Random, rank: int) -> str:
    """Write the method calls that give a tensor the same values in memory that is not plain."""
    layouts = [code for code, least in _LAYOUTS.items() if rank >= least]
    exact = [code for code in layouts if rank == _LAYOUTS[code] or "repeat(" not in code]
    return rng.choice([code for code in exact if rank == 4 or "channels" not in code] or [""])


def constant(rng: Random, shape: Shape, size: str, dtype: Any) -> str:
    """Write a tensor that the compiler can fold. `size` is its shape as the program spells it."""
    fill = rng.choice([0, 1, 2, 3, -1, 0.5, -2.5, True])
    count = math.prod(shape)
    choices = [
        f"torch.full({size}, {fill}, dtype={dtype})",
        f"torch.full({size}, {fill})",
        f"torch.{rng.choice(['ones', 'zeros'])}({size}, dtype={dtype})",
        f"torch.arange({count}, dtype={dtype}).reshape({size})",
        f"torch.arange({count + 2}, 2, -1).reshape({size}).to({dtype})",
    ]
    if count <= 8:
        values = torch.tensor([rng.randint(0, 6) for _ in range(count)]).reshape(tuple(shape))
        choices += 2 * [f"torch.tensor({values.tolist()}, dtype={dtype})"]
    return rng.choice(choices)
