"""Write a graph as an ONNX model."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import count
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from tensorhunt.graphs.case import Case
from tensorhunt.graphs.graph import Graph
from tensorhunt.graphs.node import OMITTED, Node
from tensorhunt.graphs.operators import OPERATORS
from tensorhunt.graphs.operators.schemas import DTYPE_ATTRIBUTES, dtype_code
from tensorhunt.graphs.opsets import is_attribute
from tensorhunt.graphs.tensors import DTYPES, UNKNOWN, Array, TensorType, dtype_of


def model_bytes(case: Case, *, dynamic: bool = False) -> bytes:
    """Serialize the case as ONNX. A user's model stays as it is: normalizing could hide a bug."""
    if case.source:
        return case.source
    model = to_model(case.graph)
    if dynamic:
        _name_dimensions(model.graph, _sources_of_attributes(case.graph))
    return bytes(model.SerializeToString())


def _sources_of_attributes(graph: Graph) -> set[str]:
    """Name the values from whose elements a node gets its shape, its axes or the like.

    Their length stands for a rank. If that is unknown, ONNX's checker may refuse the model.
    """
    sources: set[str] = set()
    for node in reversed(graph.nodes):
        sources.update(node.wires.values())
        if node.op not in ("Shape", "Size") and not sources.isdisjoint(node.outputs):
            sources.update(node.inputs)
    return sources


def _name_dimensions(body: onnx.GraphProto, fixed: set[str]) -> None:
    """Make shapes dynamic: input dimensions of one size share a name; outputs' are inferred."""
    inputs = (value for value in body.input if value.name not in fixed)
    for dim in (dim for value in inputs for dim in value.type.tensor_type.shape.dim):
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
    for name, value in graph.constants.items():
        _write_constant(name, value, body)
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
        proto.output[:] = [next(results) if name else OMITTED for name in proto.output]
        opsets[proto.domain] = max(opsets.get(proto.domain, 0), node.opaque.opset)
        inner = (name for name in node.outputs if name not in graph.outputs)
        body.value_info.extend(value_info(name, graph.types[name]) for name in inner)
    model.opset_import.extend(helper.make_opsetid(*entry) for entry in opsets.items())
    model.ir_version = helper.find_min_ir_version_for(model.opset_import, ignore_unknown=True)
    return model


def value_info(name: str, type_: TensorType) -> onnx.ValueInfoProto:
    if type_ == UNKNOWN:
        return onnx.ValueInfoProto(name=name)
    return onnx.ValueInfoProto(name=name, type=_type_proto(type_))


@lru_cache(4096)
def _type_proto(type_: TensorType) -> onnx.TypeProto:
    return helper.make_tensor_type_proto(dtype_code(type_.dtype), type_.shape)


def _write_constant(name: str, value: Array, body: onnx.GraphProto) -> None:
    if dtype_of(value) not in DTYPES:  # strings and packed types are not stored as NumPy has them
        body.initializer.append(numpy_helper.from_array(value, name))
        return
    code = dtype_code(dtype_of(value))
    body.initializer.add(name=name, dims=value.shape, data_type=code, raw_data=value.tobytes())


def _write_node(node: Node, graph: Graph, body: onnx.GraphProto, fresh: Iterator[str]) -> None:
    operator = OPERATORS[node.op]
    if not operator.static and not node.attrs and node.inputs[-1] != OMITTED:
        body.node.add(op_type=node.op, input=node.inputs, output=node.outputs)
        return
    attrs = dict(node.attrs)
    inputs = dict(enumerate(operator.positions(node.inputs, OMITTED)))
    for position, static in operator.static.items():
        if static.name not in attrs or is_attribute(node.op, static.name, graph.opset):
            continue
        value = attrs.pop(static.name)
        inputs[position] = node.wires.get(static.name) or next(fresh)
        if static.name not in node.wires:
            dtype = static.dtype or graph.types[node.inputs[0]].dtype
            if node.op == "Slice" and node.wires:  # all its indices must have one type
                dtype = graph.types[next(iter(node.wires.values()))].dtype
                value = np.clip(value, np.iinfo(dtype).min, np.iinfo(dtype).max)
            _write_constant(inputs[position], np.array(value, dtype), body)
    names = [inputs.get(position, OMITTED) for position in range(max(inputs) + 1)]
    while names[-1] == OMITTED:
        names.pop()
    proto = body.node.add(op_type=node.op, input=names, output=node.outputs)
    proto.attribute.extend(_attribute(key, value) for key, value in attrs.items())


def _attribute(key: str, value: Any) -> onnx.AttributeProto:
    if key in DTYPE_ATTRIBUTES:
        return helper.make_attribute(key, dtype_code(value))
    if type(value) is int:  # `make_attribute` takes ten times as long for these common kinds
        return onnx.AttributeProto(name=key, i=value, type=onnx.AttributeProto.INT)
    if type(value) is tuple and all(type(number) is int for number in value):
        return onnx.AttributeProto(name=key, ints=value, type=onnx.AttributeProto.INTS)
    return helper.make_attribute(key, value)
