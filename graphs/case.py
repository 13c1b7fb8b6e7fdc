"""The graph form of a case."""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from tensorhunt.graphs.forms import AnyCase
from tensorhunt.graphs.graph import Graph
from tensorhunt.graphs.node import Node, feature
from tensorhunt.graphs.tensors import Array, TensorType


@dataclass(frozen=True, eq=False)
class Case(AnyCase):
    """A test case that is an ONNX graph with values for its inputs."""

    form = "graph"
    graph: Graph
    inputs: Mapping[str, Array]  # in the order of the model's inputs
    origin: str = "user"
    rules: tuple[str, ...] = ()
    source: bytes | None = None  # the user's ONNX model, for compilers that read ONNX

    @property
    def operations(self) -> Sequence[Node]:
        return self.graph.nodes

    @property
    def outputs(self) -> Sequence[str]:
        return self.graph.outputs

    @property
    def dtype(self) -> str:
        read = (self.graph.types[name].dtype for node in self.operations for name in node.operands)
        return next((dtype for dtype in read if dtype != "bool"), "bool")

    @property
    def features(self) -> frozenset[str]:
        return self.graph.features

    @property
    def leaves(self) -> dict[str, Array]:
        """The value of each input and constant."""
        return {**self.inputs, **self.graph.constants}

    def feature(self, operation: Node) -> str:
        return feature(operation, self.graph.types)

    def __str__(self) -> str:
        return str(self.graph)

    def type_of(self, value: str) -> str:
        return str(self.graph.types[value])

    def edited(
        self,
        *,
        nodes: Sequence[Node] | None = None,
        outputs: Iterable[str] | None = None,
        inputs: Mapping[str, Array] | None = None,
        constants: Mapping[str, Array] | None = None,
        opset: int | None = None,
    ) -> "Case":
        """Return the case with parts replaced and dead values dropped. Raises `InvalidNode`."""
        inputs = self.inputs if inputs is None else inputs
        graph = Graph.assemble(
            {name: TensorType.of(value) for name, value in inputs.items()},
            self.graph.constants if constants is None else constants,
            self.graph.nodes if nodes is None else nodes,
            self.graph.outputs if outputs is None else outputs,
            opset or self.graph.opset,
        )
        return Case(graph, {name: inputs[name] for name in graph.inputs}, self.origin, self.rules)

    def with_leaves(
        self, values: Mapping[str, Array], change: Callable[[Node], Node] = lambda node: node
    ) -> "Case":
        """Give some inputs and constants new values, and apply `change` to each node."""
        return self.edited(
            inputs={name: values.get(name, old) for name, old in self.inputs.items()},
            constants={name: values.get(name, old) for name, old in self.graph.constants.items()},
            nodes=[change(node) for node in self.graph.nodes],
        )

    def with_node(self, new: Node) -> "Case":
        """Replace the node that has the same id."""
        return self.edited(nodes=[new if node.id == new.id else node for node in self.graph.nodes])

    def part(
        self, nodes: Sequence[Node], outputs: Iterable[str], values: Mapping[str, Array]
    ) -> "Case":
        """Return a case of only `nodes`. What they read from others is fed from `values`."""
        made = {name for node in nodes for name in node.outputs}
        inputs = {
            name: self.inputs[name] if name in self.inputs else values[name]
            for node in nodes
            for name in node.operands
            if name not in made and name not in self.graph.constants
        }
        return self.edited(nodes=nodes, outputs=outputs, inputs=inputs)

    @cached_property
    def program_digest(self) -> str:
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
        digest = hashlib.blake2b(self.program_digest.encode(), digest_size=12)
        for value in self.inputs.values():
            digest.update(value.tobytes())
        return digest.hexdigest()
