"""Put several cases side by side in one graph, so that they share the fixed cost of a compile."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from tensorhunt.graphs.case import Case
from tensorhunt.graphs.forms import origin_from
from tensorhunt.graphs.graph import Graph
from tensorhunt.graphs.node import Node

T = TypeVar("T")


def merged(parts: Sequence[Mapping[str, T]]) -> dict[str, T]:
    """Merge one mapping for each case, keyed by value names, under the names in the batch."""
    return {
        _name(position, name): value
        for position, part in enumerate(parts)
        for name, value in part.items()
    }


def batched(cases: Sequence[Case]) -> Case:
    """Join the cases, with their outputs in order. The newest opset is used without a check."""
    graphs = [case.graph for case in cases]
    inputs = merged([case.inputs for case in cases])
    nodes: list[Node] = []
    outputs: list[str] = []
    for position, graph in enumerate(graphs):
        names = {name: _name(position, name) for name in graph.types}
        nodes += (node.renamed(names) for node in graph.nodes)
        outputs += (names[name] for name in graph.outputs)
    whole = Graph(
        tuple(inputs),
        merged([graph.constants for graph in graphs]),
        tuple(nodes),
        tuple(outputs),
        merged([graph.types for graph in graphs]),
        max(graph.opset for graph in graphs),
    )
    rules = dict.fromkeys(rule for case in cases for rule in case.rules)
    return Case(whole, inputs, origin_from(cases[0].origin, *cases), tuple(rules))


def _name(position: int, name: str) -> str:
    return f"g{position}_{name}"
