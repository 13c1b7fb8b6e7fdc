"""Equivalents of a reduced case, of which one may pass."""

from random import Random

from graphs.case import Case
from rewriters import variants

_ROUNDS = 4
_MOST = 4


def equivalents(case: Case) -> list[Case]:
    found = {v.graph_digest: v for seed in range(_ROUNDS) for v in variants(case, Random(seed))}
    return sorted(found.values(), key=lambda variant: len(variant.graph.nodes))[:_MOST]
