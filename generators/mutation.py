"""Grow a case of the corpus again, with something changed.

Its nodes are replayed one by one. A node that no longer fits is proposed anew, or else left out, so
any change gives a valid graph. Of a large model only a window is replayed, with small dimensions.
"""

from contextlib import suppress
from random import Random

import numpy as np

from generators import dense, nnsmith
from generators.growth import PROPOSALS, Call, Growth
from graphs.case import Case
from graphs.errors import InvalidNode, MayTrap
from graphs.graph import OMITTED, Node
from graphs.scope import Scope
from graphs.tensors import DTYPES, FLOATS, TensorType

_CHANGES = ("dtype", "dimensions", "attributes", "operator", "insert", "constants", "expose")
_LARGEST_LEAF = 2048
_PARAMETER_ELEMENTS = 4  # a constant this small is likely to be what the graph is about


def generate(rng: Random, scope: Scope) -> Case | None:
    """With an empty corpus, NNSmith's solver makes the parent."""
    parent = rng.choice(scope.corpus) if scope.corpus else nnsmith.generate(rng, scope)
    return parent and mutated(parent, rng, scope, set(rng.sample(_CHANGES, rng.randint(1, 2))))


def mutated(parent: Case, rng: Random, scope: Scope, changes: set[str]) -> Case | None:
    nodes = [node for node in parent.graph.nodes if not node.opaque]
    start = rng.randint(0, max(len(nodes) - scope.nodes[1], 0))
    window = nodes[start : start + scope.nodes[1]]
    replay = _Replay(parent, Growth(rng, scope), changes)
    victim = rng.choice(window) if window else None
    for node in window:
        with suppress(InvalidNode, MayTrap):
            replay.add(node, is_victim=node is victim)
    growth = replay.growth
    size = len(growth.builder.nodes) + rng.choice([0, 0, 1, 2])
    dense.grow_to(growth, min(max(size, scope.nodes[0]), scope.nodes[1]))
    return growth.case("mutation")


class _Replay:
    def __init__(self, parent: Case, growth: Growth, changes: set[str]) -> None:
        self.growth, self._parent, self._changes = growth, parent, changes
        self._names = {OMITTED: OMITTED}
        types, rng = list(parent.graph.types.values()), growth.rng
        self._dtypes: dict[str, str] = {}
        if "dtype" in changes:
            self._dtypes[rng.choice(types).dtype] = growth.dtype(DTYPES)
        sizes = sorted({size for type_ in types for size in type_.shape} - {1})
        large = any(type_.size > _LARGEST_LEAF for type_ in types)
        self._sizes = {
            size: growth.dimension()
            for size in sizes
            if (large and size > 5) or ("dimensions" in changes and growth.chance(0.5))
        }

    def add(self, node: Node, *, is_victim: bool) -> None:
        g, changes = self.growth, self._changes if is_victim else set()
        inputs = [self._operand(name) for name in node.inputs]
        if "insert" in changes and g.grow(g.operator(), inputs[0]):
            inputs[0] = g.builder.nodes[-1].id
        attrs = {k: self._dtypes.get(v, v) if k == "to" else v for k, v in node.attrs.items()}
        wires = {key: self._names[name] for key, name in node.wires.items() if name in self._names}
        op = g.operator() if "operator" in changes else node.op
        same = op == node.op and "attributes" not in changes
        if not (same and g.tries(op, Call(inputs, attrs, len(node.outputs), wires))) and not (
            op in PROPOSALS and g.grow(op, inputs[0])
        ):
            self._names[node.id] = inputs[0]
            return
        self._names |= zip(node.outputs, g.builder.nodes[-1].outputs, strict=False)
        if "expose" in changes:
            g.expose(self._names[node.id])

    def _operand(self, name: str) -> str:
        if name not in self._names:
            self._names[name] = self._leaf(name)
        return self._names[name]

    def _leaf(self, name: str) -> str:
        g, graph = self.growth, self._parent.graph
        old = graph.types[name]
        if old.dtype not in DTYPES:
            raise InvalidNode("below an opaque node")
        shape = tuple(self._sizes.get(size, size) for size in old.shape)
        type_ = TensorType(self._dtypes.get(old.dtype, old.dtype), shape)
        constant = (name in graph.constants) != ("constants" in self._changes and g.chance(0.4))
        value = graph.constants.get(name, self._parent.inputs.get(name))
        is_parameter = name in graph.constants and old.size <= _PARAMETER_ELEMENTS
        may_index = old.dtype not in FLOATS and g.chance(0.6)
        if value is not None and shape == old.shape and (is_parameter or may_index):
            with np.errstate(all="ignore"):
                return g.given(np.array(value).astype(type_.dtype), constant)
        return g.leaf(type_, constant=constant)
