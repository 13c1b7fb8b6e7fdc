"""A loose tolerance around one run, for comparisons in which no reference takes part."""

from collections.abc import Iterable, Sequence

import numpy as np

from tensorhunt.graphs.bounds import Bounds
from tensorhunt.graphs.graph import Graph
from tensorhunt.graphs.node import Node
from tensorhunt.graphs.onnx_io.opaque import below_random_nodes
from tensorhunt.graphs.tensors import FLOATS, HALVES, UNKNOWN, Array, TensorType

TOLERANCE = 0.01  # a share of the output's largest magnitude, or of 1 if that is larger
HALF_TOLERANCE = 0.1  # the same for a graph that has 16-bit floats

# These operators jump, so two correct runs may differ widely after them.
_STEPS = ("Ceil", "Floor", "Hardmax", "Mod", "Round", "Shrink", "Sign", "ThresholdedRelu")


def stable_outputs(graph: Graph) -> list[str]:
    """List the outputs that no random or discontinuous operator affects."""
    unstable = below_random_nodes(graph)
    for node in graph.nodes:
        if not unstable.isdisjoint(node.operands) or _is_a_step(node, graph):
            unstable.update(node.outputs)
    return [name for name in graph.outputs if name not in unstable]


def _is_a_step(node: Node, graph: Graph) -> bool:
    """Whether a node's result may jump when a float that it reads is rounded otherwise."""
    inexact, computed = (*FLOATS, UNKNOWN.dtype), graph.producers
    rounded = any(name in computed and graph.types[name].dtype in inexact for name in node.operands)
    discrete = any(graph.types[name].dtype not in inexact for name in node.outputs)
    return rounded and node.op not in ("Shape", "Size") and (discrete or node.op in _STEPS)


def tolerance(graph: Graph) -> float:
    halves = any(type_.dtype in HALVES for type_ in graph.types.values())
    return HALF_TOLERANCE if halves else TOLERANCE


def around(
    graph: Graph, results: Sequence[Array | None], names: Iterable[str]
) -> dict[str, Bounds]:
    """Make loose bounds around some of the outputs of one run."""
    outputs, found = dict(zip(graph.outputs, results, strict=False)), {}
    for name in names:
        value, declared = outputs.get(name), graph.types[name]
        if value is None or (declared == UNKNOWN and TensorType.of(value).dtype not in FLOATS):
            continue
        exact = Bounds.of(value if declared == UNKNOWN else value.astype(declared.dtype))
        found[name] = loosened(exact, tolerance(graph))
    return found


def loosened(bounds: Bounds, share: float) -> Bounds:
    if not bounds.is_float:
        return bounds
    allowed = share * np.max(bounds.magnitude, initial=1)
    return Bounds.between(bounds.dtype, bounds.lo - allowed, bounds.hi + allowed, bounds.free)
