"""Say nodes of older opsets in today's terms.

Where an attribute merely became an input there is nothing to do: both are attributes here.
"""

import math
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Protocol

import numpy as np

from graphs.errors import require
from graphs.graph import OMITTED, Node
from graphs.tensors import Array, TensorType, positive_axis


class Values(Protocol):
    """The values read so far, and the means to make more."""

    @property
    def types(self) -> Mapping[str, TensorType]: ...

    @property
    def needed(self) -> Collection[str]: ...

    def fresh(self, stem: str) -> str: ...

    def constant(self, name: str, value: Array) -> str: ...

    def static(self, name: str) -> Array: ...


def upgrade(node: Node, opset: int, values: Values) -> list[Node]:
    """Raises `InvalidNode` where the old meaning has no counterpart."""
    match node.op:
        case "Softmax" | "LogSoftmax" | "Hardmax" if opset < 13:
            return _over_trailing_axes(node, values)
        case "Clip" if opset < 11:
            return [_clip_with_operands(node, values)]
        case "Resize" | "Upsample" if opset < 11:
            is_nearest = node.op == "Resize" and node.attrs.get("mode", "nearest") == "nearest"
            is_open = is_nearest and np.any(values.static(node.inputs[1]) < 1)
            require(not is_open, "it does not say which neighbour a smaller image keeps")
            return [_asymmetric_resize(node)]
        case "Split" if opset < 18 and len(node.operands) == 1 and "split" not in node.attrs:
            return [replace(node, attrs={**node.attrs, "num_outputs": len(node.outputs)})]
        case "TopK" if opset < 10:
            return [replace(node, attrs={**node.attrs, "k": (node.attrs["k"],)})]
        case "Dropout" if opset < 12:
            require(
                not any(mask in values.needed for mask in node.outputs[1:]), "an unspecified mask"
            )
            return [replace(node, outputs=node.outputs[:1])]
        case "Scatter":
            return [replace(node, op="ScatterElements")]
        case "GroupNormalization":
            require(opset >= 21, "its scale used to apply to groups, not channels")
    return [node]


def _over_trailing_axes(node: Node, values: Values) -> list[Node]:
    shape = values.types[node.inputs[0]].shape
    axis = positive_axis(node.attrs.get("axis", 1), len(shape))
    if axis == len(shape) - 1:
        return [replace(node, attrs={"axis": node.attrs.get("axis", -1)})]
    require(math.prod(shape) > 0, "an empty tensor")
    flat, result = values.fresh(f"{node.id}_flat"), values.fresh(f"{node.id}_rows")
    return [
        Node("Flatten", node.inputs, (flat,), {"axis": axis}),
        Node(node.op, (flat,), (result,), {"axis": -1}),
        Node("Reshape", (result,), node.outputs, {"shape": shape}),
    ]


def _clip_with_operands(node: Node, values: Values) -> Node:
    dtype = values.types[node.inputs[0]].dtype
    limits = [
        values.constant(values.fresh(f"{node.id}_{key}"), np.array(node.attrs[key], dtype))
        if key in node.attrs
        else OMITTED
        for key in ("min", "max")
    ]
    return Node("Clip", (*node.inputs, *limits), node.outputs)


def _asymmetric_resize(node: Node) -> Node:
    attrs = {**node.attrs, "coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
    return Node("Resize", (node.inputs[0], OMITTED, *node.inputs[1:]), node.outputs, attrs)
