"""Generate small, densely connected graphs without a solver.

Dimensions come from a pool of three numbers, so values fit together by chance; operands are
reused, and constants are often 0, 1, 2 or -1. That is where optimizers' patterns nearly match.
"""

from contextlib import suppress
from random import Random

from tensorhunt.generators.dense import elementwise, indexing, norms, shapes, windows  # noqa: F401 (proposals)
from tensorhunt.generators.dense.computed_attributes import with_computed_attribute
from tensorhunt.generators.growth import PROPOSALS, GrowingGraph
from tensorhunt.generators.values import DEFAULT_MIX, Mix
from tensorhunt.graphs.case import Case
from tensorhunt.graphs.errors import InvalidNode, MayTrap
from tensorhunt.graphs.scope import Scope

_ATTEMPTS_PER_NODE = 8
_OPS_PER_GRAPH = 8


def generate(rng: Random, scope: Scope, mix: Mix = DEFAULT_MIX) -> Case | None:
    g = GrowingGraph(rng, scope, mix)
    size = rng.randint(*scope.nodes)
    if theme := scope.draw_theme(rng, _weights(scope)):
        grow_to(g, rng.randrange(size))
        any(_try_to_add(g, theme) for _ in range(_ATTEMPTS_PER_NODE))
    grow_to(g, size)
    return g.finish("dense", theme)


def grow_to(g: GrowingGraph, size: int) -> None:
    """Add random nodes until the graph has `size` of them or the attempts run out."""
    if not (allowed := _weights(g.scope)) or len(g.nodes) >= size:
        return
    ops, weights = list(allowed), list(allowed.values())
    if g.chance(0.7):  # a graph of few operators has many of their combinations
        ops, weights = g.rng.choices(ops, weights, k=_OPS_PER_GRAPH), [1] * _OPS_PER_GRAPH
    for op in g.rng.choices(ops, weights, k=(size - len(g.nodes)) * _ATTEMPTS_PER_NODE):
        _try_to_add(g, op)
        if len(g.nodes) >= size:
            return


def _weights(scope: Scope) -> dict[str, float]:
    return {op: p.weight for op, p in PROPOSALS.items() if op not in scope.exclude_ops}


def _try_to_add(g: GrowingGraph, op: str) -> bool:
    computes_attribute = g.chance(0.02)
    with suppress(InvalidNode, MayTrap):
        call = g.propose(op)
        g.add_call(op, with_computed_attribute(g, op, call) if computes_attribute else call)
        return True
    return False
