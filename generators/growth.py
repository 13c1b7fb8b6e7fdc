"""A graph that grows one proposed node at a time, with its bounds kept up to date."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any

import numpy as np

from generators.values import USUAL, Style, Values
from graphs.bounds import Bounds
from graphs.builder import Builder
from graphs.case import Case
from graphs.errors import InvalidNode, MayTrap, require
from graphs.operators.schemas import BASE_OPSET, first_operand_dtypes
from graphs.reference import EvaluatedCase, evaluate_node
from graphs.scope import Scope, at_opset, feature
from graphs.tensors import FLOATS, UNSIGNED, Shape, TensorType

_MAX_ELEMENTS = 2048
_MAX_RANK = 5
_LEAST_DECIDED = 0.75
_DIMENSIONS = (1, 2, 2, 3, 3, 4, 5)
_VECTOR_EDGES = (7, 8, 9, 15, 16, 17, 20, 31, 33, 65)
_OTHER_OPSETS = (11, 13, 14, 17, 17, 19, 21)
_DTYPE_WEIGHTS = {"float32": 6, "float16": 2, "float64": 2, "int32": 2, "int64": 2, "uint8": 2}


@dataclass(frozen=True)
class Call:
    """The operands and attributes proposed for a node."""

    inputs: Sequence[str]
    attrs: dict[str, Any] = field(default_factory=dict)
    results: int = 1
    wires: Mapping[str, str] = field(default_factory=dict)


Propose = Callable[["Growth", str], Call]
Amend = Callable[["Growth", str, Call], Call]  # given the operator


@dataclass(frozen=True)
class Proposal:
    propose: Propose  # given the first operand; may well propose something invalid
    weight: float
    ranks: range


PROPOSALS: dict[str, Proposal] = {}


def proposes(
    ops: str, weight: float = 1, ranks: range = range(_MAX_RANK + 1)
) -> Callable[[Propose], Propose]:
    def register(propose: Propose) -> Propose:
        PROPOSALS.update(dict.fromkeys(ops.split(), Proposal(propose, weight, ranks)))
        return propose

    return register


def draw_opset(rng: Random) -> int:
    return rng.choice(_OTHER_OPSETS) if rng.random() < 0.25 else BASE_OPSET


class Growth:
    def __init__(self, rng: Random, scope: Scope, styles: Sequence[Style] = USUAL) -> None:
        self.rng, self.scope = rng, scope
        self.builder = Builder()
        self.types = self.builder.types
        self._values = Values(rng, styles)
        self._bounds: dict[str, Bounds] = {}
        self._pool: list[str] = []  # values that the graph uses, oldest first
        self._exposed: list[str] = []
        self._features: set[str] = set()
        self._dimensions = rng.choices(_DIMENSIONS, k=3)
        if rng.random() < 0.4:
            self._dimensions[0] = rng.choice(_VECTOR_EDGES)
        if rng.random() < 0.03:
            self._dimensions[1] = 0
        self._dtype = self.dtype(scope.dtypes)

    def operator(self) -> str:
        return self.rng.choices(list(PROPOSALS), [p.weight for p in PROPOSALS.values()])[0]

    def grow(self, op: str, first: str | None = None, amend: Amend | None = None) -> bool:
        """Try to add a node as it is proposed."""
        try:
            require(not first or self.types[first].rank in PROPOSALS[op].ranks, "the wrong rank")
            call = PROPOSALS[op].propose(self, first or self.first_operand(op))
            return self.add(op, amend(self, op, call) if amend else call)
        except (InvalidNode, MayTrap):
            return False

    def tries(self, op: str, call: Call) -> bool:
        try:
            return self.add(op, call)
        except (InvalidNode, MayTrap):
            return False

    def put(self, op: str, *inputs: str, **attrs: Any) -> str:
        """Add a node, and return its result. Raises `InvalidNode`."""
        return self.insist(op, Call(inputs, attrs))

    def insist(self, op: str, call: Call) -> str:
        require(self.add(op, call), "out of scope")
        return self.builder.nodes[-1].id

    def add(self, op: str, call: Call) -> bool:
        """A node is kept if it is valid, in scope, and mostly decided."""
        if len(self.builder.nodes) >= self.scope.nodes[1]:
            return False
        draft = self.builder.draft(op, call.inputs, call.attrs, call.results)
        node = replace(draft, wires=call.wires) if call.wires else draft
        results, _ = node.infer(self.types)
        if any(t.size > _MAX_ELEMENTS or t.rank > _MAX_RANK for t in results):
            return False
        types = self.types | dict(zip(node.outputs, results, strict=True))
        if not self.scope.admits(node, types):
            return False
        held = self._features | {feature(node, types)}
        if not self.scope.steers_clear([*self.builder.nodes, node], types, held):
            return False
        for name in node.operands:  # only now: many leaves are drawn for nodes that do not fit
            if name not in self._bounds:
                leaves = (
                    self.builder.inputs if name in self.builder.inputs else self.builder.constants
                )
                self._bounds[name] = Bounds.of(leaves[name])
        bounds = evaluate_node(node, self._bounds)
        decided = bounds[node.id].decided
        if np.count_nonzero(decided) < _LEAST_DECIDED * decided.size:
            return False
        self._bounds |= bounds
        self._features = held
        self.builder.append(node, results)
        self._pool += [name for name in node.operands if name not in self._pool]
        self._pool += node.outputs
        return True

    def expose(self, name: str) -> None:
        """An inner value that is also an output must survive fusion."""
        self._exposed.append(name)

    def case(self, origin: str) -> Case | None:
        builder = self.builder
        if len(builder.nodes) < self.scope.nodes[0]:
            return None
        if self.chance(0.15):
            self.expose(self.rng.choice(builder.nodes).id)
        outputs = dict.fromkeys([*builder.unused(), *self._exposed])
        with suppress(InvalidNode):
            case = builder.case(outputs, origin, self.scope.opset or draw_opset(self.rng))
            needed = (at_opset(held, case.graph.opset) for held in self._features)
            if not self.scope.unsupported.isdisjoint(needed):
                case = builder.case(outputs, origin)
            bounds = {name: self._bounds[name] for name in case.graph.types}
            return EvaluatedCase(case.graph, case.inputs, origin, bounds=bounds)
        return None

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def dimension(self) -> int:
        return self.rng.choice(self._dimensions)

    def shape(self, rank: int) -> Shape:
        shape = [self.dimension() for _ in range(rank)]
        while math.prod(shape) > _MAX_ELEMENTS / 4:
            shape[shape.index(max(shape))] = 2
        return tuple(shape)

    def dtype(self, among: Sequence[str]) -> str:
        among = [dtype for dtype in among if dtype in self.scope.dtypes]
        if not among:
            raise InvalidNode("no dtype is in scope")
        return self.rng.choices(among, [_DTYPE_WEIGHTS.get(dtype, 1) for dtype in among])[0]

    def axis(self, rank: int) -> int:
        return self.rng.randrange(-rank, rank)

    def axes(self, rank: int, count: int | None = None) -> tuple[int, ...]:
        chosen = self.rng.sample(range(rank), self.rng.randint(1, rank) if count is None else count)
        return tuple(axis - rank * self.chance(0.3) for axis in chosen)

    def leaf(self, type_: TensorType, style: Style | None = None, constant: float = 0.5) -> str:
        """A new input or, with the given probability, a constant."""
        if type_.size > 4 * _MAX_ELEMENTS:
            raise InvalidNode("too large")
        return self.given(self._values.draw(type_, style), constant)

    def given(self, value: np.ndarray, constant: float) -> str:
        if self.chance(constant):
            return self.constant(value)
        return self.builder.input(value)

    def constant(self, value: np.ndarray) -> str:
        return self.builder.constant(value)

    def special(self, type_: TensorType) -> str:
        """A constant that algebraic simplifiers look for."""
        numbers = [0, 1, 1, 2] if type_.dtype in (*UNSIGNED, "bool") else [0, 1, 1, 2, -1]
        number = self.rng.choice([*numbers, 0.5] if type_.dtype in FLOATS else numbers)
        return self.constant(np.full(type_.shape, number).astype(type_.dtype))

    def existing(self, fits: Callable[[TensorType], bool]) -> str | None:
        """A value of the graph; recent ones are likelier, so that chains form."""
        found = [name for name in self._pool if fits(self.types[name])]
        if not found:
            return None
        return found[-1] if self.chance(0.6) else self.rng.choice(found)

    def operand(self, type_: TensorType) -> str:
        """A value of exactly this type."""
        reused = self.existing(lambda other: other == type_) if self.chance(0.4) else None
        return reused or self.leaf(type_)

    def partner(self, like: TensorType) -> str:
        """A value of this dtype that broadcasts against this shape."""
        if self.chance(0.4) and (reused := self.existing(lambda t: _broadcasts(t, like))):
            return reused
        if self.chance(0.4):
            return self.special(like.with_shape(self.rng.choice([(), (), (1,), like.shape])))
        shape = like.shape[self.rng.choice([0, self.rng.randint(0, like.rank)]) :]
        return self.leaf(like.with_shape(1 if self.chance(0.15) else n for n in shape))

    def first_operand(self, op: str) -> str:
        dtypes, ranks = first_operand_dtypes(op), PROPOSALS[op].ranks
        if op == "Where":
            dtypes = first_operand_dtypes("Identity")
        reused = self.existing(lambda type_: type_.dtype in dtypes and type_.rank in ranks)
        if reused and self.chance(0.95):
            return reused
        if self._pool and self.chance(0.6):
            raise InvalidNode("would start an unconnected branch")
        dtype = self._dtype if self._dtype in dtypes else self.dtype(dtypes)
        rank = self.rng.choices(ranks, [(1, 3, 4, 3, 2, 0.5)[rank] for rank in ranks])[0]
        return self.leaf(TensorType(dtype, self.shape(rank)), constant=0.1)


def _broadcasts(a: TensorType, b: TensorType) -> bool:
    pairs = zip(reversed(a.shape), reversed(b.shape), strict=False)
    return a.dtype == b.dtype and all(m == n or 1 in (m, n) for m, n in pairs)
