"""Several cases side by side in one graph, so that they share the fixed cost of a compile."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from graphs.case import Case
from graphs.graph import OMITTED, Graph, Node

T = TypeVar("T")


def merged(parts: Sequence[Mapping[str, T]]) -> dict[str, T]:
    """What each case says of its own values, under the names that they have in the pack."""
    return {
        _name(position, name): value
        for position, part in enumerate(parts)
        for name, value in part.items()
    }


def packed(cases: Sequence[Case]) -> Case:
    """Its outputs are those of each case in turn. It takes the latest of their opsets on trust."""
    graphs = [case.graph for case in cases]
    inputs = merged([case.inputs for case in cases])
    nodes: list[Node] = []
    outputs: list[str] = []
    for position, graph in enumerate(graphs):
        names = {name: _name(position, name) for name in graph.types} | {OMITTED: OMITTED}
        nodes += (_renamed(node, names) for node in graph.nodes)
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
    return Case(whole, inputs, cases[0].origin, tuple(rules))


def _name(position: int, name: str) -> str:
    return f"g{position}_{name}"


def _renamed(node: Node, names: Mapping[str, str]) -> Node:
    return Node(
        node.op,
        tuple(names[name] for name in node.inputs),
        tuple(names[name] for name in node.outputs),
        node.attrs,
        {attr: names[name] for attr, name in node.wires.items()},
        node.opaque,
    )
