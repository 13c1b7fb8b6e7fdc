"""What a campaign tells generators, as plain data."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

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


@lru_cache(256)  # a worker asks several times about each of its latest graphs
def features(graph: Graph) -> frozenset[str]:
    return frozenset(feature(node, graph.types) for node in graph.nodes)


@dataclass(frozen=True)
class Scope:
    """The graphs that a generator may make."""

    nodes: tuple[int, int] = (3, 12)
    dtypes: tuple[str, ...] = DTYPES
    exclude_ops: frozenset[str] = frozenset()
    unsupported: frozenset[str] = frozenset()  # features that the compiler has declined
    avoided: frozenset[Pattern] = frozenset()  # of features: where known bugs strike
    corpus: Sequence[Case] = ()  # cases that are worth another look
    opset: int | None = None  # to write them in, where that can be done; None: any

    def admits(self, node: Node, types: Mapping[str, TensorType]) -> bool:
        """`types` must hold the node's results too."""
        return self._is_wanted(node, types) and feature(node, types) not in self.unsupported

    def admits_graph(self, graph: Graph) -> bool:
        held = features(graph)
        return (
            self.unsupported.isdisjoint(held)
            and all(self._is_wanted(node, graph.types) for node in graph.nodes)
            and self.steers_clear(graph.nodes, graph.types, held)
        )

    def steers_clear(
        self, nodes: Sequence[Node], types: Mapping[str, TensorType], held: Set[str]
    ) -> bool:
        """`held` are the nodes' features."""
        return not any(
            any(pattern.occurrences(nodes, partial(feature, types=types)))
            for label in held & self._avoided_by_end.keys()
            for pattern in self._avoided_by_end[label]
            if all(other in held for other in pattern.labels)
        )

    def _is_wanted(self, node: Node, types: Mapping[str, TensorType]) -> bool:
        return node.op not in self.exclude_ops and all(
            types[name].dtype in self.dtypes for name in (*node.operands[:1], node.id)
        )

    @cached_property
    def _avoided_by_end(self) -> Mapping[str, list[Pattern]]:
        found: dict[str, list[Pattern]] = {}
        for pattern in self.avoided:
            found.setdefault(pattern.labels[-1], []).append(pattern)
        return found
