"""Generate a case by rebuilding one from the corpus with one or two kinds of change.

The nodes are replayed one by one. A node that no longer fits is proposed anew, or else left out, so
any change gives a valid graph. From a large model only a window is replayed, with small dimensions.
"""

from contextlib import suppress
from dataclasses import replace
from random import Random

import numpy as np

from tensorhunt.generators import dense, nnsmith
from tensorhunt.generators.growth import MAX_ELEMENTS, PROPOSALS, Call, GrowingGraph
from tensorhunt.graphs.case import Case
from tensorhunt.graphs.errors import InvalidNode, MayTrap, require
from tensorhunt.graphs.forms import origin_from
from tensorhunt.graphs.node import OMITTED, Node
from tensorhunt.graphs.scope import Scope
from tensorhunt.graphs.tensors import DTYPES, FLOATS, TensorType

_CHANGES = ("dtype", "dimensions", "attributes", "operator", "insert", "constants", "output")
_PARAMETER_ELEMENTS = 4  # a constant this small is likely a parameter, so it keeps its value


def generate(rng: Random, scope: Scope) -> Case | None:
    """Mutate a case of the corpus, or one from NNSmith's solver if the corpus is empty."""
    parent = rng.choice(scope.corpus) if scope.corpus else nnsmith.generate(rng, scope)
    return parent and mutated(parent, rng, scope, set(rng.sample(_CHANGES, rng.randint(1, 2))))


def mutated(parent: Case, rng: Random, scope: Scope, changes: set[str]) -> Case | None:
    """Replay `parent` with these kinds of change. With none, it is only cut to fit the scope."""
    nodes = [node for node in parent.graph.nodes if not node.opaque]
    start = rng.randint(0, max(len(nodes) - scope.nodes[1], 0))
    window = nodes[start : start + scope.nodes[1]]
    g = GrowingGraph(rng, scope)
    replay = _Replay(parent, g, changes)
    changed_node = rng.choice(window) if window else None
    for node in window:
        with suppress(InvalidNode, MayTrap):
            replay.add(node, changes if node is changed_node else set())
    size = len(g.nodes) + rng.choice([0, 0, 1, 2])
    dense.grow_to(g, min(max(size, scope.nodes[0]), scope.nodes[1]))
    return g.finish(origin_from("mutation", parent))


class _Replay:
    """Copies a case's nodes for the mutation generator, with some dtypes and sizes changed."""

    def __init__(self, parent: Case, g: GrowingGraph, changes: set[str]) -> None:
        self._g, self._parent, self._changes = g, parent, changes
        self._names = {OMITTED: OMITTED}  # the parent's name of a value -> its new name
        types = list(parent.graph.types.values())
        self._dtypes: dict[str, str] = {}
        if "dtype" in changes:
            self._dtypes[g.rng.choice(types).dtype] = g.dtype(DTYPES)
        sizes = sorted({size for type_ in types for size in type_.shape} - {1})
        large = any(type_.size > MAX_ELEMENTS for type_ in types)
        self._sizes = {
            size: g.dimension()
            for size in sizes
            if (large and size > 5) or ("dimensions" in changes and g.chance(0.5))
        }

    def add(self, node: Node, changes: set[str]) -> None:
        """Copy one node with these changes. If nothing fits, its first operand replaces it."""
        g, copy = self._g, None
        inputs = [self._operand(name) for name in node.inputs]
        if "insert" in changes:
            inputs[0] = g.try_add(_draw_operator(g.rng), inputs[0]) or inputs[0]
        attrs = {k: self._dtypes.get(v, v) if k == "to" else v for k, v in node.attrs.items()}
        wires = {key: self._names[name] for key, name in node.wires.items() if name in self._names}
        op = _draw_operator(g.rng) if "operator" in changes else node.op
        if op == node.op and "attributes" not in changes:
            with suppress(InvalidNode, MayTrap):
                copy = g.add_call(op, Call(inputs, attrs, len(node.outputs), wires))
        elif op == node.op and op in PROPOSALS and g.chance(0.5):
            # Other attributes on the same operands, which a pass may match as it did before.
            with suppress(InvalidNode, MayTrap):
                copy = g.add_call(op, replace(g.propose(op, inputs[0]), inputs=inputs))
        if not copy and not (op in PROPOSALS and g.try_add(op, inputs[0])):
            self._names[node.id] = inputs[0]
            return
        self._names |= zip(node.outputs, g.nodes[-1].outputs, strict=False)
        if "output" in changes:
            g.extra_outputs.append(self._names[node.id])

    def _operand(self, name: str) -> str:
        if name not in self._names:
            self._names[name] = self._leaf(name)
        return self._names[name]

    def _leaf(self, name: str) -> str:
        """Add a leaf for a value of the parent that no replayed node computes."""
        g, graph = self._g, self._parent.graph
        old = graph.types[name]
        require(old.dtype in DTYPES, "the value comes from an opaque node and has no known type")
        shape = tuple(self._sizes.get(size, size) for size in old.shape)
        type_ = TensorType(self._dtypes.get(old.dtype, old.dtype), shape)
        constant = (name in graph.constants) != ("constants" in self._changes and g.chance(0.4))
        value = graph.constants.get(name, self._parent.inputs.get(name))
        is_parameter = name in graph.constants and old.size <= _PARAMETER_ELEMENTS
        may_index = old.dtype not in FLOATS and g.chance(0.6)
        if value is not None and shape == old.shape and (is_parameter or may_index):
            with np.errstate(all="ignore"):
                return g.leaf_of(np.array(value).astype(type_.dtype), constant)
        return g.leaf(type_, constant=constant)


def _draw_operator(rng: Random) -> str:
    return rng.choices(list(PROPOSALS), [proposal.weight for proposal in PROPOSALS.values()])[0]
