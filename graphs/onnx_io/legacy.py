"""Rewrite nodes of older opsets into nodes with the meaning of the current ones.

An attribute that merely became an input needs no rewrite: nodes hold both as attributes.
"""

import math
from dataclasses import replace
from typing import Protocol

import numpy as np

from tensorhunt.graphs.errors import require
from tensorhunt.graphs.node import OMITTED, Node
from tensorhunt.graphs.tensors import Array, TensorType, positive_axis


class ModelValues(Protocol):
    """The part of the ONNX reader through which `upgrade` looks up and adds values."""

    types: dict[str, TensorType]
    needed: set[str]  # the values that a node reads or that the model returns

    def fresh_name(self, stem: str) -> str: ...

    def constant(self, name: str, value: Array) -> str: ...

    def static_value(self, name: str) -> Array: ...


def upgrade(node: Node, opset: int, values: ModelValues) -> list[Node]:
    """Return current nodes that mean what `node` did in `opset`, or raise `InvalidNode`."""
    match node.op:
        case "Softmax" | "LogSoftmax" | "Hardmax" if opset < 13:
            return _over_trailing_axes(node, values)
        case "Clip" if opset < 11:
            return [_clip_with_operands(node, values)]
        case "Resize" | "Upsample" if opset < 11:
            is_nearest = node.op == "Resize" and node.attrs.get("mode", "nearest") == "nearest"
            is_ambiguous = is_nearest and np.any(values.static_value(node.inputs[1]) < 1)
            require(not is_ambiguous, "this opset does not say which neighbour downsampling keeps")
            return [_asymmetric_resize(node)]
        case "Split" if opset < 18 and len(node.operands) == 1 and "split" not in node.attrs:
            return [replace(node, attrs={**node.attrs, "num_outputs": len(node.outputs)})]
        case "TopK" if opset < 10:
            return [replace(node, attrs={**node.attrs, "k": (node.attrs["k"],)})]
        case "Dropout" if opset < 12:
            require(values.needed.isdisjoint(node.outputs[1:]), "this opset's mask is undefined")
            return [replace(node, outputs=node.outputs[:1])]
        case "Scatter":
            return [replace(node, op="ScatterElements")]
        case "GroupNormalization":
            require(opset >= 21, "before opset 21 its scale applies to groups, not channels")
    return [node]


def _over_trailing_axes(node: Node, values: ModelValues) -> list[Node]:
    """Rewrite an old Softmax, LogSoftmax or Hardmax, which spans all axes from `axis` on."""
    shape = values.types[node.inputs[0]].shape
    axis = positive_axis(node.attrs.get("axis", 1), len(shape))
    if axis == len(shape) - 1:
        return [replace(node, attrs={"axis": node.attrs.get("axis", -1)})]
    require(math.prod(shape) > 0, "no rule for an empty tensor")
    flat, result = values.fresh_name(f"{node.id}_flat"), values.fresh_name(f"{node.id}_rows")
    return [
        Node("Flatten", node.inputs, (flat,), {"axis": axis}),
        Node(node.op, (flat,), (result,), {"axis": -1}),
        Node("Reshape", (result,), node.outputs, {"shape": shape}),
    ]


def _clip_with_operands(node: Node, values: ModelValues) -> Node:
    dtype = values.types[node.inputs[0]].dtype
    limits = [
        values.constant(values.fresh_name(f"{node.id}_{key}"), np.array(node.attrs[key], dtype))
        if key in node.attrs
        else OMITTED
        for key in ("min", "max")
    ]
    return Node("Clip", (*node.inputs, *limits), node.outputs)


def _asymmetric_resize(node: Node) -> Node:
    attrs = {**node.attrs, "coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
    return Node("Resize", (node.inputs[0], OMITTED, *node.inputs[1:]), node.outputs, attrs)
