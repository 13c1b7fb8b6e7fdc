"""The bounds reference: for every element, the results that a correct compiler may return."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from graphs.bounds import Bounds
from graphs.case import Case
from graphs.errors import MayTrap
from graphs.graph import OMITTED, Node
from graphs.operators import OPERATORS
from graphs.tensors import Array


def evaluate(case: Case, *, strict: bool = False) -> dict[str, Bounds]:
    """The bounds of every value of the case. Raises `MayTrap`."""
    leaves = {**case.inputs, **case.graph.constants}
    known = {name: Bounds.of(value, strict=strict) for name, value in leaves.items()}
    for node in case.graph.nodes:
        known |= evaluate_node(node, known, strict=strict)
    return known


def evaluate_node(
    node: Node, known: Mapping[str, Bounds], *, strict: bool = False
) -> dict[str, Bounds]:
    for attr, name in node.wires.items():
        value = known[name].certain()
        if value is None or not np.array_equal(value.ravel(), np.ravel(node.attrs[attr])):
            raise MayTrap(f"the {attr} of a {node.op} is no longer what its type was inferred from")
    if node.opaque:
        results = tuple(Bounds.unknown(type_) for type_ in node.opaque.types)
    else:
        operands = [known[name] if name != OMITTED else None for name in node.inputs]
        with np.errstate(all="ignore"):
            results = OPERATORS[node.op].evaluate(operands, node.attrs)
    if strict:
        results = tuple(replace(result, strict=True) for result in results)
    return dict(zip(node.outputs, results, strict=False))  # later results may be left out


def samples(bounds: Mapping[str, Bounds]) -> dict[str, Array]:
    """A concrete tensor for every value, to feed in where a graph is cut."""
    return {name: value.sample() for name, value in bounds.items()}
