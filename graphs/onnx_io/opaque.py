"""Inspect opaque nodes, which have no bounds rule and are kept as they were read."""

from collections.abc import Iterable, Iterator

import onnx

from tensorhunt.graphs.case import Case
from tensorhunt.graphs.graph import Graph
from tensorhunt.graphs.node import Node, Opaque
from tensorhunt.graphs.onnx_io.folding import FOLDED_OPS
from tensorhunt.graphs.operators.schemas import dtype_name, schema
from tensorhunt.graphs.tensors import DTYPES, UNKNOWN, TensorType

STANDARD_DOMAINS = ("", "ai.onnx")
RANDOM_OPS = frozenset(
    {"Bernoulli", "Dropout", "Multinomial", "RandomNormal", "RandomNormalLike"}
    | {"RandomUniform", "RandomUniformLike"}
)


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


def all_nodes(protos: Iterable[onnx.NodeProto]) -> Iterator[onnx.NodeProto]:
    """Yield each node, followed by the nodes in its subgraphs."""
    for proto in protos:
        yield proto
        for body in subgraphs(proto):
            yield from all_nodes(body.node)


def has_subgraphs(node: Node) -> bool:
    return bool(node.opaque and any(subgraphs(onnx.NodeProto.FromString(node.opaque.proto))))


def keeps_opaque_nodes(graph: Graph) -> bool:
    """Return whether every opaque node means in the graph's opset what it did in its model's."""

    def version(op: str, opset: int) -> int | None:
        return found.since_version if (found := schema(op, opset)) else None

    return all(
        version(node.op, max(graph.opset, node.opaque.opset)) == version(node.op, node.opaque.opset)
        for node in graph.nodes
        if node.opaque
    )


def below_opaque_nodes(graph: Graph) -> set[str]:
    """Return the values that an opaque node makes, or that depend on one."""
    return graph.below({node.id for node in graph.opaque_nodes})


def below_random_nodes(graph: Graph) -> set[str]:
    """Return the values that depend on a random operator, which may be inside a subgraph."""

    def is_random(opaque: Opaque) -> bool:
        protos = all_nodes([onnx.NodeProto.FromString(opaque.proto)])
        return any(proto.op_type in RANDOM_OPS for proto in protos)

    return graph.below({node.id for node in graph.nodes if node.opaque and is_random(node.opaque)})


def unused_operators(case: Case) -> list[str]:
    """Return the operators in a user's file that no output needs. A compiler may still run them."""
    protos = onnx.load_model_from_string(case.source).graph.node if case.source else ()
    unused = (proto.op_type for proto in protos if case.graph.types.keys().isdisjoint(proto.output))
    return [op for op in unused if op not in FOLDED_OPS]


def names_read(body: onnx.GraphProto) -> Iterator[str]:
    """Yield the values that a graph returns or that its nodes read, in subgraphs too."""
    yield from (output.name for output in body.output)
    for proto in body.node:
        yield from proto.input
        for inner in subgraphs(proto):
            yield from names_read(inner)
