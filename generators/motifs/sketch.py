"""The language in which motifs are written, and the near misses that bend any of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from generators.growth import PROPOSALS, Call, Growth
from generators.values import Style, positive
from graphs.errors import require
from graphs.operators import OPERATORS
from graphs.tensors import DTYPES, FLOATS, Shape, TensorType

Draw = Callable[["Sketch", str], str]


@dataclass(frozen=True)
class Motif:
    draw: Draw  # given the value that it starts from
    ranks: range
    dtypes: Sequence[str]


MOTIFS: dict[str, Motif] = {}
_BENDS = ("axis", "keepdims", "broadcast", "order", "constant", "dtype", "consumer", "operator")
_NEIGHBOURS = {"Add": "Sub", "Sub": "Add", "Mul": "Div", "Div": "Mul", "ReduceMean": "ReduceSum"}
_NEIGHBOURS |= {"Max": "Min", "Relu": "Abs", "Softmax": "LogSoftmax", "Tanh": "Erf"}


def motif(ranks: range = range(1, 5), dtypes: Sequence[str] = FLOATS) -> Callable[[Draw], Draw]:
    def register(draw: Draw) -> Draw:
        MOTIFS[draw.__name__] = Motif(draw, ranks, dtypes)
        return draw

    return register


class Sketch:
    """Calling it adds a node. One kind of bend strikes one place that it fits, or all of them."""

    def __init__(self, growth: Growth) -> None:
        self.g, self.rng, self.types = growth, growth.rng, growth.types
        self.bend = None if growth.chance(0.2) else self.rng.choice(_BENDS)
        self._countdown = self.rng.choice([0, 0, 0, 1, 1, 2, None])
        self._other_axis = self.rng.random()

    def draw(self, motif: Motif) -> None:
        g = self.g
        dtypes = DTYPES if self.bend == "dtype" else motif.dtypes
        x = g.existing(lambda type_: type_.dtype in dtypes and type_.rank in motif.ranks)
        if x is None or g.chance(0.2):
            usual = (
                set(dtypes) <= set(FLOATS) and "float32" in dtypes and "float32" in g.scope.dtypes
            )
            dtype = "float32" if usual and g.chance(0.5) else g.dtype(dtypes)
            rank = self.rng.choice(motif.ranks)
            # On equal sides a wrong axis or broadcast still fits, and so goes unnoticed.
            shape = (min(g.dimension(), 5),) * rank if g.chance(0.3) else g.shape(rank)
            style = positive if g.chance(0.3) else None  # fit to divide by
            x = g.leaf(TensorType(dtype, shape), style, constant=0.05)
        motif.draw(self, x)

    def __call__(self, op: str, *inputs: str, **attrs: Any) -> str:
        """Raises `InvalidNode`."""
        return self._add(op, Call(inputs, attrs))

    def any(self, ops: str, x: str) -> str:
        """One of these operators on `x`, with attributes as the dense generator chooses them."""
        op = self.rng.choice(ops.split())
        require(self.types[x].rank in PROPOSALS[op].ranks, "the wrong rank")
        return self._add(op, PROPOSALS[op].propose(self.g, x))

    def maybe(self, ops: str, x: str, chance: float = 0.5) -> str:
        return self.any(ops, x) if self.g.chance(chance) else x

    def number(self, value: float, like: str) -> str:
        type_, shape = self.types[like], self.rng.choice([(), (), (1,)])
        if self._strikes("constant"):
            value = self.rng.choice([value * 2, value + 1, -value, value * 1.01, 0])
        if self._strikes("broadcast"):
            shape = self.rng.choice([(1,) * (type_.rank + 1), type_.shape[-1:], type_.shape])
        with np.errstate(all="ignore"):
            array = np.full(shape, value).astype(type_.dtype)
        return self.g.given(array, constant=0 if self._strikes("constant") else 1)

    def weights(self, like: str, shape: Shape, style: Style | None = None) -> str:
        type_ = self.types[like]
        if self._strikes("broadcast"):
            shape = self.rng.choice([(), (1, *shape), (*shape, 1), shape[:1], type_.shape])
        constant = 0 if self._strikes("constant") else 0.95
        return self.g.leaf(type_.with_shape(shape), style, constant)

    def _add(self, op: str, call: Call) -> str:
        result = self.g.insist(*self._bent(op, call))
        if self._strikes("consumer"):
            self.g.expose(result)
            if self.g.chance(0.5):
                self.g.grow(self.rng.choice(["Neg", "Add", "Mul", "Transpose"]), result)
        return result

    def _bent(self, op: str, call: Call) -> tuple[str, Call]:
        attrs, rank = dict(call.attrs), self.types[call.inputs[0]].rank
        if op in _NEIGHBOURS and self._strikes("operator"):
            op = _NEIGHBOURS[op]
        if len(call.inputs) == 2 and op != "Conv" and self._strikes("order"):
            call = replace(call, inputs=call.inputs[::-1])
        if "keepdims" in OPERATORS[op].defaults and self._strikes("keepdims"):
            attrs["keepdims"] = 1 - attrs.get("keepdims", 1)
        for key in {"axis", "axes", "perm"} & set(attrs) - set(call.wires):
            if rank and self._strikes("axis"):
                other = int(self._other_axis * rank)
                perm = tuple(self.rng.sample(range(rank), rank)) if other else tuple(range(rank))
                attrs[key] = {"axis": other, "axes": (other,), "perm": perm}[key]
        return op, replace(call, attrs=attrs)

    def _strikes(self, bend: str) -> bool:
        if bend != self.bend or self._countdown is None:
            return bend == self.bend
        self._countdown -= 1
        return self._countdown == -1
