"""Run a graph on concrete values. Each node is computed in float64, and rounded to its dtype."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from tensorhunt.graphs.bounds import Bounds
from tensorhunt.graphs.case import Case
from tensorhunt.graphs.errors import MayTrap
from tensorhunt.graphs.node import Node
from tensorhunt.graphs.reference import evaluate, evaluate_node
from tensorhunt.graphs.tensors import DTYPES, Array, TensorType


def bounds_of(node: Node, values: Mapping[str, Array]) -> dict[str, Bounds]:
    """Bound a node's results, given its operands exactly. Raises `MayTrap`."""
    known = {name: Bounds.of(values[name]) for name in filter(None, node.inputs)}
    return evaluate_node(replace(node, wires={}), known)


def stand_in(type_: TensorType) -> Array | None:
    """Make up a value that most operators accept, for one that cannot be computed."""
    if type_.dtype not in DTYPES:
        return None
    return np.random.default_rng(0).uniform(1, 1.9, type_.shape).astype(type_.dtype)


def run(case: Case, opaque: Mapping[str, Array]) -> dict[str, Array]:
    """Return the outputs that ONNX defines, given the opaque nodes' results. Raises `MayTrap`."""
    graph, values = case.graph, case.leaves
    readers = Counter(name for node in graph.nodes for name in node.operands)
    undefined: set[str] = set()
    for node in graph.nodes:
        if node.opaque:
            values |= {name: opaque.get(name, stand_in(graph.types[name])) for name in node.outputs}
            is_open = not opaque.keys() >= {n for n in node.outputs if values[n] is not None}
        else:
            results = bounds_of(node, values)
            values |= {name: bounds.sample() for name, bounds in results.items()}
            is_open = _is_left_open(node, case, results.values())
        if is_open or (not undefined.isdisjoint(node.inputs) and node.id not in graph.foldable):
            undefined.update(node.outputs)
        readers.subtract(node.operands)
        for name in {name for name in node.operands if not readers[name]} - {*graph.outputs}:
            del values[name]
    return {n: values[n] for n in graph.outputs if n not in undefined and values[n] is not None}


def output_bounds(case: Case, *, strict: bool = False) -> dict[str, Bounds]:
    """Bound the outputs of a user's model. Raise `MayTrap` only if its concrete values trap.

    Deep in a model, an index may be out of range as far as the bounds can tell. With opaque nodes
    nothing can tell, so the model is run, and a failure is doubted afterwards.
    """
    try:
        return evaluate(case, strict=strict, outputs_only=True)
    except MayTrap:
        if not (case.graph.opaque_nodes or run(case, {}).keys() == {*case.outputs}):
            raise
    return {name: Bounds.unknown(case.graph.types[name]) for name in case.outputs}


def _is_left_open(node: Node, case: Case, results: Collection[Bounds]) -> bool:
    """Whether correct compilers may differ in these results by more than their rounding."""
    if any(result.undefined.any() for result in results):
        return True
    if node.attrs.get("mode", "nearest") == "nearest" and node.op == "Resize":
        return any(result.vague_share(2**-10) for result in results)
    reads_floats = any(case.graph.types[name].is_float for name in node.operands)
    return not reads_floats and any(not x.is_float and x.certain() is None for x in results)
