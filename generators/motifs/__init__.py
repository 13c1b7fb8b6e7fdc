"""The idioms that compilers fuse, inside random graphs, and mostly bent by one near miss.

A fusion is a pattern and a list of conditions, and its bugs are the conditions that it forgot.
"""

from contextlib import suppress
from random import Random

from generators import dense
from generators.growth import Growth
from generators.motifs import formulas, layers, plumbing  # noqa: F401 (importing registers them)
from generators.motifs.sketch import MOTIFS, Sketch
from generators.values import TAME, USUAL
from graphs.case import Case
from graphs.errors import InvalidNode, MayTrap
from graphs.scope import Scope


def generate(rng: Random, scope: Scope) -> Case | None:
    growth = Growth(rng, scope, TAME if rng.random() < 0.6 else USUAL)
    size = rng.randint(*scope.nodes)
    if growth.chance(0.3):
        dense.grow_to(growth, rng.randint(1, max(size // 3, 1)))
    for _ in range(2 * size):
        with suppress(InvalidNode, MayTrap):
            Sketch(growth).draw(rng.choice(list(MOTIFS.values())))
        if len(growth.builder.nodes) >= max(size * 2 // 3, 1):
            break
    dense.grow_to(growth, max(scope.nodes[0], min(size, len(growth.builder.nodes) + 2)))
    return growth.case("motifs")
