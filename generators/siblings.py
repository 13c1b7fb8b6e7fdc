"""Siblings of a case: other graphs to a compiler, but with the same values and so the same bounds.

What a compiler folds or fuses turns on which leaves are constants and which values are outputs.
"""

from dataclasses import replace
from random import Random

from graphs.case import Case


def sibling(case: Case, rng: Random) -> Case:
    """Some inputs become constants and some constants inputs, and an inner value may get out."""
    graph = case.graph
    leaves = {**case.inputs, **graph.constants}
    flipped = set(rng.sample(list(leaves), rng.randint(1, (len(leaves) + 1) // 2)))
    inputs = {n: value for n, value in leaves.items() if (n in case.inputs) != (n in flipped)}
    exposed = [rng.choice(graph.nodes).id] * (rng.random() < 0.3)
    other = replace(
        graph,
        inputs=tuple(inputs),
        constants={name: value for name, value in leaves.items() if name not in inputs},
        outputs=tuple(dict.fromkeys([*graph.outputs, *exposed])),
    )
    return Case(other, inputs, "siblings")
