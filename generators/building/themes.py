"""Draw a program's statements from a theme.

A program keeps to one theme, since a bug mostly needs several statements of a few kinds.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from .builder import FunctionBuilder, Rejected

Kind = Callable[[Any], object]  # it adds a statement to its framework's builder
Kinds = Mapping[Kind, float]

_TRIES = 12


@dataclass(frozen=True)
class StatementMix:
    """The kinds of statement in the programs of one theme, with their weights."""

    name: str
    weight: float
    kinds: Kinds
    steps: tuple[int, int]  # the fewest and the most
    opening: Kind | None = None

    def fill(self, builder: FunctionBuilder) -> None:
        """Add the statements. Each program gets weights of its own, so that they vary more."""
        rng = builder.rng
        weights = [weight * rng.gammavariate(2, 1) for weight in self.kinds.values()]
        drawn = rng.choices(list(self.kinds), weights, k=rng.randint(*self.steps))
        for kind in [self.opening, *drawn] if self.opening else drawn:
            with suppress(Rejected):
                builder.attempt(partial(kind, builder), _TRIES)
