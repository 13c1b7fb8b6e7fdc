"""Keep a node that we have no rule for, and find out what we can of its types."""

from collections.abc import Callable, Iterator, Mapping

import onnx
from onnx import numpy_helper

from graphs.bounds import Bounds
from graphs.case import Case
from graphs.graph import OMITTED, Graph, Node, Opaque
from graphs.onnx_io.folding import FOLDED
from graphs.onnx_io.writer import value_info
from graphs.operators.schemas import dtype_name, schema
from graphs.tensors import DTYPES, INTEGERS, UNKNOWN, TensorType

_SHAPE_LIKE = 64  # integer operands up to this size may decide a shape


def opaque_node(
    proto: onnx.NodeProto,
    opsets: Mapping[str, int],
    types: Mapping[str, TensorType],
    declared: Mapping[str, TensorType],
    bounds: Callable[[str], Bounds],
) -> Node:
    opset = opsets.get(proto.domain, opsets.get("", 1))
    inferred = _infer(proto, opset, types, bounds) if proto.domain in ("", "ai.onnx") else {}
    outputs = tuple(name for name in proto.output if name != OMITTED)
    results = tuple(inferred.get(name) or declared.get(name, UNKNOWN) for name in outputs)
    captured = dict.fromkeys(name for name in _read_inside(proto) if name in types)
    opaque = Opaque(proto.SerializeToString(), results, opset)
    return Node(proto.op_type, (*proto.input, *captured), outputs, opaque=opaque)


def declared_type(proto: onnx.TypeProto) -> TensorType:
    tensor = proto.tensor_type
    sizes = [dim.dim_value if dim.HasField("dim_value") else -1 for dim in tensor.shape.dim]
    if not tensor.HasField("shape") or not tensor.elem_type or min(sizes, default=0) < 0:
        return UNKNOWN
    dtype = dtype_name(tensor.elem_type)
    return TensorType(dtype, tuple(sizes)) if dtype in DTYPES else UNKNOWN


def subgraphs(proto: onnx.NodeProto) -> Iterator[onnx.GraphProto]:
    for attribute in proto.attribute:
        if attribute.HasField("g"):
            yield attribute.g
        yield from attribute.graphs


def has_subgraphs(node: Node) -> bool:
    return bool(node.opaque and any(subgraphs(onnx.NodeProto.FromString(node.opaque.proto))))


def operators_in(proto: onnx.NodeProto) -> Iterator[str]:
    yield proto.op_type
    for body in subgraphs(proto):
        for inner in body.node:
            yield from operators_in(inner)


def keeps_opaque_nodes(graph: Graph) -> bool:
    """Whether they mean in the graph's opset what they did in their model's."""

    def edition(op: str, opset: int) -> int | None:
        return found.since_version if (found := schema(op, opset)) else None

    return all(
        edition(node.op, max(graph.opset, node.opaque.opset)) == edition(node.op, node.opaque.opset)
        for node in graph.nodes
        if node.opaque
    )


def below_opaque_nodes(graph: Graph) -> set[str]:
    below: set[str] = set()
    for node in graph.nodes:
        if node.opaque or not below.isdisjoint(node.operands):
            below.update(node.outputs)
    return below


def unused_operators(case: Case) -> list[str]:
    """Those in a user's file that no output needs. A compiler may run them, and we have not."""
    protos = onnx.load_model_from_string(case.source).graph.node if case.source else ()
    unused = (proto.op_type for proto in protos if case.graph.types.keys().isdisjoint(proto.output))
    return [op for op in unused if op not in FOLDED]


def read_by(body: onnx.GraphProto) -> Iterator[str]:
    for proto in body.node:
        yield from proto.input
        yield from _read_inside(proto)


def _read_inside(proto: onnx.NodeProto) -> Iterator[str]:
    for body in subgraphs(proto):
        yield from (output.name for output in body.output)
        yield from read_by(body)


def _infer(
    proto: onnx.NodeProto,
    opset: int,
    types: Mapping[str, TensorType],
    bounds: Callable[[str], Bounds],
) -> dict[str, TensorType]:
    found = schema(proto.op_type, opset)
    operands = {name: types[name] for name in proto.input if name != OMITTED}
    if found is None or UNKNOWN in operands.values() or any(subgraphs(proto)):
        return {}
    small = [n for n, t in operands.items() if t.dtype in INTEGERS and t.size <= _SHAPE_LIKE]
    values = {name: bounds(name).certain() for name in small}
    try:
        results = onnx.shape_inference.infer_node_outputs(
            found,
            proto,
            {name: value_info(name, type_).type for name, type_ in operands.items()},
            {n: numpy_helper.from_array(v, n) for n, v in values.items() if v is not None},
        )
    except (onnx.shape_inference.InferenceError, onnx.checker.ValidationError):
        return {}
    inferred = {name: declared_type(result) for name, result in results.items()}
    return {name: type_ for name, type_ in inferred.items() if type_ != UNKNOWN}
