"""Terms are the typed expressions that rewrite rules match and build."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tensorhunt.graphs.node import OMITTED, Node, Opaque
from tensorhunt.graphs.operators import OPERATORS
from tensorhunt.graphs.operators.attributes import conformed
from tensorhunt.graphs.tensors import FLOATS, UNKNOWN, Array, Shape, TensorType


@dataclass(frozen=True)
class Head:
    """The root of a term: an operator with its attributes, or a leaf. Calling it builds a term."""

    op: str
    attrs: tuple[tuple[str, Any], ...] = ()
    result: int = 0  # which of the node's results is meant
    results: int = 1
    opaque: tuple[str, Opaque] | None = None  # if set, `op` is "opaque", which no rule matches

    def node(self, inputs: tuple[str, ...], outputs: tuple[str, ...]) -> Node:
        if self.opaque:
            return Node(self.opaque[0], inputs, outputs, opaque=self.opaque[1])
        return Node(self.op, inputs, outputs, dict(self.attrs))

    def __call__(self, *args: "Term") -> "Term":
        """Apply the operator to these operands, or raise `InvalidNode`."""
        operands = [None if arg.type == UNKNOWN else arg.type for arg in args]
        types, _ = OPERATORS[self.op].infer(operands, dict(self.attrs), self.results)
        return Term(self, args, types[self.result])

    def __getitem__(self, attr: str) -> Any:
        return OPERATORS[self.op].complete(dict(self.attrs))[attr]

    def with_attrs(self, **attrs: Any) -> "Head":
        return head(self.op, **dict(self.attrs) | attrs)


def head(op: str, **attrs: Any) -> Head:
    return Head(op, tuple(sorted(attrs.items())))


@dataclass(frozen=True, eq=False)
class Term:
    """A typed tensor expression, as rewrite rules match and build it: a head with its operands."""

    head: Head
    args: tuple["Term", ...]
    type: TensorType
    value: Array | None = field(default=None, repr=False)  # set for constants only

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
        """Return a scalar constant of this term's dtype."""
        value = np.array(number).astype(self.dtype)
        return Term(head("number", dtype=self.dtype, value=number), (), TensorType.of(value), value)

    def __add__(self, other: "Term | float") -> "Term":
        return apply("Add", self, self._as_term(other))

    def __sub__(self, other: "Term | float") -> "Term":
        return apply("Sub", self, self._as_term(other))

    def __mul__(self, other: "Term | float") -> "Term":
        return apply("Mul", self, self._as_term(other))

    def __truediv__(self, other: "Term | float") -> "Term":
        return apply("Div", self, self._as_term(other))

    def __matmul__(self, other: "Term") -> "Term":
        return apply("MatMul", self, other)

    def __neg__(self) -> "Term":
        """Negate the term. ONNX has no Neg for unsigned dtypes, so those are subtracted from 0."""
        return self.like(0) - self if self.dtype.startswith("u") else apply("Neg", self)

    def __invert__(self) -> "Term":
        return apply("Not", self)

    def _as_term(self, other: "Term | float") -> "Term":
        return other if isinstance(other, Term) else self.like(other)


def leaf(name: str, type_: TensorType, value: Array | None = None) -> Term:
    return Term(head("leaf", name=name), (), type_, value)


ABSENT = leaf(OMITTED, UNKNOWN)  # stands for an optional operand that is left out


def apply(op: str, *args: Term, **attrs: Any) -> Term:
    """Build the term for an ONNX operator on these operands, or raise `InvalidNode`."""
    return head(op, **conformed(op, attrs))(*args)


def transpose(x: Term, perm: Shape) -> Term:
    return apply("Transpose", x, perm=tuple(perm))


def reshape(x: Term, shape: Shape) -> Term:
    return apply("Reshape", x, shape=shape, allowzero=1 if 0 in shape else None)


def concat(axis: int, *parts: Term) -> Term:
    return apply("Concat", *parts, axis=axis)


def pad_image(x: Term, pads: Shape) -> Term:
    return apply("Pad", x, pads=(0, 0, *pads[: x.rank - 2], 0, 0, *pads[x.rank - 2 :]))


def slice_(x: Term, axis: int, start: int, end: int) -> Term:
    return apply("Slice", x, starts=(start,), ends=(end,), axes=(axis,))


def halves(x: Term, axis: int) -> tuple[Term, Term]:
    size = x.shape[axis]
    return slice_(x, axis, 0, size // 2), slice_(x, axis, size // 2, size)
