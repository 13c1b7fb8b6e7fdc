"""Equivalents of a reduced case, of which one may pass."""

from collections.abc import Sequence
from random import Random

from graphs.case import Case
from rewriters import variants
from rewriters.patterns import RULES, Rule

_ROUNDS = 4
_MOST = 4
_EFFORT = 4  # times as many for a variant, whose original is known to pass


def equivalents(case: Case) -> list[Case]:
    effort = _EFFORT if case.rules else 1
    return _smallest(case, None, _ROUNDS * effort)[: _MOST * effort]


def rewritten_back(variant: Case) -> list[Case]:
    """By the rules that made it, which undoes those that are their own inverse."""
    return _smallest(variant, [RULES[name] for name in variant.rules], _ROUNDS * _EFFORT)[:_MOST]


def _smallest(case: Case, rules: Sequence[Rule] | None, rounds: int) -> list[Case]:
    made = (variants(case, Random(seed), rules=rules) for seed in range(rounds))
    found = {variant.graph_digest: variant for some in made for variant in some}
    return sorted(found.values(), key=lambda variant: len(variant.graph.nodes))
