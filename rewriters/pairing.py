"""Find equivalents of a failing case, so that a report can show one that passes beside it."""

from collections.abc import Sequence
from random import Random

from graphs.case import Case
from graphs.forms import AnyCase
from rewriters.patterns import RULES, Rule
from rewriters.variants import variants

_ROUNDS = _MOST = 4  # how many saturations are run, and how many equivalents are returned
_EFFORT = 4  # a variant is searched this many times harder, since its original is known to pass


def equivalents(case: AnyCase) -> list[Case]:
    """Return a few cases that compute the same, the smallest first."""
    effort = _EFFORT if case.rules else 1
    return _smallest(case, None, _ROUNDS * effort)[: _MOST * effort]


def rewritten_back(variant: AnyCase) -> list[Case]:
    """Rewrite a variant by the rules that made it, which undoes those that invert themselves."""
    return _smallest(variant, [RULES[name] for name in variant.rules], _ROUNDS * _EFFORT)[:_MOST]


def _smallest(case: AnyCase, rules: Sequence[Rule] | None, rounds: int) -> list[Case]:
    if not isinstance(case, Case):
        return []
    made = (variants(case, Random(seed), rules=rules) for seed in range(rounds))
    found = {variant.program_digest: variant for some in made for variant in some}
    return sorted(found.values(), key=lambda variant: len(variant.operations))
