"""A case: a graph, its inputs and its origin."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from graphs.graph import Graph, Node
from graphs.tensors import Array, TensorType


@dataclass(frozen=True, eq=False)
class Case:
    graph: Graph
    inputs: Mapping[str, Array]  # in the order of the model's inputs
    origin: str = "user"
    rules: tuple[str, ...] = ()  # the rewrite rules that made this variant
    source: bytes | None = None  # the user's ONNX model, for compilers that read ONNX

    @property
    def maker(self) -> str:
        """What gets the credit if it fails: a variant only runs where its original passes."""
        return "rewriting" if self.rules else self.origin

    def edited(
        self,
        *,
        nodes: Sequence[Node] | None = None,
        outputs: Iterable[str] | None = None,
        inputs: Mapping[str, Array] | None = None,
        constants: Mapping[str, Array] | None = None,
        opset: int | None = None,
    ) -> "Case":
        """This case with some parts replaced, less what that leaves dead. Raises `InvalidNode`."""
        inputs = self.inputs if inputs is None else inputs
        graph = Graph.assemble(
            {name: TensorType.of(value) for name, value in inputs.items()},
            self.graph.constants if constants is None else constants,
            self.graph.nodes if nodes is None else nodes,
            self.graph.outputs if outputs is None else outputs,
            opset or self.graph.opset,
        )
        return Case(graph, {name: inputs[name] for name in graph.inputs}, self.origin, self.rules)

    def part(
        self, nodes: Sequence[Node], outputs: Iterable[str], values: Mapping[str, Array]
    ) -> "Case":
        """Only `nodes`. What they read from the other nodes becomes an input, out of `values`."""
        made = {name for node in nodes for name in node.outputs}
        inputs = {
            name: self.inputs[name] if name in self.inputs else values[name]
            for node in nodes
            for name in node.operands
            if name not in made and name not in self.graph.constants
        }
        return self.edited(nodes=nodes, outputs=outputs, inputs=inputs)

    @cached_property
    def graph_digest(self) -> str:
        """Equal for cases that compile to the same thing, whatever their input values."""
        graph = self.graph
        digest = hashlib.blake2b(self.source or b"", digest_size=12)
        leaves = [f"{name!r}{graph.types[name]}" for name in (*graph.inputs, *graph.constants)]
        nodes = [
            (n.op, n.inputs, n.outputs, sorted(n.attrs.items()), n.wires, n.opaque)
            for n in graph.nodes
        ]
        digest.update(repr((graph.inputs, leaves, nodes, graph.outputs, graph.opset)).encode())
        for value in graph.constants.values():
            digest.update(value.tobytes())
        return digest.hexdigest()

    @cached_property
    def digest(self) -> str:
        digest = hashlib.blake2b(self.graph_digest.encode(), digest_size=12)
        for value in self.inputs.values():
            digest.update(value.tobytes())
        return digest.hexdigest()
