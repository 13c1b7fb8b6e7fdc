"""Make siblings of a case: graphs that compile differently but have the same values and bounds.

What a compiler folds or fuses depends on which leaves are constants and which values are outputs.
"""

from dataclasses import replace
from random import Random

from tensorhunt.graphs.case import Case
from tensorhunt.graphs.forms import origin_from


def sibling(case: Case, rng: Random) -> Case:
    """Turn some inputs into constants and the reverse, and perhaps output an inner value too."""
    graph, leaves = case.graph, case.leaves
    flipped = set(rng.sample(list(leaves), rng.randint(1, (len(leaves) + 1) // 2)))
    inputs = {n: value for n, value in leaves.items() if (n in case.inputs) != (n in flipped)}
    inner = rng.choice(graph.nodes).id
    outputs = (*graph.outputs, inner) if rng.random() < 0.3 else graph.outputs
    other = replace(
        graph,
        inputs=tuple(inputs),
        constants={name: value for name, value in leaves.items() if name not in inputs},
        outputs=tuple(dict.fromkeys(outputs)),
    )
    return Case(other, inputs, origin_from("siblings", case))
