"""A node of a graph: one application of an ONNX operator."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from tensorhunt.graphs.errors import require
from tensorhunt.graphs.operators import OPERATORS
from tensorhunt.graphs.operators.schemas import BASE_OPSET
from tensorhunt.graphs.tensors import TensorType

OMITTED = ""  # an optional operand that is left out, as in ONNX

# Compilers implement mirror images with the same code, so these share their faults.
_MIRRORED = {"ArgMin": "ArgMax", "Min": "Max", "ReduceMin": "ReduceMax"}
_MIRRORED |= {"Less": "Greater", "LessOrEqual": "GreaterOrEqual"}


@dataclass(frozen=True)
class Opaque:
    """The serialized form and result types of a node whose operator has no bounds rule."""

    proto: bytes
    types: tuple[TensorType, ...]
    opset: int  # the version of the node's own domain


@dataclass(frozen=True)
class Node:
    """An operator with its attributes, and the names of the values that it reads and makes."""

    op: str
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    attrs: Mapping[str, Any] = field(default_factory=dict)
    # The attributes that the graph computes, such as a shape, each with the name of its value.
    wires: Mapping[str, str] = field(default_factory=dict)
    opaque: Opaque | None = None

    @property
    def id(self) -> str:
        """The name of the first result, which survives reduction and a round trip through ONNX."""
        return self.outputs[0]

    @property
    def operands(self) -> tuple[str, ...]:
        return (*filter(None, self.inputs), *self.wires.values())

    @property
    def label(self) -> str:
        """The operator and its mode, as signatures name the node."""
        op = _MIRRORED.get(self.op, self.op)
        if self.opaque or "mode" not in OPERATORS[self.op].defaults:
            return op
        return f"{op}[{OPERATORS[self.op].complete(self.attrs)['mode']}]"

    def reading(self, renamed: Mapping[str, str]) -> "Node":
        """Return the node with its operands renamed."""
        return replace(self.renamed(renamed), outputs=self.outputs)

    def renamed(self, names: Mapping[str, str]) -> "Node":
        """Return the node with its operands and its results renamed."""
        inputs = tuple(map(names.get, self.inputs, self.inputs))
        outputs = tuple(map(names.get, self.outputs, self.outputs))
        wires = {attr: names.get(name, name) for attr, name in self.wires.items()}
        return Node(self.op, inputs, outputs, self.attrs, wires, self.opaque)

    def infer(self, types: Mapping[str, TensorType]) -> tuple[tuple[TensorType, ...], int]:
        """Return the types of the results, and the lowest opset that can express this node."""
        if self.opaque:
            return self.opaque.types, BASE_OPSET
        for static in OPERATORS[self.op].static.values() if self.wires else ():
            if static.name in self.wires:
                static.check(types[self.wires[static.name]], narrow=self.op in ("Slice", "CumSum"))
        if self.op == "Slice":
            index_types = {types[name].dtype for name in self.wires.values()}
            require(len(index_types) < 2, "its indices need one type")
        operands = [types[name] if name != OMITTED else None for name in self.inputs]
        return OPERATORS[self.op].infer(operands, self.attrs, len(self.outputs))


def feature(node: Node, types: Mapping[str, TensorType]) -> str:
    """Name what a compiler must support to run a node: its operator, dtypes and modes."""
    words = [*{types[name].dtype: None for name in node.inputs if name != OMITTED}]
    if node.attrs:
        modes = sorted(item for item in node.attrs.items() if isinstance(item[1], str))
        words += [mode for key, mode in modes if key != "equation"]
        words += [f"computed {name}" for name in node.wires]
    return f"{node.op}({', '.join(words)})"


def at_opset(feature: str, opset: int) -> str:
    """Name a feature that a compiler lacks in one opset only."""
    return f"{feature} at opset {opset}"
