"""Generate random graphs that contain motifs, the idioms that compilers fuse.

A fusion is a pattern and a list of conditions, and its bugs are the conditions that it forgot. So
most motifs are near misses: they deviate from the idiom in one respect.
"""

from contextlib import suppress
from random import Random

from tensorhunt.generators import dense
from tensorhunt.generators.growth import GrowingGraph
from tensorhunt.generators.motifs import formulas, layers, types_and_shapes  # noqa: F401 (registers motifs)
from tensorhunt.generators.motifs.builder import MOTIFS, MotifBuilder
from tensorhunt.generators.values import DEFAULT_MIX, MODERATE_MIX
from tensorhunt.graphs.case import Case
from tensorhunt.graphs.errors import InvalidNode, MayTrap
from tensorhunt.graphs.scope import Scope


def generate(rng: Random, scope: Scope) -> Case | None:
    g = GrowingGraph(rng, scope, MODERATE_MIX if rng.random() < 0.6 else DEFAULT_MIX)
    size = rng.randint(*scope.nodes)
    if g.chance(0.3):
        dense.grow_to(g, rng.randint(1, max(size // 3, 1)))
    theme = scope.draw_theme(rng, dict.fromkeys(MOTIFS, 1))
    for attempt in range(2 * size):
        names = [theme] if theme and not attempt else list(MOTIFS)
        with suppress(InvalidNode, MayTrap):
            MotifBuilder(g).add_motif(MOTIFS[rng.choice(names)])
        if len(g.nodes) >= max(size * 2 // 3, 1):
            break
    dense.grow_to(g, max(scope.nodes[0], min(size, len(g.nodes) + 2)))
    return g.finish("motifs", theme)
