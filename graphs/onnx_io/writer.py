"""Write a graph as an ONNX model."""

from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from graphs.case import Case
from graphs.graph import OMITTED, Graph, Node
from graphs.operators import OPERATORS
from graphs.operators.schemas import DTYPE_ATTRIBUTES, dtype_code
from graphs.opsets import is_attribute
from graphs.tensors import UNKNOWN, TensorType


def model_bytes(case: Case, *, dynamic: bool = False) -> bytes:
    """What a compiler that reads ONNX is given. Normalizing a user's model could hide the bug."""
    if case.source:
        return case.source
    model = to_model(case.graph)
    if dynamic:
        _name_dimensions(model.graph)
    return bytes(model.SerializeToString())


def _name_dimensions(body: onnx.GraphProto) -> None:
    """Inputs' dimensions of one size share a name; the outputs' are left to be inferred."""
    for dim in (dim for value in body.input for dim in value.type.tensor_type.shape.dim):
        if dim.dim_value > 1:
            dim.dim_param = f"n{dim.dim_value}"
    for dim in (dim for value in body.output for dim in value.type.tensor_type.shape.dim):
        dim.ClearField("dim_value")


def to_model(graph: Graph) -> onnx.ModelProto:
    model = onnx.ModelProto(producer_name="tensorhunt")
    body = model.graph
    body.name = "case"
    body.input.extend(value_info(name, graph.types[name]) for name in graph.inputs)
    body.output.extend(value_info(name, graph.types[name]) for name in graph.outputs)
    body.initializer.extend(numpy_helper.from_array(v, name) for name, v in graph.constants.items())
    fresh = (name for n in count() if (name := f"k{n}") not in graph.types)
    opsets = {"": graph.opset}
    for node in graph.nodes:
        if node.opaque is None:
            _write_node(node, graph, body, fresh)
            continue
        proto = body.node.add()
        proto.ParseFromString(node.opaque.proto)
        proto.input[:] = node.inputs[: len(proto.input)]  # the rest are read by its subgraphs
        results = iter(node.outputs)
        proto.output[:] = [name and next(results) for name in proto.output]
        opsets[proto.domain] = max(opsets.get(proto.domain, 0), node.opaque.opset)
        inner = (name for name in node.outputs if name not in graph.outputs)
        body.value_info.extend(value_info(name, graph.types[name]) for name in inner)
    model.opset_import.extend(helper.make_opsetid(*entry) for entry in opsets.items())
    model.ir_version = helper.find_min_ir_version_for(model.opset_import, ignore_unknown=True)
    return model


def value_info(name: str, type_: TensorType) -> onnx.ValueInfoProto:
    if type_ == UNKNOWN:
        return onnx.ValueInfoProto(name=name)
    return helper.make_tensor_value_info(name, dtype_code(type_.dtype), type_.shape)


def _write_node(node: Node, graph: Graph, body: onnx.GraphProto, fresh: Iterator[str]) -> None:
    operator = OPERATORS[node.op]
    attrs = dict(node.attrs)
    inputs = dict(enumerate(operator.positions(node.inputs, OMITTED)))
    for position, static in operator.static.items():
        if static.name not in attrs or is_attribute(node.op, static.name, graph.opset):
            continue
        value = attrs.pop(static.name)
        inputs[position] = node.wires.get(static.name) or next(fresh)
        if static.name not in node.wires:
            array = np.array(value, static.dtype or graph.types[node.inputs[0]].dtype)
            body.initializer.append(numpy_helper.from_array(array, inputs[position]))
    names = [inputs.get(position, OMITTED) for position in range(max(inputs) + 1)]
    while names[-1] == OMITTED:
        names.pop()
    proto = body.node.add(op_type=node.op, input=names, output=node.outputs)
    proto.attribute.extend(_attribute(key, value) for key, value in attrs.items())


def _attribute(key: str, value: Any) -> onnx.AttributeProto:
    if key in DTYPE_ATTRIBUTES:
        return helper.make_attribute(key, dtype_code(value))
    empty = onnx.AttributeProto.INTS if value == () else None
    return helper.make_attribute(key, value, attr_type=empty)
