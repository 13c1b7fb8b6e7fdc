"""Put the sweep's pairs of an operator and a factor in order, and write the calls of a stretch."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import islice
from random import Random
from typing import Any

from ....functions.aims import Aims
from ...building.builder import Rejected
from ...building.packs import LoneCall, Stretch
from ..catalogue.operators import Operator, families, treatment
from ..forking import each_in_a_child
from .factors import FACTORS, Factor
from .ordinary import ordinary_call
from .writing import written

# An operator with a delay of 3 gets its first factor when those with 1 get their third.
_DELAYS = {"compiled": 1, "composite": 2, "falling back": 8}
_DERIVED_DELAY = 4  # a factor for those that mostly share their code with another operator
_DERIVED = re.compile(r"_foreach_.*|.*_|.*_copy(?<!index_copy)|linalg_(?!.*norm|cross).*|fft_.*")
_MOST_DRAFTS = 60  # that are tried for one pair


@dataclass(frozen=True)
class Pair:
    """One overload of an operator, in all its spellings, and a factor to change in its call."""

    name: str
    spellings: list[Operator]
    factor: Factor

    def calls(self, aims: Aims, round_number: int) -> list[LoneCall]:
        """Write the calls. Each round starts from another ordinary call, with more arguments."""
        seed = f"{self.name}/{round_number}"
        ordinary = ordinary_call(self.spellings, Random(seed), 0.4 if round_number else 0)

        def valid() -> Iterator[LoneCall]:
            drafts = self.factor.change(ordinary, Random(seed)) if ordinary else iter(())
            for draft in islice(drafts, _MOST_DRAFTS):
                with suppress(Rejected):
                    yield written(draft, aims, may_stop_early=round_number % 2 == 0)

        return list(islice(valid(), self.factor.start, self.factor.stop))


def stretch(aims: Aims, number: int, length: int) -> Stretch:
    """Write the calls of `length` pairs. They depend only on the release, the aims and `number`."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        ordered = pairs(aims.operators)
    per_round = -(-len(ordered) // length)
    round_number, place = divmod(number, per_round)
    chosen = ordered[place * length :][:length]
    made = each_in_a_child(lambda pair: pair.calls(aims, round_number), chosen)
    return Stretch([call for calls in made for call in calls], per_round)


@cache
def pairs(compiled: frozenset[Any]) -> list[Pair]:
    """List all pairs, so that each factor meets many operators before the next one does."""
    placed = []
    for name, spellings in families().items():
        if any(spelling.is_alias for spelling in spellings):
            continue
        delay = _DELAYS[treatment(name, compiled)]
        delay *= _DERIVED_DELAY if _DERIVED.fullmatch(name) else 1
        for number, overload in enumerate(_overloads(spellings)):
            for place, factor in enumerate(FACTORS, 1):
                if factor.suits(overload[0]):
                    pair = Pair(f"{name}/{number}", overload, factor)
                    placed.append((place * delay, delay, pair))
    return [pair for *_, pair in sorted(placed, key=lambda entry: entry[:2])]


def _overloads(spellings: list[Operator]) -> list[list[Operator]]:
    """Group the spellings whose parameters have the same types."""
    groups: dict[tuple[str, ...], list[Operator]] = {}
    for spelling in spellings:
        groups.setdefault(tuple(p.type for p in spelling.parameters), []).append(spelling)
    return list(groups.values())
