"""Choose the opset that a graph is written in. Nodes have the semantics of opset 18 and later."""

from collections.abc import Mapping, Sequence

from tensorhunt.graphs.errors import InvalidNode
from tensorhunt.graphs.node import Node
from tensorhunt.graphs.operators import OPERATORS
from tensorhunt.graphs.operators.schemas import BASE_OPSET, NEWEST_OPSET, schema, takes
from tensorhunt.graphs.tensors import TensorType

OLDEST_WRITTEN = 11  # earlier opsets have no negative axes


def is_attribute(op: str, name: str, opset: int) -> bool:
    """Whether a static operand, such as `axes`, is still an attribute in this opset."""
    found = schema(op, opset)
    return bool(found and name in found.attributes)


def choose_opset(
    wanted: int, least: int, nodes: Sequence[Node], types: Mapping[str, TensorType]
) -> int:
    """Return the wanted opset if it can express the nodes, else the first from `least` that can.

    A later opset does not always take what an earlier one did. Raises `InvalidNode` if none fits.
    """
    if wanted == least == BASE_OPSET:
        return wanted
    possible = [wanted] if wanted >= least or least == BASE_OPSET else []
    for opset in (*possible, *range(least, NEWEST_OPSET + 1)):
        if all(_can_express(opset, node, types) for node in nodes):
            return opset
    raise InvalidNode("no opset has all of these nodes")


def _can_express(opset: int, node: Node, types: Mapping[str, TensorType]) -> bool:
    if node.opaque:
        return True  # it is written as it was read
    found, operator = schema(node.op, opset), OPERATORS[node.op]
    if found is None or opset < OLDEST_WRITTEN or _has_other_meaning(opset, node, types):
        return False
    positions = {static.name: position for position, static in operator.static.items()}
    for name in node.attrs:
        as_attribute = name in found.attributes and name not in node.wires
        if not as_attribute and positions.get(name, len(found.inputs)) >= len(found.inputs):
            return False
    dtypes = operator.positions([types[name].dtype if name else None for name in node.inputs], None)
    return takes(found, tuple(dtypes), tuple(types[name].dtype for name in node.outputs))


def _has_other_meaning(opset: int, node: Node, types: Mapping[str, TensorType]) -> bool:
    match node.op:
        case "Softmax" | "LogSoftmax" | "Hardmax":
            return opset < 13 and node.attrs.get("axis") not in (-1, types[node.id].rank - 1)
        case "Resize" | "Dropout":
            return opset < 13
        case "ScatterElements" | "ScatterND":
            return opset < 18 and node.attrs.get("reduction") in ("max", "min")
        case "Split":
            return opset < 18 and "split" not in node.attrs
    return False
