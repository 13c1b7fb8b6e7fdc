"""A computation graph with static shapes, whose operators have ONNX's names and meaning."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from tensorhunt.graphs.errors import require
from tensorhunt.graphs.node import Node, feature
from tensorhunt.graphs.operators.schemas import BASE_OPSET
from tensorhunt.graphs.opsets import choose_opset
from tensorhunt.graphs.tensors import Array, TensorType


@dataclass(frozen=True, eq=False)
class Graph:
    """An immutable, well-typed dataflow graph without dead values. Make one with `assemble`."""

    inputs: tuple[str, ...]
    constants: Mapping[str, Array]
    nodes: tuple[Node, ...]  # in topological order
    outputs: tuple[str, ...]
    types: Mapping[str, TensorType]
    opset: int

    @staticmethod
    def assemble(
        inputs: Mapping[str, TensorType],
        constants: Mapping[str, Array],
        nodes: Sequence[Node],
        outputs: Iterable[str],
        opset: int = BASE_OPSET,
    ) -> "Graph":
        """Drop what the outputs do not need and infer the types. Raises `InvalidNode`.

        Another opset is taken if this one cannot express the graph.
        """
        outputs = tuple(outputs)
        live = set(outputs)
        kept = []
        for node in reversed(nodes):
            if not live.isdisjoint(node.outputs):
                kept.append(node)
                live.update(node.operands)
        kept.reverse()
        read = dict.fromkeys((*(name for node in kept for name in node.operands), *outputs))
        constants = {name: constants[name] for name in read if name in constants}
        types = {name: type_ for name, type_ in inputs.items() if name in live}
        fed = tuple(types)
        types |= {name: TensorType.of(value) for name, value in constants.items()}
        least = BASE_OPSET
        for node in kept:
            results, needed = node.infer(types)
            require(node.id not in types, "a value is defined twice")
            types.update(zip(node.outputs, results, strict=True))
            least = max(least, needed)
        opset = choose_opset(opset, least, kept, types)
        return Graph(fed, constants, tuple(kept), outputs, types, opset)

    @cached_property
    def usual_opset(self) -> int:
        """The opset that the graph is written in unless another one is asked for."""
        return max((node.infer(self.types)[1] for node in self.nodes), default=BASE_OPSET)

    @cached_property
    def features(self) -> frozenset[str]:
        return frozenset(feature(node, self.types) for node in self.nodes)

    @cached_property
    def producers(self) -> Mapping[str, Node]:
        return {name: node for node in self.nodes for name in node.outputs}

    @cached_property
    def consumers(self) -> Mapping[str, Sequence[Node]]:
        readers: dict[str, list[Node]] = {name: [] for name in self.types}
        for node in self.nodes:
            for name in dict.fromkeys(node.operands):
                readers[name].append(node)
        return readers

    @cached_property
    def depths(self) -> Mapping[str, int]:
        """The number of nodes on the longest path to each computed value."""
        found: dict[str, int] = {}
        for node in self.nodes:
            depth = 1 + max((found.get(name, 0) for name in node.operands), default=0)
            found |= dict.fromkeys(node.outputs, depth)
        return found

    @cached_property
    def foldable(self) -> frozenset[str]:
        """The values that a compiler can compute ahead, from constants and static shapes."""
        found = set(self.constants)
        for node in self.nodes:
            reads_only_constants = not node.opaque and found.issuperset(node.operands)
            if reads_only_constants or node.op in ("Shape", "Size"):
                found.update(node.outputs)
        return frozenset(found)

    @property
    def opaque_nodes(self) -> list[Node]:
        return [node for node in self.nodes if node.opaque]

    def above(self, names: Iterable[str]) -> set[str]:
        """Return some values, and all values from which they are computed."""
        found = set(names)
        for node in reversed(self.nodes):
            if not found.isdisjoint(node.outputs):
                found.update(node.operands)
        return found

    def below(self, ids: Collection[str]) -> set[str]:
        """Return the results of some nodes, and all values that are computed from them."""
        found: set[str] = set()
        for node in self.nodes:
            if node.id in ids or not found.isdisjoint(node.operands):
                found.update(node.outputs)
        return found

    def __str__(self) -> str:
        lines = [f"{name}: {self.types[name]} = input" for name in self.inputs]
        for name, value in self.constants.items():
            shown = value.tolist() if value.size <= 8 else "constant"
            lines.append(f"{name}: {self.types[name]} = {shown}")
        for node in self.nodes:
            results = ", ".join(f"{name}: {self.types[name]}" for name in node.outputs)
            arguments = [name or "None" for name in node.inputs]
            arguments += [f"{k}={node.wires.get(k, repr(v))}" for k, v in node.attrs.items()]
            lines.append(f"{results} = {node.op}({', '.join(arguments)})")
        opset = f"  # opset {self.opset}" if self.opset != BASE_OPSET else ""
        return "\n".join([*lines, f"return {', '.join(self.outputs)}{opset}"])
