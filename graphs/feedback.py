"""What a campaign tells generators, as plain data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from graphs.case import Case
from graphs.graph import OMITTED, Graph, Node
from graphs.patterns import Pattern
from graphs.tensors import DTYPES, TensorType


def feature(node: Node, types: Mapping[str, TensorType]) -> str:
    """What a compiler supports or not: an operator, its dtypes and its modes."""
    dtypes = dict.fromkeys(types[name].dtype for name in node.inputs if name != OMITTED)
    words = (value for key, value in sorted(node.attrs.items()) if key != "equation")
    modes = [word for word in words if isinstance(word, str)]
    computed = [f"computed {name}" for name in node.wires]
    return f"{node.op}({', '.join([*dtypes, *modes, *computed])})"


def at_opset(feature: str, opset: int) -> str:
    return f"{feature} at opset {opset}"


def features(graph: Graph) -> set[str]:
    return {feature(node, graph.types) for node in graph.nodes}


@dataclass(frozen=True)
class Scope:
    """The graphs that a generator may make."""

    nodes: tuple[int, int] = (3, 12)
    dtypes: tuple[str, ...] = DTYPES
    exclude_ops: frozenset[str] = frozenset()
    unsupported: frozenset[str] = frozenset()  # features that the compiler has declined
    avoided: frozenset[Pattern] = frozenset()  # of features: where known bugs strike
    corpus: Sequence[Case] = ()  # cases that are worth another look

    def admits(self, node: Node, types: Mapping[str, TensorType]) -> bool:
        """`types` must hold the node's results too."""
        return (
            node.op not in self.exclude_ops
            and feature(node, types) not in self.unsupported
            and all(types[name].dtype in self.dtypes for name in (*node.operands[:1], node.id))
        )

    def admits_graph(self, graph: Graph) -> bool:
        admitted = all(self.admits(node, graph.types) for node in graph.nodes)
        return admitted and self.steers_clear(graph.nodes, graph.types)

    def steers_clear(self, nodes: Sequence[Node], types: Mapping[str, TensorType]) -> bool:
        if not self.avoided:
            return True
        labels = {node.id: feature(node, types) for node in nodes}
        held = set(labels.values())
        return not any(
            any(pattern.occurrences(nodes, lambda node: labels[node.id]))
            for pattern in self.avoided
            if held.issuperset(pattern.labels)
        )
