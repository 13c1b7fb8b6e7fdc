"""Find an operator's ordinary call, from which the sweep changes one thing at a time."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from random import Random
from typing import Any

import torch
from torch.utils._pytree import tree_leaves

from ....functions.aims import Aims
from ....functions.calling.conditions import EVERYTHING
from ...building.builder import Rejected
from ...building.outline import Outline
from ..builder import Builder, Value
from ..catalogue.arguments import AXIS, Call
from ..catalogue.operators import Operator, pointwise_families
from ..tensors import Palette, Shape
from .operands import HARMLESS, Operand

# The rows are too many to be unrolled, and each fills a vector and leaves a tail.
ROWS, COLUMNS = 9, 19

_SHAPES = (*[(ROWS, COLUMNS)] * 3, (2, ROWS, COLUMNS), (COLUMNS,), (2, 4, 6, 10), (ROWS, ROWS))
_GUESSES, _COMPARED = 240, 8
_MOST_ELEMENTS = 1500
_TRIVIAL = re.compile(r"[01(), \[\]]+|\[x\d+]")  # as in a window of 1, or a list of one tensor
_HARDER = {"NaNs": "special", "magnitudes": "extremes"}
_NARROW = {torch.float16, torch.bfloat16}
_NAME = re.compile(r"\bx\d+\b")


@dataclass(frozen=True)
class Draft:
    """A call of an operator, in parts that a factor can change."""

    operator: Operator
    arguments: Mapping[str, str]  # the code of each, by parameter
    known: Mapping[str, Operand]  # by variable. The arguments need not read them all
    guess: Call  # it can propose other arguments that suit these
    grad: bool = False
    is_dynamic: bool = False
    written: Mapping[str, str] = field(default_factory=dict)  # code in the place of an operand
    out: Any = None  # the dtype of a tensor for `out=`
    reader: str = ""  # method calls on each result, in the same kernel

    @property
    def code(self) -> str:
        code = self.operator.called_with(self.arguments)
        return _NAME.sub(lambda name: self.written.get(name[0], name[0]), code)

    @property
    def operands(self) -> dict[str, Operand]:
        return {name: self.known[name] for name in _NAME.findall(self.code)}

    @property
    def data(self) -> list[str]:
        """Name the operands that hold neither indices nor a mask."""
        return [name for name, operand in self.operands.items() if operand.is_data]

    def giving(self, parameter: str, value: object) -> Draft:
        return replace(self, arguments={**self.arguments, parameter: str(value)})

    def changing(self, names: Any, **changes: Any) -> Draft:
        changed = {name: replace(self.known[name], **changes) for name in names}
        return replace(self, known={**self.operands, **changed})

    def resized(self, new: Callable[[int], int]) -> Draft:
        """Map the sizes of all operands, and the limits of their indices."""

        def operand(old: Operand) -> Operand:
            indices = old.indices and range(new(old.indices.stop))
            return replace(old, shape=tuple(map(new, old.shape)), indices=indices)

        return replace(self, known={name: operand(old) for name, old in self.operands.items()})

    def inputs(self, values: str) -> dict[str, str]:
        first, found = self.data[:1], {}
        for name, operand in self.operands.items():
            has_gradient = self.grad and operand.dtype.is_floating_point and not operand.values
            code = operand.code(self._values_for(operand, values), is_first=name in first)
            found[name] = code + ".requires_grad_()" * has_gradient
        return found

    def _values_for(self, operand: Operand, values: str) -> str:
        """Adapt a set of values to this call, so that all correct formulas agree on the result.

        A compiler may leave out a cast to 16 bits. In a product of many elements, the order decides
        whether a partial result overflows. A short element-wise formula can take harder values.
        """
        dtypes = {self.known[name].dtype for name in self.data}
        is_narrowed = bool(dtypes & _NARROW) and operand.dtype not in _NARROW
        if values == "magnitudes" and (is_narrowed or "prod" in self.code):
            return "ordinary"
        if not operand.dtype.is_floating_point:
            return "ordinary" if is_narrowed and values == "infinities" else values
        is_short = len(self.data) < 3 and self.operator.name in pointwise_families()
        return _HARDER.get(values, values) if is_short else values


@dataclass(frozen=True)
class _OneShape(Palette):
    """Gives the first operand of every guess its own sizes."""

    def shape(self, rng: Random) -> list[int]:
        return list(self.sizes[1:])


class _PlainBuilder(Builder):
    """Gives a guess new contiguous operands of one dtype, and notes what each is for."""

    def __init__(self, rng: Random, dtype: Any) -> None:
        palette = _OneShape((3, *rng.choice(_SHAPES)), (dtype,), False, False)
        super().__init__(rng, Aims(EVERYTHING), palette, Outline("torch"))
        self.known: dict[str, Operand] = {}

    def operand(self, *_: Any, shape: Shape | None = None, dtype: Any = None, **__: Any) -> Value:
        return self.new_tensor(shape, dtype)

    def new_tensor(self, shape: Shape | None = None, dtype: Any = None, kind: str = "") -> Value:
        shape = self.palette.shape(self.rng) if shape is None else shape
        is_mask = dtype == torch.bool
        dtype, values = dtype if is_mask else self.palette.dtypes[0], HARMLESS if kind else ""
        return self._added(Operand(tuple(shape), dtype, 0, values=values, is_mask=is_mask))

    def indices(self, shape: Shape, limit: int, *, unique: bool = False) -> Value:
        operand = Operand(tuple(shape), torch.int64, 0, indices=range(limit), is_unique=True)
        return self._added(operand)

    def let(self, code: str) -> Value:
        """Leave an expression inside the call. A sort is done ahead, on values that are ordered."""
        name, _, methods = code.partition(".")
        if name not in self.known:
            return Value(code, self.evaluate(code))
        self.known[name] = replace(self.known[name], suffix=f".{methods}", values="ties")
        return Value(name, self.variables[name])

    def number(self, like: Value | None = None) -> str:
        return str(self.one_of(2, 3) if like is not None else self.one_of(0.25, 2, 3))

    def _added(self, operand: Operand) -> Value:
        name = f"x{len(self.known) + 1}"
        self.known[name] = operand = replace(operand, seed=self.rng.randrange(100))
        if math.prod(operand.shape) > _MOST_ELEMENTS:
            raise Rejected
        if operand.is_data:
            fill = 0.5 if operand.dtype.is_floating_point else 1
            self.variables[name] = torch.full(operand.shape, fill, dtype=operand.dtype)
        else:
            self.variables[name] = self.evaluate(operand.code(HARMLESS, is_first=False))
        return Value(name, self.variables[name])


def guesses(spellings: list[Operator], rng: Random, keenness: float) -> Iterator[Draft]:
    """Yield calls that run, and whose results are neither empty nor large.

    The first guesses are of float32, and give an optional argument with the chance `keenness`.
    """
    for number in range(_GUESSES):
        is_early, operator = number < _GUESSES // 8, rng.choice(spellings)
        dtypes = [torch.float32] * 4 + ([] if is_early else [torch.int64, torch.complex64])
        b = _PlainBuilder(rng, rng.choice(dtypes))
        guess = Call(
            b, operator, keenness if is_early else max(keenness, rng.choice([0, 0.3, 0.6]))
        )
        with suppress(Exception):
            result = b.evaluate(guess.code())
            results = filter(torch.is_tensor, tree_leaves(result))
            if all(0 < tensor.numel() <= 4 * _MOST_ELEMENTS for tensor in results):
                arguments = {name: str(value) for name, value in guess.arguments.items()}
                yield Draft(operator, arguments, b.known, guess)


def ordinary_call(spellings: list[Operator], rng: Random, keenness: float) -> Draft | None:
    """Choose the best of a few calls that run, or return None if no guess does."""
    return max(islice(guesses(spellings, rng, keenness), _COMPARED), key=_merit, default=None)


def _merit(call: Draft) -> tuple[object, ...]:
    """Prefer float32, no argument that leaves nothing to do, and enough elements, but no more."""
    operands = call.operands.values()
    sizes = [math.prod(operand.shape) for operand in operands]
    texts = (text for name, text in call.arguments.items() if not AXIS.match(name))
    return (
        all(operand.dtype == torch.float32 for operand in operands if operand.is_data),
        -sum(bool(_TRIVIAL.fullmatch(text)) for text in texts),
        -sum(operand.is_mask for operand in operands),
        -sum(max(ROWS * COLUMNS - size, 0) for size in sizes) // max(len(sizes), 1),
        -sum(sizes),
    )
