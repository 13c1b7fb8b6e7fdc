"""The bounds reference: for every element, the results that a correct compiler may return."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from tensorhunt.graphs.bounds import Bounds
from tensorhunt.graphs.case import Case
from tensorhunt.graphs.errors import MayTrap
from tensorhunt.graphs.node import OMITTED, Node
from tensorhunt.graphs.operators import OPERATORS
from tensorhunt.graphs.operators.masks import with_masks
from tensorhunt.graphs.tensors import FLOATS, UNKNOWN, Array, TensorType

_LARGE = 2**14  # a tensor with more elements is not bounded if its operand is wholly vague


@dataclass(frozen=True, eq=False)
class EvaluatedCase(Case):
    """A new case from a generator that has computed the bounds of all its values already."""

    bounds: Mapping[str, Bounds] = field(kw_only=True)
    theme: str = field(default="", kw_only=True)  # what `Scope.draw_theme` has given it

    def plain(self) -> Case:
        """Return the case without its bounds, which take memory and fit these inputs only."""
        return Case(self.graph, self.inputs, self.origin)


def evaluate(
    case: Case,
    *,
    strict: bool = False,
    outputs_only: bool = False,
    freed: Mapping[str, Array | bool] | None = None,
) -> dict[str, Bounds]:
    """Compute the bounds of every value of the case. Raises `MayTrap`.

    With `outputs_only`, other values are dropped once read, so a deep model needs little memory.
    `freed` marks elements of nodes' results that may be anything, whatever their rule says.
    """
    graph, leaves = case.graph, case.leaves
    known: dict[str, Bounds] = {}
    for node in graph.nodes:
        if _is_hopeless(node, known, graph.types):
            known |= {name: Bounds.unknown(graph.types[name]) for name in node.outputs}
        else:
            waiting = (name for name in node.operands if name not in known)
            known |= {name: Bounds.of(leaves[name], strict=strict) for name in waiting}
            known |= evaluate_node(node, known, strict=strict)
        if freed and node.id in freed:
            known[node.id] = known[node.id].freed(np.asarray(freed[node.id]))
        for name in set(node.operands) if outputs_only else ():
            if graph.consumers[name][-1] is node and name not in graph.outputs:
                known.pop(name, None)
    return known | {n: Bounds.of(leaves[n], strict=strict) for n in graph.outputs if n in leaves}


def _is_hopeless(node: Node, known: Mapping[str, Bounds], types: Mapping[str, TensorType]) -> bool:
    """Whether a node makes a large float tensor from a large one whose bounds decide nothing."""
    result = types[node.id]
    if result.size <= _LARGE or result.dtype not in FLOATS or node.op in ("Concat", "Where"):
        return False
    large = (known[name] for name in node.operands if name in known and types[name].size > _LARGE)
    return any(x.is_float and x.vague_share(1 / 2) == 1 for x in large)


def evaluate_node(
    node: Node, known: Mapping[str, Bounds], *, strict: bool = False
) -> dict[str, Bounds]:
    for attr, name in node.wires.items():
        value = known[name].certain()
        if value is None or not np.array_equal(value.ravel(), np.ravel(node.attrs[attr])):
            raise MayTrap(f"these inputs change the {attr} of a {node.op}, which must stay fixed")
    if node.opaque:
        results = tuple(Bounds.unknown(type_) for type_ in node.opaque.types)
    else:
        operands = [known[name] if name != OMITTED else None for name in node.inputs]
        with np.errstate(all="ignore"):
            results = OPERATORS[node.op].evaluate(operands, node.attrs)
            results = with_masks(node.op, operands, node.attrs, results)
    if strict:
        results = tuple(replace(result, strict=True) for result in results)
    return dict(zip(node.outputs, results, strict=False))  # later results may be left out


def samples(bounds: Mapping[str, Bounds]) -> dict[str, Array]:
    """Pick a concrete tensor for every value, to feed in where a graph is cut."""
    return {name: value.sample() for name, value in bounds.items() if value.type != UNKNOWN}
