"""Grow a random graph one proposed node at a time, and keep its bounds up to date."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any

import numpy as np

from tensorhunt.generators.values import DEFAULT_MIX, Distribution, Mix, Values
from tensorhunt.graphs.bounds import Bounds
from tensorhunt.graphs.builder import Builder
from tensorhunt.graphs.case import Case
from tensorhunt.graphs.errors import InvalidNode, MayTrap, require
from tensorhunt.graphs.node import at_opset, feature
from tensorhunt.graphs.operators.schemas import BASE_OPSET, first_operand_dtypes
from tensorhunt.graphs.reference import EvaluatedCase, evaluate_node
from tensorhunt.graphs.scope import Scope
from tensorhunt.graphs.tensors import FLOATS, UNSIGNED, Shape, TensorType

MAX_ELEMENTS = 2048
_MAX_RANK = 5
HAS_AXES = range(1, _MAX_RANK + 1)  # every rank but that of a scalar
IMAGES = range(3, _MAX_RANK + 1)  # the ranks with a batch, channels and spatial axes
_MIN_DECIDED_SHARE = 0.75
_DIMENSIONS = (1, 2, 2, 3, 3, 4, 5)
_NEAR_VECTOR_WIDTHS = (7, 8, 9, 15, 16, 17, 20, 31, 33, 65)
_OTHER_OPSETS = (11, 13, 14, 17, 17, 19, 21)
_DTYPE_WEIGHTS = {"float32": 6, "float16": 2, "float64": 2, "int32": 2, "int64": 2, "uint8": 2}


@dataclass(frozen=True)
class Call:
    """The operands and attributes that a generator proposes for a new node."""

    inputs: Sequence[str]
    attrs: dict[str, Any] = field(default_factory=dict)
    results: int = 1
    wires: Mapping[str, str] = field(default_factory=dict)  # attribute -> value that computes it


Propose = Callable[["GrowingGraph", str], Call]


@dataclass(frozen=True)
class Proposal:
    """How the dense generator draws random nodes of one operator, and when it may do so."""

    propose: Propose  # takes the first operand; the node that it proposes may be invalid
    weight: float  # how often the operator is chosen
    ranks: range  # the ranks that the first operand may have


PROPOSALS: dict[str, Proposal] = {}


def proposes(
    ops: str, weight: float = 1, ranks: range = range(_MAX_RANK + 1)
) -> Callable[[Propose], Propose]:
    """Register the decorated function as the proposal for these space-separated operators."""

    def register(propose: Propose) -> Propose:
        PROPOSALS.update(dict.fromkeys(ops.split(), Proposal(propose, weight, ranks)))
        return propose

    return register


def draw_opset(rng: Random) -> int:
    return rng.choice(_OTHER_OPSETS) if rng.random() < 0.25 else BASE_OPSET


class GrowingGraph(Builder):
    """A generator's random graph as it grows. It accepts only nodes that are worth testing."""

    def __init__(self, rng: Random, scope: Scope, mix: Mix = DEFAULT_MIX) -> None:
        super().__init__()
        self.rng, self.scope = rng, scope
        self.extra_outputs: list[str] = []  # inner values that must survive fusion
        self._values = Values(rng, mix)
        self._bounds: dict[str, Bounds] = {}
        self._pool: list[str] = []  # values that the graph uses, oldest first
        self._features: set[str] = set()
        self._dimensions = rng.choices(_DIMENSIONS, k=3)
        if rng.random() < 0.4:
            self._dimensions[0] = rng.choice(_NEAR_VECTOR_WIDTHS)
        if rng.random() < 0.03:
            self._dimensions[1] = 0
        self._dtype = self.dtype(scope.dtypes)

    def propose(self, op: str, first: str | None = None) -> Call:
        """Draw the attributes and operands of a node. The first operand may be given."""
        require(not first or self.types[first].rank in PROPOSALS[op].ranks, "the rank does not fit")
        return PROPOSALS[op].propose(self, first or self._first_operand(op))

    def try_add(self, op: str, first: str) -> str | None:
        """Propose a node that reads `first` and add it. Return its result, or None if refused."""
        with suppress(InvalidNode, MayTrap):
            return self.add_call(op, self.propose(op, first))
        return None

    def add(self, op: str, *inputs: str, **attrs: Any) -> str:
        return self.add_call(op, Call(inputs, attrs))

    def add_call(self, op: str, call: Call) -> str:
        """Add a node and return its first result, or raise `InvalidNode` or `MayTrap`.

        The node must be valid, small and in scope, and its bounds must decide most of its result.
        """
        require(len(self.nodes) < self.scope.nodes[1], "the graph is full")
        draft = self.draft(op, call.inputs, call.attrs, call.results)
        node = replace(draft, wires=call.wires) if call.wires else draft
        results, _ = node.infer(self.types)
        is_small = all(t.size <= MAX_ELEMENTS and t.rank <= _MAX_RANK for t in results)
        require(is_small, "a result is too large")
        types = self.types | dict(zip(node.outputs, results, strict=True))
        require(self.scope.admits(node, types), "the node is out of scope")
        features = self._features | {feature(node, types)}
        avoids_known_bugs = self.scope.steers_clear([*self.nodes, node], types, features)
        require(avoids_known_bugs, "the node completes the pattern of a known bug")
        for name in node.operands:  # done last, since many leaves belong to refused nodes
            if name not in self._bounds:
                leaves = self.inputs if name in self.inputs else self.constants
                self._bounds[name] = Bounds.of(leaves[name])
        bounds = evaluate_node(node, self._bounds)
        decided = bounds[node.id].decided
        is_decided = np.count_nonzero(decided) >= _MIN_DECIDED_SHARE * decided.size
        require(is_decided, "too much of the result is undecided")
        self._bounds |= bounds
        self._features = features
        self._pool += [name for name in node.operands if name not in self._pool]
        self._pool += node.outputs
        return self.append(node, results).id

    def finish(self, origin: str, theme: str = "") -> Case | None:
        """Choose the outputs and the opset. Return None if the graph is too small or invalid."""
        if len(self.nodes) < self.scope.nodes[0]:
            return None
        if self.chance(0.15):
            self.extra_outputs.append(self.rng.choice(self.nodes).id)
        outputs = dict.fromkeys([*self.unused(), *self.extra_outputs])
        with suppress(InvalidNode):
            case = self.case(outputs, origin, self.scope.opset or draw_opset(self.rng))
            needed = (at_opset(name, case.graph.opset) for name in self._features)
            if not self.scope.unsupported.isdisjoint(needed):
                case = self.case(outputs, origin)
            bounds = {name: self._bounds[name] for name in case.graph.types}
            return EvaluatedCase(case.graph, case.inputs, origin, bounds=bounds, theme=theme)
        return None

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def dimension(self) -> int:
        return self.rng.choice(self._dimensions)

    def shape(self, rank: int) -> Shape:
        shape = [self.dimension() for _ in range(rank)]
        while math.prod(shape) > MAX_ELEMENTS / 4:
            shape[shape.index(max(shape))] = 2
        return tuple(shape)

    def dtype(self, among: Sequence[str]) -> str:
        among = [dtype for dtype in among if dtype in self.scope.dtypes]
        require(among, "no dtype is in scope")
        return self.rng.choices(among, [_DTYPE_WEIGHTS.get(dtype, 1) for dtype in among])[0]

    def axis(self, rank: int) -> int:
        return self.rng.randrange(-rank, rank)

    def axes(self, rank: int, count: int | None = None) -> tuple[int, ...]:
        chosen = self.rng.sample(range(rank), self.rng.randint(1, rank) if count is None else count)
        return tuple(axis - rank if self.chance(0.3) else axis for axis in chosen)

    def leaf(
        self, type_: TensorType, distribution: Distribution | None = None, constant: float = 0.5
    ) -> str:
        """Add a leaf of random values: a constant with probability `constant`, else an input."""
        require(type_.size <= 4 * MAX_ELEMENTS, "the leaf is too large")
        return self.leaf_of(self._values.draw(type_, distribution), constant)

    def leaf_of(self, value: np.ndarray, constant: float) -> str:
        """Add a leaf that holds `value`: a constant with probability `constant`, else an input."""
        return self.constant(value) if self.chance(constant) else self.input(value)

    def special_constant(self, type_: TensorType) -> str:
        """Add a constant that algebraic simplifiers look for, such as 0 or 1."""
        numbers = [0, 1, 1, 2] if type_.dtype in (*UNSIGNED, "bool") else [0, 1, 1, 2, -1]
        number = self.rng.choice([*numbers, 0.5] if type_.dtype in FLOATS else numbers)
        return self.constant(np.full(type_.shape, number).astype(type_.dtype))

    def find_value(self, fits: Callable[[TensorType], bool]) -> str | None:
        """Pick a value whose type fits, if any does. The newest is likeliest, so chains form."""
        found = [name for name in self._pool if fits(self.types[name])]
        if not found:
            return None
        return found[-1] if self.chance(0.6) else self.rng.choice(found)

    def operand(self, type_: TensorType) -> str:
        """Reuse or add a value of exactly this type."""
        reused = self.find_value(lambda other: other == type_) if self.chance(0.4) else None
        return reused or self.leaf(type_)

    def broadcastable(self, like: TensorType) -> str:
        """Reuse or add a value that has the dtype of `like` and broadcasts against its shape."""
        if self.chance(0.4) and (reused := self.find_value(lambda t: _broadcasts(t, like))):
            return reused
        if self.chance(0.4):
            shape = self.rng.choice([(), (), (1,), like.shape])
            return self.special_constant(like.with_shape(shape))
        shape = like.shape[self.rng.choice([0, self.rng.randint(0, like.rank)]) :]
        return self.leaf(like.with_shape(1 if self.chance(0.15) else n for n in shape))

    def _first_operand(self, op: str) -> str:
        """Reuse or add the value that a proposal starts from. For Where, that is a branch."""
        dtypes = first_operand_dtypes("Identity" if op == "Where" else op)
        ranks = PROPOSALS[op].ranks
        reused = self.find_value(lambda type_: type_.dtype in dtypes and type_.rank in ranks)
        if reused and self.chance(0.95):
            return reused
        require(not (self._pool and self.chance(0.6)), "it would start an unconnected branch")
        dtype = self._dtype if self._dtype in dtypes else self.dtype(dtypes)
        rank = self.rng.choices(ranks, [(1, 3, 4, 3, 2, 0.5)[rank] for rank in ranks])[0]
        return self.leaf(TensorType(dtype, self.shape(rank)), constant=0.1)


def _broadcasts(a: TensorType, b: TensorType) -> bool:
    pairs = zip(reversed(a.shape), reversed(b.shape), strict=False)
    return a.dtype == b.dtype and all(m == n or 1 in (m, n) for m, n in pairs)
