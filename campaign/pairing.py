"""Equivalents of a reduced case, of which one may pass."""

from random import Random

from graphs.case import Case
from rewriters import variants

_ROUNDS = 4
_MOST = 4
_EFFORT = 4  # times as many for a variant, whose original is known to pass


def equivalents(case: Case) -> list[Case]:
    effort = _EFFORT if case.rules else 1
    rounds = (variants(case, Random(seed)) for seed in range(_ROUNDS * effort))
    found = {variant.graph_digest: variant for made in rounds for variant in made}
    return sorted(found.values(), key=lambda variant: len(variant.graph.nodes))[: _MOST * effort]
