"""Graphs mean what ONNX's opsets from 18 on say. Many can be written in an older one too."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from graphs.operators import OPERATORS
from graphs.operators.schemas import schema, takes
from graphs.tensors import TensorType

if TYPE_CHECKING:
    from graphs.graph import Node

OLDEST_WRITTEN = 11  # before it there are no negative axes


def is_attribute(op: str, name: str, opset: int) -> bool:
    """Whether a static operand, such as `axes`, still was an attribute then."""
    found = schema(op, opset)
    return bool(found and name in found.attributes)


def can_say(opset: int, node: "Node", types: Mapping[str, TensorType]) -> bool:
    """Whether this older opset has the node, with the same meaning."""
    if node.opaque:
        return True  # it is written as it was read
    found, operator = schema(node.op, opset), OPERATORS[node.op]
    if found is None or opset < OLDEST_WRITTEN or _meant_otherwise(opset, node, types):
        return False
    positions = {static.name: position for position, static in operator.static.items()}
    for name in node.attrs:
        as_attribute = name in found.attributes and name not in node.wires
        if not as_attribute and positions.get(name, len(found.inputs)) >= len(found.inputs):
            return False
    dtypes = operator.positions([types[name].dtype if name else None for name in node.inputs], None)
    return takes(found, tuple(dtypes), tuple(types[name].dtype for name in node.outputs))


def _meant_otherwise(opset: int, node: "Node", types: Mapping[str, TensorType]) -> bool:
    match node.op:
        case "Softmax" | "LogSoftmax" | "Hardmax":
            return opset < 13 and node.attrs.get("axis") not in (-1, types[node.id].rank - 1)
        case "Resize" | "Dropout":
            return opset < 13
        case "ScatterElements" | "ScatterND":
            return node.attrs.get("reduction") in ("max", "min")
        case "Split":
            return "split" not in node.attrs
    return False
