"""Recognize the cases whose result ONNX's specification leaves open to dispute."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np

from graphs.bounds import Bounds
from graphs.case import Case
from graphs.errors import MayTrap
from graphs.graph import Graph
from graphs.node import Node
from graphs.reference import evaluate, evaluate_node
from graphs.tensors import UNSIGNED, limits

Known = Mapping[str, Bounds]

_WRAPPING = (
    *("Add", "CumSum", "Einsum", "Gemm", "MatMul", "Mul", "ReduceL1", "ReduceProd", "ReduceSum"),
    *("ReduceSumSquare", "Sub", "Sum"),
)
_QUANTIZING = ("QuantizeLinear", "DequantizeLinear")
_MOST_NODES = 24


def _wraps_around(node: Node, graph: Graph, known: Known) -> bool:
    if node.op not in _WRAPPING or (dtype := graph.types[node.id].dtype) not in UNSIGNED:
        return False
    wide = {name: Bounds.of(known[name].lo.astype(np.float64)) for name in node.inputs if name}
    exact = evaluate_node(replace(node, wires={}), wide)[node.id].middle
    return bool(np.any((exact < -0.5) | (exact > limits(dtype)[1] + 0.5)))


def _has_negative_scale(node: Node, graph: Graph, known: Known) -> bool:
    return node.op in _QUANTIZING and bool(np.any(known[node.inputs[1]].hi < 0))


def _quantizes_again(node: Node, graph: Graph, known: Known) -> bool:
    chain = [node]
    while len(chain) < 4 and (above := graph.producers.get(chain[0].inputs[0])):
        chain.insert(0, above)
    return [link.op for link in chain] == [*_QUANTIZING] * 2


def _has_negative_padding(node: Node, graph: Graph, known: Known) -> bool:
    if not str(node.attrs.get("auto_pad")).startswith("SAME") or node.op == "ConvTranspose":
        return False
    sizes, ones = graph.types[node.inputs[0]].shape[2:], (1,) * graph.types[node.id].rank
    kernel = node.attrs.get("kernel_shape") or graph.types[node.inputs[1]].shape[2:]
    geometry = sizes, kernel, node.attrs.get("strides", ones), node.attrs.get("dilations", ones)
    return any((-(-n // s) - 1) * s + (k - 1) * d + 1 < n for n, k, s, d in zip(*geometry))  # noqa: B905


def _normalizes_nothing(node: Node, graph: Graph, known: Known) -> bool:
    return node.op == "GroupNormalization" and not graph.types[node.id].size


def _has_empty_axes(node: Node, graph: Graph, known: Known) -> bool:
    return node.attrs.get("axes") == () and not node.attrs.get("noop_with_empty_axes")


def _resizes_oddly(node: Node, graph: Graph, known: Known) -> bool:
    if node.op != "Resize":
        return False
    old, new = graph.types[node.inputs[0]].shape, graph.types[node.id].shape
    axes = node.attrs.get("axes") or range(len(old))
    scaled = zip(axes, node.attrs.get("scales") or (), strict=False)
    has_unit_size = any(m == 1 < n for n, m in zip(old, new, strict=True))
    return has_unit_size or any(old[axis] * scale % 1 for axis, scale in scaled)


_DISPUTES: Mapping[str, Callable[[Node, Graph, Known], bool]] = {
    "ONNX does not say that unsigned arithmetic wraps around": _wraps_around,
    "ONNX does not say whether a quantization scale may be negative": _has_negative_scale,
    "runtimes merge two pairs of quantizations by design": _quantizes_again,
    "ONNX does not say what a negative SAME padding means": _has_negative_padding,
    "ONNX does not define GroupNormalization of an empty tensor": _normalizes_nothing,
    "ONNX is unclear on whether empty axes mean all or none": _has_empty_axes,
    "ONNX is unclear on Resize to a fractional size, or to a size of 1": _resizes_oddly,
}


def disputes(case: Case) -> Iterator[str]:
    """Yield each reason for which a maintainer may hold that this case has no one right result."""
    nodes = [node for node in case.graph.nodes if not node.opaque]
    with suppress(MayTrap):
        known = evaluate(case) if len(nodes) <= _MOST_NODES else {}
        for reason, applies in _DISPUTES.items() if known else ():
            if any(applies(node, case.graph, known) for node in nodes):
                yield reason
