"""Register motifs, and add them to graphs, usually as near misses."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tensorhunt.generators.growth import Call, GrowingGraph
from tensorhunt.generators.values import Distribution, positive
from tensorhunt.graphs.operators import OPERATORS
from tensorhunt.graphs.tensors import DTYPES, FLOATS, Shape, TensorType

Build = Callable[["MotifBuilder", str], str]


@dataclass(frozen=True)
class Motif:
    """A function that builds an idiom, and the ranks and dtypes of the value it starts from."""

    build: Build  # takes the value that the motif starts from, and returns its result
    ranks: range
    dtypes: Sequence[str]


MOTIFS: dict[str, Motif] = {}
_MISSES = ("axis", "keepdims", "broadcast", "order", "constant", "dtype", "consumer", "operator")
_SIMILAR_OPS = {"Add": "Sub", "Sub": "Add", "Mul": "Div", "Div": "Mul", "ReduceMean": "ReduceSum"}
_SIMILAR_OPS |= {"Max": "Min", "Relu": "Abs", "Softmax": "LogSoftmax", "Tanh": "Erf"}


def motif(ranks: range = range(1, 5), dtypes: Sequence[str] = FLOATS) -> Callable[[Build], Build]:
    def register(build: Build) -> Build:
        MOTIFS[build.__name__] = Motif(build, ranks, dtypes)
        return build

    return register


class MotifBuilder:
    """Adds one motif's nodes to a graph, with one kind of near miss in one place or everywhere."""

    def __init__(self, g: GrowingGraph) -> None:
        self.g, self.rng, self.types = g, g.rng, g.types
        self.near_miss = None if g.chance(0.2) else self.rng.choice(_MISSES)
        self._places_to_skip = self.rng.choice([0, 0, 0, 1, 1, 2, None])  # None: deviate in all
        self._other_axis = self.rng.random()

    def add_motif(self, motif: Motif) -> None:
        g = self.g
        dtypes = DTYPES if self.near_miss == "dtype" else motif.dtypes
        x = g.find_value(lambda type_: type_.dtype in dtypes and type_.rank in motif.ranks)
        if x is None or g.chance(0.2):
            floats_only = set(dtypes) <= set(FLOATS)
            prefers_float32 = floats_only and "float32" in dtypes and "float32" in g.scope.dtypes
            dtype = "float32" if prefers_float32 and g.chance(0.5) else g.dtype(dtypes)
            rank = self.rng.choice(motif.ranks)
            # With equal dimensions, a wrong axis or broadcast still fits and goes unnoticed.
            shape = (min(g.dimension(), 5),) * rank if g.chance(0.3) else g.shape(rank)
            distribution = positive if g.chance(0.3) else None  # safe to divide by
            x = g.leaf(TensorType(dtype, shape), distribution, constant=0.05)
        motif.build(self, x)

    def __call__(self, op: str, *inputs: str, **attrs: Any) -> str:
        """Add a node and return its result, or raise `InvalidNode`."""
        return self._add(op, Call(inputs, attrs))

    def one_of(self, ops: str, x: str) -> str:
        """Apply one of the space-separated `ops` to `x`, as the dense generator proposes it."""
        op = self.rng.choice(ops.split())
        return self._add(op, self.g.propose(op, x))

    def maybe(self, ops: str, x: str, chance: float = 0.5) -> str:
        return self.one_of(ops, x) if self.g.chance(chance) else x

    def number(self, value: float, like: str) -> str:
        """Add a scalar constant with the dtype of the value `like`."""
        type_, shape = self.types[like], self.rng.choice([(), (), (1,)])
        if self._deviates("constant"):
            value = self.rng.choice([value * 2, value + 1, -value, value * 1.01, 0])
        if self._deviates("broadcast"):
            shape = self.rng.choice([(1,) * (type_.rank + 1), type_.shape[-1:], type_.shape])
        with np.errstate(all="ignore"):
            array = np.full(shape, value).astype(type_.dtype)
        return self.g.leaf_of(array, constant=0 if self._deviates("constant") else 1)

    def weights(self, like: str, shape: Shape, distribution: Distribution | None = None) -> str:
        type_ = self.types[like]
        if self._deviates("broadcast"):
            shape = self.rng.choice([(), (1, *shape), (*shape, 1), shape[:1], type_.shape])
        constant = 0 if self._deviates("constant") else 0.95
        return self.g.leaf(type_.with_shape(shape), distribution, constant)

    def _add(self, op: str, call: Call) -> str:
        result = self.g.add_call(*self._with_deviation(op, call))
        if self._deviates("consumer"):
            self.g.extra_outputs.append(result)
            if self.g.chance(0.5):
                self.g.try_add(self.rng.choice(["Neg", "Add", "Mul", "Transpose"]), result)
        return result

    def _with_deviation(self, op: str, call: Call) -> tuple[str, Call]:
        attrs, rank = dict(call.attrs), self.types[call.inputs[0]].rank
        if op in _SIMILAR_OPS and self._deviates("operator"):
            op = _SIMILAR_OPS[op]
        if len(call.inputs) == 2 and op != "Conv" and self._deviates("order"):
            call = replace(call, inputs=call.inputs[::-1])
        if "keepdims" in OPERATORS[op].defaults and self._deviates("keepdims"):
            attrs["keepdims"] = 1 - attrs.get("keepdims", 1)
        for key in {"axis", "axes", "perm"} & set(attrs) - set(call.wires):
            if rank and self._deviates("axis"):
                other = int(self._other_axis * rank)
                perm = tuple(self.rng.sample(range(rank), rank)) if other else tuple(range(rank))
                attrs[key] = {"axis": other, "axes": (other,), "perm": perm}[key]
        return op, replace(call, attrs=attrs)

    def _deviates(self, kind: str) -> bool:
        """Count a place that allows this kind of near miss, and tell whether it happens here."""
        if kind != self.near_miss or self._places_to_skip is None:
            return kind == self.near_miss
        self._places_to_skip -= 1
        return self._places_to_skip == -1
