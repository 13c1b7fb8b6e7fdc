"""Surround a piece of a graph with the nodes that a compiler may fuse or share with it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tensorhunt.graphs.case import Case
from tensorhunt.graphs.node import Node
from tensorhunt.graphs.running import stand_in
from tensorhunt.graphs.tensors import Array

# The operators that sum many products. They widen bounds most, and cost a compiler most.
ANCHORS = (
    *("Conv", "ConvInteger", "ConvTranspose", "Einsum", "Gemm", "GRU", "LSTM", "MatMul"),
    *("MatMulInteger", "QLinearConv", "QLinearMatMul", "RNN"),
)
DEEPEST = 10  # the most levels of nodes above a piece that its context has

_ANCHOR_LEVELS = 4  # an anchor counts as this many levels
_MOST_SHARERS = 2  # the most other readers of one weight that join a context
_LEAST_WEIGHT = 16  # a constant with this many elements counts as a weight


class Context:
    """Keeps the concrete values around a graph's current piece, and makes cases of that piece."""

    def __init__(self, case: Case, order: Sequence[Node]) -> None:
        self._case, self._graph = case, case.graph
        self._position = {node.id: position for position, node in enumerate(order)}
        self.values: dict[str, Array] = case.leaves
        self._expiring = self._by_last_use()
        self._weights, self._sharers = self._find_weights()

    def around(self, own: Sequence[Node], outputs: Sequence[str], depth: int) -> Case:
        """Make a case of some nodes and their context. Its first outputs are `outputs`.

        A value that the graph also reads elsewhere is an output too, so that no fusion is invited
        which the whole graph would prevent.
        """
        graph = self._graph
        found = {node.id: node for node in (*own, *self._above(own, depth))}
        if depth == DEEPEST:
            found |= {node.id: node for node in self._sharing_weights(own)}
        nodes = sorted(found.values(), key=lambda node: self._position[node.id])
        made = dict.fromkeys(name for node in nodes for name in node.outputs)
        elsewhere = (
            name
            for name in made
            if name in graph.outputs or any(n.id not in found for n in graph.consumers[name])
        )
        nodes = [
            replace(
                node, wires={a: n for a, n in node.wires.items() if n in made or n in graph.inputs}
            )
            for node in nodes
        ]
        read = (name for node in nodes for name in node.operands if name not in made)
        fed = {n: self.values[n] if n in self.values else stand_in(graph.types[n]) for n in read}
        return self._case.edited(
            nodes=nodes,
            outputs=dict.fromkeys([*outputs, *elsewhere]),
            inputs={name: x for name, x in fed.items() if name not in graph.foldable},
            constants={name: x for name, x in fed.items() if name in graph.foldable},
        )

    def forget_before(self, node: Node) -> None:
        """Drop the values that no piece after this node can need."""
        while self._expiring and self._expiring[-1][0] <= self._position[node.id]:
            self.values.pop(self._expiring.pop()[1], None)

    def _above(self, own: Sequence[Node], depth: int) -> Iterator[Node]:
        """Yield the nodes up to `depth` levels above the piece whose operands are still kept."""
        left = dict.fromkeys((node.id for node in own), depth)
        pending = list(own)
        while pending:
            reader = pending.pop()
            for node in filter(None, map(self._graph.producers.get, reader.operands)):
                rest = left[reader.id] - (_ANCHOR_LEVELS if node.op in ANCHORS else 1)
                is_fed = all(name in self.values for name in node.operands)
                if rest > left.get(node.id, -1) and is_fed and not node.opaque:
                    left[node.id] = rest
                    pending.append(node)
                    yield node

    def _sharing_weights(self, own: Sequence[Node]) -> Iterator[Node]:
        """Yield other readers of the piece's weights, with the nodes that derive those weights."""
        ids, graph = {node.id for node in own}, self._graph
        for weight in {self._weights[n] for node in own for n in node.inputs if n in self._weights}:
            pending = [n for n in self._sharers[weight] if n.id not in ids][:_MOST_SHARERS]
            while pending:
                yield (node := pending.pop())
                derived = (n for n in node.inputs if n in self._weights and n in graph.producers)
                pending += map(graph.producers.__getitem__, derived)

    def _find_weights(self) -> tuple[dict[str, str], dict[str, list[Node]]]:
        """Map values to the weight that they derive from, and weights to their readers."""
        graph, sharers = self._graph, defaultdict(list)
        weights = {name: name for name, x in graph.constants.items() if x.size >= _LEAST_WEIGHT}
        for node in (node for node in graph.nodes if not node.opaque):
            read = [weights[name] for name in node.inputs if name in weights]
            if read and node.id in graph.foldable:
                weights |= dict.fromkeys(node.outputs, read[0])
            elif node.op in (*ANCHORS, "Gather"):
                for weight in read:
                    sharers[weight].append(node)
        return weights, sharers

    def _by_last_use(self) -> list[tuple[int, str]]:
        """Pair each computed value with the last node whose context may read it, the last first."""
        graph = self._graph
        last = {name: self._position[node.id] for name, node in graph.producers.items()}
        for _ in range(DEEPEST + 1):
            last = {
                name: max([own, *(last[n] for node in graph.consumers[name] for n in node.outputs)])
                for name, own in last.items()
            }
        return sorted(((position, name) for name, position in last.items()), reverse=True)
