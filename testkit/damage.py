"""Damage a graph, as a faulty compiler would."""

from dataclasses import replace

from tensorhunt.graphs.node import Node


def followed_by(case, node, steps, **constants):
    """The case with `steps` after the node. They read `honest`, and the last makes its result."""
    honest = replace(node, outputs=("honest", *node.outputs[1:]))
    steps = [*steps[:-1], replace(steps[-1], outputs=(node.id,))]
    nodes = [
        new for old in case.graph.nodes for new in ([honest, *steps] if old is node else [old])
    ]
    return case.edited(nodes=nodes, constants={**case.graph.constants, **constants})


def scaled(case, node, factors):
    return followed_by(case, node, [Node("Mul", ("honest", "fault"), ("",))], fault=factors)
