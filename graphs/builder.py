"""Build a graph case in code, one value at a time."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from tensorhunt.graphs.case import Case
from tensorhunt.graphs.graph import Graph
from tensorhunt.graphs.node import Node
from tensorhunt.graphs.operators.attributes import conformed
from tensorhunt.graphs.operators.schemas import BASE_OPSET
from tensorhunt.graphs.tensors import Array, TensorType


class Builder:
    """A case under construction. Each input, constant or node added returns its value's name."""

    def __init__(self) -> None:
        self.inputs: dict[str, Array] = {}
        self.constants: dict[str, Array] = {}
        self.nodes: list[Node] = []
        self.types: dict[str, TensorType] = {}

    def input(self, value: Array) -> str:
        return self._add_leaf(self.inputs, "x", value)

    def constant(self, value: Array) -> str:
        return self._add_leaf(self.constants, "c", value)

    def add(self, op: str, *inputs: str, **attrs: Any) -> str:
        """Append a node and return its first result. Raise `InvalidNode` if it is ill-typed."""
        attrs = conformed(op, attrs)
        parts = len(attrs.get("split", ())) or attrs.get("num_outputs", 1)
        return self.append(self.draft(op, inputs, attrs, 2 if op == "TopK" else parts)).id

    def draft(
        self, op: str, inputs: Iterable[str], attrs: dict[str, Any], results: int = 1
    ) -> Node:
        """Make a node with fresh result names, without adding it to the graph."""
        name = f"t{len(self.nodes)}"
        outputs = (name, *(f"{name}_{index}" for index in range(1, results)))
        return Node(op, tuple(inputs), outputs, attrs)

    def append(self, node: Node, results: Sequence[TensorType] = ()) -> Node:
        """Add a drafted node. The types of its results are inferred unless they are given."""
        results = results or node.infer(self.types)[0]
        self.types.update(zip(node.outputs, results, strict=True))
        self.nodes.append(node)
        return node

    def unused(self) -> list[str]:
        """Return the results that no node reads."""
        read = {name for node in self.nodes for name in node.operands}
        return [name for node in self.nodes for name in node.outputs if name not in read]

    def case(
        self, outputs: Iterable[str] | None = None, origin: str = "user", opset: int = BASE_OPSET
    ) -> Case:
        """Finish the case. By default its outputs are the results that no node reads."""
        fed = {name: self.types[name] for name in self.inputs}
        outputs = self.unused() if outputs is None else outputs
        graph = Graph.assemble(fed, self.constants, self.nodes, outputs, opset)
        return Case(graph, {name: self.inputs[name] for name in graph.inputs}, origin)

    def _add_leaf(self, leaves: dict[str, Array], prefix: str, value: Array) -> str:
        name = f"{prefix}{len(leaves)}"
        array = np.asarray(value)
        leaves[name] = array if array.dtype.isnative else array.astype(array.dtype.name)
        self.types[name] = TensorType.of(leaves[name])
        return name


def simplest_case() -> Case:
    """Return a graph of one Relu, which any compiler that works at all can run."""
    builder = Builder()
    builder.add("Relu", builder.input(np.array([-1, 2, 3], "float32")))
    return builder.case()
