"""A solver-free generator of small, densely connected graphs.

Dimensions come from a pool of three numbers, so values fit together by chance; operands are
reused, and constants are often 0, 1, 2 or -1. That is where optimizers' patterns nearly match.
"""

from collections.abc import Sequence
from random import Random

from generators.dense import elementwise, indexing, norms, shapes, windows  # noqa: F401 (proposals)
from generators.dense.growth import PROPOSALS, Growth
from generators.values import USUAL, Style
from graphs.case import Case
from graphs.feedback import Scope

_ATTEMPTS_PER_NODE = 8
_THEME_SIZE = 8


def generate(rng: Random, scope: Scope, styles: Sequence[Style] = USUAL) -> Case | None:
    ops = [op for op in PROPOSALS if op not in scope.exclude_ops]
    if not ops:
        return None
    weights = [PROPOSALS[op].weight for op in ops]
    if rng.random() < 0.7:  # few operators to a graph, so that they meet each other often
        ops, weights = rng.choices(ops, weights, k=_THEME_SIZE), [1] * _THEME_SIZE
    growth = Growth(rng, scope, styles)
    size = rng.randint(*scope.nodes)
    for op in rng.choices(ops, weights, k=size * _ATTEMPTS_PER_NODE):
        if growth.grow(op) and len(growth.builder.nodes) == size:
            break
    return growth.case() if len(growth.builder.nodes) >= scope.nodes[0] else None
