"""Typed terms: the language in which rules are written."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from graphs.graph import OMITTED, Node, Opaque
from graphs.operators import OPERATORS
from graphs.operators.attributes import conformed
from graphs.tensors import FLOATS, UNKNOWN, Array, Shape, TensorType


@dataclass(frozen=True)
class Head:
    """A node without its operands, or a leaf. Calling it applies it to terms."""

    op: str
    attrs: tuple[tuple[str, Any], ...] = ()
    result: int = 0  # which of the node's results is meant
    results: int = 1
    opaque: tuple[str, Opaque] | None = None  # its operator is then "opaque", which no rule names

    def node(self, inputs: tuple[str, ...], outputs: tuple[str, ...]) -> Node:
        if self.opaque:
            return Node(self.opaque[0], inputs, outputs, opaque=self.opaque[1])
        return Node(self.op, inputs, outputs, dict(self.attrs))

    def __call__(self, *args: "Term") -> "Term":
        """Raises `InvalidNode`."""
        operands = [None if arg.type == UNKNOWN else arg.type for arg in args]
        types, _ = OPERATORS[self.op].infer(operands, dict(self.attrs), self.results)
        return Term(self, args, types[self.result])

    def __getitem__(self, attr: str) -> Any:
        return OPERATORS[self.op].complete(dict(self.attrs))[attr]

    def changed(self, **attrs: Any) -> "Head":
        return head(self.op, **dict(self.attrs) | attrs)


def head(op: str, **attrs: Any) -> Head:
    return Head(op, tuple(sorted(attrs.items())))


@dataclass(frozen=True, eq=False)
class Term:
    head: Head
    args: tuple["Term", ...]
    type: TensorType
    value: Array | None = field(default=None, repr=False)  # of a constant

    @property
    def dtype(self) -> str:
        return self.type.dtype

    @property
    def shape(self) -> Shape:
        return self.type.shape

    @property
    def rank(self) -> int:
        return self.type.rank

    @property
    def is_float(self) -> bool:
        return self.dtype in FLOATS

    def is_all(self, number: float) -> bool:
        return self.value is not None and bool(np.all(self.value == number))

    def like(self, number: float) -> "Term":
        """A scalar constant of this term's dtype."""
        value = np.array(number).astype(self.dtype)
        return Term(head("number", dtype=self.dtype, value=number), (), TensorType.of(value), value)

    def __add__(self, other: "Term | float") -> "Term":
        return apply("Add", self, self._beside(other))

    def __sub__(self, other: "Term | float") -> "Term":
        return apply("Sub", self, self._beside(other))

    def __mul__(self, other: "Term | float") -> "Term":
        return apply("Mul", self, self._beside(other))

    def __truediv__(self, other: "Term | float") -> "Term":
        return apply("Div", self, self._beside(other))

    def __matmul__(self, other: "Term") -> "Term":
        return apply("MatMul", self, other)

    def __neg__(self) -> "Term":
        """ONNX has no Neg for unsigned types."""
        return self.like(0) - self if self.dtype.startswith("u") else apply("Neg", self)

    def __invert__(self) -> "Term":
        return apply("Not", self)

    def _beside(self, other: "Term | float") -> "Term":
        return other if isinstance(other, Term) else self.like(other)


def leaf(name: str, type_: TensorType, value: Array | None = None) -> Term:
    return Term(head("leaf", name=name), (), type_, value)


NOTHING = leaf(OMITTED, UNKNOWN)


def apply(op: str, *args: Term, **attrs: Any) -> Term:
    return head(op, **conformed(op, attrs))(*args)


def transpose(x: Term, perm: Shape) -> Term:
    return apply("Transpose", x, perm=tuple(perm))


def reshape(x: Term, shape: Shape) -> Term:
    attrs: Mapping[str, Any] = {"allowzero": 1} if 0 in shape else {}
    return apply("Reshape", x, shape=tuple(shape), **attrs)


def concat(axis: int, *parts: Term) -> Term:
    return apply("Concat", *parts, axis=axis)


def halves(x: Term, axis: int) -> tuple[Term, Term]:
    size = x.shape[axis]
    first, second = (
        apply("Slice", x, starts=(start,), ends=(end,), axes=(axis,))
        for start, end in ((0, size // 2), (size // 2, size))
    )
    return first, second
