"""A solver-free generator of small, densely connected graphs.

Dimensions come from a pool of three numbers, so values fit together by chance; operands are
reused, and constants are often 0, 1, 2 or -1. That is where optimizers' patterns nearly match.
"""

from collections.abc import Sequence
from random import Random

from generators.dense import elementwise, indexing, norms, shapes, windows  # noqa: F401 (proposals)
from generators.dense.computed import with_computed_attribute
from generators.growth import PROPOSALS, Growth
from generators.values import USUAL, Style
from graphs.case import Case
from graphs.scope import Scope

_ATTEMPTS_PER_NODE = 8
_THEME_SIZE = 8


def generate(rng: Random, scope: Scope, styles: Sequence[Style] = USUAL) -> Case | None:
    growth = Growth(rng, scope, styles)
    grow_to(growth, rng.randint(*scope.nodes))
    return growth.case("dense")


def grow_to(growth: Growth, size: int) -> None:
    """Add random nodes until there are so many, or nothing fits."""
    rng, nodes = growth.rng, growth.builder.nodes
    ops = [op for op in PROPOSALS if op not in growth.scope.exclude_ops]
    if not ops or len(nodes) >= size:
        return
    weights = [PROPOSALS[op].weight for op in ops]
    if rng.random() < 0.7:  # few operators to a graph, so that they meet each other often
        ops, weights = rng.choices(ops, weights, k=_THEME_SIZE), [1] * _THEME_SIZE
    for op in rng.choices(ops, weights, k=(size - len(nodes)) * _ATTEMPTS_PER_NODE):
        growth.grow(op, amend=with_computed_attribute if growth.chance(0.02) else None)
        if len(nodes) >= size:
            return
