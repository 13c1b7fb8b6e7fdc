"""The contract of an operator, the decorator that registers one, and common type rules."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from tensorhunt.graphs.bounds import Bounds
from tensorhunt.graphs.errors import InvalidNode, require
from tensorhunt.graphs.operators.schemas import lowest_opset
from tensorhunt.graphs.tensors import DTYPES, TensorType

TypeRule = Callable[..., TensorType | tuple[TensorType, ...]]
OpsetRule = Callable[..., int]  # takes the type rule's arguments; returns the lowest opset
BoundsRule = Callable[..., Bounds | tuple[Bounds, ...]]
Rule = TypeVar("Rule", bound=BoundsRule)
Operand = TypeVar("Operand")


@dataclass(frozen=True)
class Static:
    """An ONNX input that must be known at compile time, and that nodes hold as an attribute."""

    name: str
    dtype: str | None = "int64"  # None stands for the dtype of the first operand
    scalar: bool = False

    def check(self, computed: TensorType, *, narrow: bool) -> None:
        """Require that a computed value can serve as this input. `narrow` also admits int32."""
        indices = ("int32", "int64") if narrow else ("int64",)
        require(self.dtype != "int64" or computed.dtype in indices, f"`{self.name}` needs int64")
        fits = computed.size == 1 if self.scalar else computed.rank == 1
        require(fits, f"`{self.name}` has the wrong rank")


@dataclass(frozen=True)
class Operator:
    """An ONNX operator, with the rules that give the types and the bounds of its results.

    Both rules take operands by position and attributes by keyword. The attributes and their
    defaults are the bounds rule's keyword-only parameters, plus those of its family in `shared`.
    """

    name: str
    type_rule: TypeRule
    bounds_rule: BoundsRule
    static: Mapping[int, Static] = field(default_factory=dict)  # by position among ONNX's inputs
    since: OpsetRule | None = None  # the opset that the values of its attributes need, if any
    shared: Mapping[str, Any] = field(default_factory=dict)  # a family's attribute defaults

    @cached_property
    def defaults(self) -> Mapping[str, Any]:
        parameters = inspect.signature(self.bounds_rule).parameters.values()
        own = {p.name: p.default for p in parameters if p.kind is p.KEYWORD_ONLY}
        return {**self.shared, **own}

    @cached_property
    def static_names(self) -> frozenset[str]:
        return frozenset(static.name for static in self.static.values())

    @cached_property
    def _operands(self) -> list[inspect.Parameter]:
        parameters = inspect.signature(self.bounds_rule).parameters.values()
        return [p for p in parameters if p.kind not in (p.KEYWORD_ONLY, p.VAR_KEYWORD)]

    @property
    def is_variadic(self) -> bool:
        return self._operands[0].kind is inspect.Parameter.VAR_POSITIONAL

    def is_optional(self, position: int) -> bool:
        return position < len(self._operands) and self._operands[position].default is None

    def complete(self, attrs: Mapping[str, Any]) -> dict[str, Any]:
        """Return the attributes with their defaults filled in, or raise `InvalidNode`."""
        complete = {**self.defaults, **attrs}
        for key, value in complete.items():
            if key not in self.defaults:
                raise InvalidNode(f"{self.name} has no attribute {key!r}")
            if value is inspect.Parameter.empty:
                raise InvalidNode(f"{self.name} needs the attribute {key!r}")
        return complete

    def positions(self, operands: Sequence[Operand], gap: Operand) -> list[Operand]:
        """Place the operands at their positions among ONNX's inputs, with `gap` for static ones."""
        placed = list(operands)
        for position in sorted(self.static):
            if position < len(placed):
                placed.insert(position, gap)
        return placed

    def infer(
        self, operands: Sequence[TensorType | None], attrs: Mapping[str, Any], count: int
    ) -> tuple[tuple[TensorType, ...], int]:
        """Return the first `count` result types and the opset needed, or raise `InvalidNode`."""
        complete = self.complete(attrs)
        try:
            inferred = self.type_rule(*operands, **complete)
        except (ValueError, IndexError) as error:  # NumPy raises these on bad shapes and axes
            raise InvalidNode(f"{self.name}: {error}") from error
        results = (inferred if isinstance(inferred, tuple) else (inferred,))[:count]
        require(len(results) == count, f"{self.name} does not have {count} results")
        dtypes = tuple(self.positions([x.dtype if x else None for x in operands], None))
        made = tuple(result.dtype for result in results)
        opset = lowest_opset(self.name, dtypes, made, frozenset(attrs) - self.static_names)
        if opset is None or not all(dtype in DTYPES for dtype in (*dtypes, *made) if dtype):
            raise InvalidNode(f"{self.name} does not take {', '.join(filter(None, dtypes))}")
        return results, max(opset, self.since(*operands, **complete)) if self.since else opset

    def evaluate(
        self, operands: Sequence[Bounds | None], attrs: Mapping[str, Any]
    ) -> tuple[Bounds, ...]:
        results = self.bounds_rule(*operands, **{**self.shared, **attrs})
        return results if isinstance(results, tuple) else (results,)


OPERATORS: dict[str, Operator] = {}


def operator(
    name: str,
    type_rule: TypeRule,
    static: Mapping[int, Static] | None = None,
    since: OpsetRule | None = None,
    shared: Mapping[str, Any] | None = None,
) -> Callable[[Rule], Rule]:
    """Register the decorated function as the bounds rule of an ONNX operator."""

    def register(bounds_rule: Rule) -> Rule:
        OPERATORS[name] = Operator(name, type_rule, bounds_rule, static or {}, since, shared or {})
        return bounds_rule

    return register


def mode_since(mode: str, opset: int) -> OpsetRule:
    """Return a rule that asks for `opset` where some attribute has the value `mode`."""
    return lambda *_, **attrs: opset if mode in attrs.values() else 0


def same_type(x: TensorType, *_: TensorType | None, **__: Any) -> TensorType:
    """Give the result the type of the first operand."""
    return x


def broadcast(*operands: TensorType, **_: Any) -> TensorType:
    """Give the result the first operand's dtype and the broadcast shape of all operands."""
    first = operands[0]
    if all(x.shape == first.shape for x in operands):
        return first
    return first.with_shape(np.broadcast_shapes(*(x.shape for x in operands)))


def broadcast_to_first(x: TensorType, *others: TensorType | None, **_: Any) -> TensorType:
    """Give the result the type of the first operand, to which the others must broadcast."""
    require(broadcast(x, *filter(None, others)) == x, "an operand is larger than the first")
    return x
