"""Rewrite a graph so that inputs can nudge every rounded result by about its rounding error."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from tensorhunt.graphs.bounds.floats import composite_error
from tensorhunt.graphs.case import Case
from tensorhunt.graphs.graph import Graph
from tensorhunt.graphs.node import Node
from tensorhunt.graphs.tensors import Array, TensorType, dtype_of

_MOVING = {
    *("Abs", "Cast", "Clip", "Concat", "DepthToSpace", "Dropout", "Expand", "Flatten", "Gather"),
    *("GatherElements", "GatherND", "Identity", "Max", "MaxPool", "Min", "Neg", "Pad", "ReduceMax"),
    *("ReduceMin", "Relu", "Reshape", "Slice", "SpaceToDepth", "Split", "Squeeze", "Tile", "TopK"),
    *("Transpose", "Trilu", "Unsqueeze", "Where"),
}
_MAKING_WHOLE = {"Ceil", "Floor", "Round", "Sign"}
_KEEPING_WHOLE = {*_MOVING, "Add", "CumSum", "Mul", "ReduceSum", "Sub", "Sum"}
_SHAPE_SIZE = 16  # a foldable value of up to this many elements may decide a shape


@dataclass(frozen=True)
class Nudgeable:
    """A case with further inputs: the factors, all 1, by which its rounded results are scaled."""

    case: Case
    nudged: tuple[str, ...]  # those factors, and the inputs that are not whole numbers

    def inputs(self, seed: int, sign: int) -> Mapping[str, Array]:
        """Draw the inputs of one nudged run. The other sign gives the opposite nudges."""
        rng, inputs = np.random.default_rng(seed), dict(self.case.inputs)
        for name in self.nudged:
            x = inputs[name]
            sizes = composite_error(dtype_of(x)) / 2 * rng.choice([-1, -0.6, 0.6, 1], x.shape)
            with np.errstate(over="ignore"):
                inputs[name] = np.asarray(x * (1 + sign * sizes)).astype(x.dtype)
        return inputs


def nudgeable(case: Case) -> Nudgeable:
    """Multiply each rounded result by a new input of ones, through which it can be nudged.

    Whole numbers and values that are only moved are exact in any compiler, and are left alone.
    """
    graph, whole = case.graph, _whole_numbers(case)
    nodes, factors = [], {}
    for node in graph.nodes:
        rounded = [name for name in node.outputs if _is_rounded(name, node, graph, whole)]
        exact = {name: f"{name}:exact" for name in rounded}
        nodes.append(replace(node, outputs=tuple(exact.get(name, name) for name in node.outputs)))
        for name in rounded:
            factors[f"{name}:factor"] = _ones_along_one_axis(graph.types[name])
            nodes.append(Node("Mul", (exact[name], f"{name}:factor"), (name,)))
    result = case.edited(nodes=nodes, inputs={**case.inputs, **factors})
    sizes = {name for node in graph.nodes for name in node.wires.values()}
    return Nudgeable(result, tuple(n for n in result.inputs if n not in whole and n not in sizes))


def _is_rounded(name: str, node: Node, graph: Graph, whole: set[str]) -> bool:
    may_be_a_shape = name in graph.foldable and graph.types[name].size <= _SHAPE_SIZE
    return name not in whole and node.op not in _MOVING and not may_be_a_shape


def _whole_numbers(case: Case) -> set[str]:
    """Name the values that are no floats, or are sure to hold only whole numbers."""
    graph = case.graph
    whole = {name for name, type_ in graph.types.items() if not type_.is_float}
    floats = ((name, x) for name, x in case.leaves.items() if name not in whole)
    whole.update(name for name, x in floats if _is_whole(np.ravel(x)[:64]) and _is_whole(x))
    for node in graph.nodes:
        keeps_whole = node.op in _KEEPING_WHOLE and whole.issuperset(node.operands)
        if keeps_whole or node.op in _MAKING_WHOLE:
            whole.update(node.outputs)
    return whole


def _is_whole(x: Array) -> bool:
    return bool(np.all(x == np.rint(x)))


def _ones_along_one_axis(type_: TensorType) -> Array:
    """Return factors for the last axis that is longer than 1. A full tensor would cost memory."""
    axis = max((n for n, size in enumerate(type_.shape) if size > 1), default=type_.rank)
    return np.ones(type_.shape[axis:], type_.dtype)
