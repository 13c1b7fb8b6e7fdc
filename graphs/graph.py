"""A small immutable DAG with static shapes, and ONNX's operator names and meaning."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from graphs.errors import require
from graphs.operators import OPERATORS
from graphs.operators.schemas import BASE_OPSET
from graphs.opsets import choose_opset
from graphs.tensors import Array, TensorType

OMITTED = ""  # an optional operand that is left out, as in ONNX


@dataclass(frozen=True)
class Opaque:
    """What we keep of a node that we have no rule for."""

    proto: bytes
    types: tuple[TensorType, ...]
    opset: int  # of the node's own domain


@dataclass(frozen=True)
class Node:
    op: str
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    attrs: Mapping[str, Any] = field(default_factory=dict)
    # Static attributes, such as a shape, that the graph computes: attribute to value name.
    wires: Mapping[str, str] = field(default_factory=dict)
    opaque: Opaque | None = None

    @property
    def id(self) -> str:
        """Stable under reduction and through ONNX, because values keep their names."""
        return self.outputs[0]

    @property
    def operands(self) -> tuple[str, ...]:
        return (*filter(None, self.inputs), *self.wires.values())

    def reading(self, renamed: Mapping[str, str]) -> "Node":
        inputs = tuple(renamed.get(name, name) for name in self.inputs)
        wires = {attr: renamed.get(name, name) for attr, name in self.wires.items()}
        return replace(self, inputs=inputs, wires=wires)

    def infer(self, types: Mapping[str, TensorType]) -> tuple[tuple[TensorType, ...], int]:
        """The types of the results, and the lowest opset that can say this node."""
        if self.opaque:
            return self.opaque.types, BASE_OPSET
        for static in OPERATORS[self.op].static.values() if self.wires else ():
            if static.name in self.wires:
                static.check(types[self.wires[static.name]], narrow=self.op in ("Slice", "CumSum"))
        operands = [types[name] if name != OMITTED else None for name in self.inputs]
        return OPERATORS[self.op].infer(operands, self.attrs, len(self.outputs))


@dataclass(frozen=True, eq=False)
class Graph:
    """Well typed, in topological order, and without dead values. Make one with `assemble`."""

    inputs: tuple[str, ...]
    constants: Mapping[str, Array]
    nodes: tuple[Node, ...]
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

        Another opset is taken if this one cannot say the graph.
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
        return max((node.infer(self.types)[1] for node in self.nodes), default=BASE_OPSET)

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
        opset = f"  # opset {self.opset}" * (self.opset != BASE_OPSET)
        return "\n".join([*lines, f"return {', '.join(self.outputs)}{opset}"])
