"""Draw sizes that cross the compiler's thresholds, and layouts that change its loops."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import torch

from ...building.outline import tuple_of
from ..tensors import DTYPES, EXTREME_KINDS, FLOATS, Palette, Shape, odd_layout

_ELEMENTS = {2**8: 15, 2**11: 30, 2**14: 35, 2**16: 16, 2**18: 3.6, 2**20: 0.4}  # with weights
_RANKS = {1: 1, 2: 6, 3: 5, 4: 2}
_SHORT = (1, 2, 2, 3, 3, 4, 4, 5, 6, 7, 8, 8, 9, 10, 12, 16, 16, 17, 24, 32, 33, 48, 64, 65)
_FACTORS = (2, 2, 2, 2, 3, 3, 4, 4, 5, 7)
_KIND_WEIGHTS = {"ordinary": 9, "whole": 7, "halves": 2, "positive": 1}  # whole ones sum exactly
_DTYPE_WEIGHTS = (50, 5, 10, 10, 7, 6, 2, 3, 3, 4)


@dataclass(frozen=True)
class LargePalette(Palette):
    """The sizes of a program in which most tensors have one shape, or broadcast to it."""

    main: tuple[int, ...] = ()

    constant_share = 0.025  # a constant is folded, and with it all the kernels that read it
    kinds = _KIND_WEIGHTS

    @staticmethod
    def around(
        rng: Random, thresholds: Sequence[int], *, floats: bool, odd_values: bool = False
    ) -> LargePalette:
        """Draw a palette. With `odd_values` it is small, and has any dtype and often extremes."""
        elements = rng.choices(list(_ELEMENTS), list(_ELEMENTS.values()))[0]
        main = _main_shape(rng, thresholds, min(elements, 2**10) if odd_values else elements)
        count = len(FLOATS if floats else DTYPES)
        first = rng.choices(DTYPES[:count], None if odd_values else _DTYPE_WEIGHTS[:count])[0]
        dtypes = (first,) if rng.random() < 0.7 else (first, first, first, rng.choice(DTYPES))
        return LargePalette(
            sizes=(*main, rng.choice(_SHORT[:12])),
            dtypes=dtypes,
            has_extremes=not floats and rng.random() < (0.45 if odd_values else 0.1),
            has_empties=False,
            most_elements=max(2**17, 3 * math.prod(main)),
            extreme_kind=rng.choice(EXTREME_KINDS + ("extreme",) * 4 * odd_values),
            main=tuple(main),
        )

    def shape(self, rng: Random) -> list[int]:
        main = list(self.main[-max(self.highest_rank, 3) :])
        return rng.sample(main, len(main)) if rng.random() < 0.15 else main

    def layout(self, rng: Random, shape: Shape) -> str:
        rank = len(shape)
        if not rank or rng.random() < 0.72:
            return ""
        order = rng.sample(range(rank), rank)
        permuted = f".permute({order}).contiguous().permute({inverse(order)})"
        layouts = {
            permuted if order != sorted(order) else ".mT.contiguous().mT" * (rank > 1): 6,
            odd_layout(rng, rank) or ".clone()": 3,
            f".repeat({[*[1] * (rank - 1), 2]}).chunk(2, -1)[{rng.randrange(2)}]": 2,  # wider rows
            f".narrow({rng.randrange(rank)}, 0, 1).expand({tuple_of(shape)})": 0.5,
        }
        return rng.choices(list(layouts), list(layouts.values()))[0]

    def other_sizes(self, size: int) -> list[int]:
        """Add sizes that are far enough away to lie beyond a threshold."""
        factor = min(self.most_elements // math.prod(self.main), 9)
        return [*super().other_sizes(size), *2 * [factor * size, size // 5 + 2]]


def length(rng: Random, thresholds: Sequence[int], most: int) -> int:
    """Draw a long axis: one at a threshold, one with many divisors, or any."""
    near = [size for size in thresholds if size <= most][-4:]
    way = rng.random()
    if near and way < 0.4:
        return rng.choice(near) + rng.choice([-1, 0, 0, 1, 1, 2, 8])
    if way < 0.8:
        size = 1
        while (factor := rng.choice(_FACTORS)) * size <= most:
            size *= factor
        return size
    return rng.randint(most // 4 + 1, most)


def divisor(rng: Random, size: int, most: int = 128) -> int:
    """Draw a proper divisor, preferring powers of two. Returns 1 if there is none."""
    found = [n for n in range(2, min(size // 2, most) + 1) if size % n == 0]
    return rng.choices(found, [1 if n & (n - 1) else 3 for n in found])[0] if found else 1


def inverse(order: Sequence[int]) -> list[int]:
    return sorted(range(len(order)), key=order.__getitem__)


def is_narrow(dtype: torch.dtype) -> bool:
    return dtype in (torch.float16, torch.bfloat16)


def _main_shape(rng: Random, thresholds: Sequence[int], left: int) -> list[int]:
    """Draw a shape of at most about `left` elements."""
    rank = rng.choices(list(_RANKS), list(_RANKS.values()))[0]
    long_axes = min(rank, rng.choice([1, 1, 2]))
    shape = []
    for _ in range(rank - long_axes):
        shape.append(rng.choice([size for size in _SHORT if size <= max(left**0.45, 2)]))
        left //= shape[-1]
    if long_axes == 2:
        side = length(rng, thresholds, math.isqrt(left))
        shape += [side, side if rng.random() < 0.5 else length(rng, thresholds, left // side)]
    else:
        shape.append(length(rng, thresholds, left))
    return shape if rng.random() < 0.4 else rng.sample(shape, rank)
