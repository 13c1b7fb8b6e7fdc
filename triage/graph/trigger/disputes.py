"""Find the results that ONNX's specification leaves open to dispute."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from tensorhunt.graphs.case import Case
from tensorhunt.graphs.errors import InvalidNode, MayTrap
from tensorhunt.graphs.graph import Graph
from tensorhunt.graphs.node import Node
from tensorhunt.graphs.running import bounds_of, run
from tensorhunt.graphs.tensors import UNSIGNED, Array, limits
from tensorhunt.triage.oracle.comparison import outside

Operands = Callable[[], Mapping[str, Array]]  # computes the values that a node reads
Open = Array | bool  # which elements of a node's result are open

_WRAPPING = (
    *("Add", "CumSum", "Einsum", "Gemm", "MatMul", "Mul", "ReduceL1", "ReduceProd", "ReduceSum"),
    *("ReduceSumSquare", "Sub", "Sum"),
)
_QUANTIZING = ("QuantizeLinear", "DequantizeLinear")


@dataclass(frozen=True)
class Dispute:
    """A node of whose result some elements have no one right value."""

    node: Node
    reason: str
    elements: Open
    may_be_refused: bool  # whether a compiler may also hold that the node is invalid


def _is_unsigned_arithmetic(node: Node, graph: Graph) -> bool:
    return node.op in _WRAPPING and graph.types[node.id].dtype in UNSIGNED


def _wraps_around(node: Node, graph: Graph, operands: Operands) -> Open:
    if not _is_unsigned_arithmetic(node, graph):
        return False
    wide = {name: operands()[name].astype(np.float64) for name in node.inputs if name}
    exact = bounds_of(node, wide)[node.id].middle
    return (exact < -0.5) | (exact > limits(graph.types[node.id].dtype)[1] + 0.5)


def _has_negative_scale(node: Node, graph: Graph, operands: Operands) -> Open:
    return node.op in _QUANTIZING and bool(np.any(operands()[node.inputs[1]] < 0))


def _quantizes_again(node: Node, graph: Graph, operands: Operands) -> Open:
    chain = [node]
    while len(chain) < 4 and chain[0].inputs and (above := graph.producers.get(chain[0].inputs[0])):
        chain.insert(0, above)
    return [link.op for link in chain] == [*_QUANTIZING] * 2


def _has_negative_padding(node: Node, graph: Graph, operands: Operands) -> Open:
    if not str(node.attrs.get("auto_pad")).startswith("SAME") or node.op == "ConvTranspose":
        return False
    sizes, ones = graph.types[node.inputs[0]].shape[2:], (1,) * graph.types[node.id].rank
    weight = node.inputs[3 if node.op == "QLinearConv" else 1 :][:1]
    kernel = node.attrs.get("kernel_shape") or graph.types[weight[0]].shape[2:]
    geometry = sizes, kernel, node.attrs.get("strides", ones), node.attrs.get("dilations", ones)
    return any((-(-n // s) - 1) * s + (k - 1) * d + 1 < n for n, k, s, d in zip(*geometry))  # noqa: B905


def _normalizes_nothing(node: Node, graph: Graph, operands: Operands) -> Open:
    return node.op == "GroupNormalization" and not graph.types[node.id].size


def _aligns_one_corner(node: Node, graph: Graph, operands: Operands) -> Open:
    """The formula for `align_corners` divides by the new size less 1."""
    if node.op != "Resize" or node.attrs.get("coordinate_transformation_mode") != "align_corners":
        return False
    old, new = graph.types[node.inputs[0]].shape, graph.types[node.id].shape
    return any(after == 1 < before for before, after in zip(old, new, strict=True))


def _has_two_scales(node: Node, graph: Graph, operands: Operands) -> Open:
    """ONNX's text takes the ratio of the sizes for the scale, and its reference the given one.

    Only `half_pixel_symmetric` is written for a scale that does not give a whole size.
    """
    is_symmetric = node.attrs.get("coordinate_transformation_mode") == "half_pixel_symmetric"
    if node.op != "Resize" or not node.attrs.get("scales") or is_symmetric:
        return False
    sizing = {"scales": None, "axes": None, "keep_aspect_ratio_policy": "stretch"}
    by_sizes = replace(node, attrs={**node.attrs, **sizing, "sizes": graph.types[node.id].shape})
    given, by_ratio = (bounds_of(one, operands())[node.id] for one in (node, by_sizes))
    return outside(by_ratio.sample(), given.lo, given.hi, given.free)


# Each row has the reason, the test, and whether a compiler may refuse such a node.
_DISPUTES: tuple[tuple[str, Callable[[Node, Graph, Operands], Open], bool], ...] = (
    ("ONNX does not say that unsigned arithmetic wraps around", _wraps_around, False),
    ("ONNX does not say whether a quantization scale may be negative", _has_negative_scale, True),
    ("runtimes merge two pairs of quantizations by design", _quantizes_again, False),
    ("ONNX does not say what a negative SAME padding means", _has_negative_padding, True),
    ("ONNX does not define GroupNormalization of an empty tensor", _normalizes_nothing, True),
    ("ONNX divides by zero in a Resize to size 1 with align_corners", _aligns_one_corner, True),
    ("ONNX is unclear on the scale of a Resize to a fractional size", _has_two_scales, False),
)


def find_disputes(case: Case) -> list[Dispute]:
    """List the nodes for which a maintainer may hold that there is no one right result."""
    graph, nodes = case.graph, [node for node in case.graph.nodes if not node.opaque]

    @cache
    def operands() -> Mapping[str, Array]:
        whole = (n for n in nodes if n.op == "Resize" or _is_unsigned_arithmetic(n, graph))
        read = [name for node in whole for name in node.inputs]
        read += [node.inputs[1] for node in nodes if node.op in _QUANTIZING]
        computed = dict.fromkeys(name for name in read if name in graph.producers)
        with suppress(InvalidNode, MayTrap):
            return case.leaves | (run(case.edited(outputs=computed), {}) if computed else {})
        return case.leaves

    found = []
    for reason, find, may_be_refused in _DISPUTES:
        for node in nodes:
            with suppress(KeyError, MayTrap):  # an operand that cannot be computed excuses nothing
                if np.any(elements := find(node, graph, operands)):
                    found.append(Dispute(node, reason, elements, may_be_refused))
    return found


def disputes(case: Case) -> Iterator[str]:
    """Yield each reason for which a maintainer may hold that this case has no one right result."""
    return iter(dict.fromkeys(dispute.reason for dispute in find_disputes(case)))
