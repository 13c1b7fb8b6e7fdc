"""Everyday arithmetic, and calls of any operator in the release's catalogue."""

from __future__ import annotations

import torch

from ...building.outline import list_of
from ..builder import Builder
from ..catalogue.arguments import Call
from ..catalogue.operators import Operator, families, weights
from ..tensors import any_dtype
from .writes import writable

_GUESSES = 120
_OPERATORS = ("+", "+", "-", "*", "*", "/", "//", "%", "<", ">=", "==", "&", "|", "^", "<<", ">>")
_UNARY = ("abs", "neg", "relu", "sin", "tanh", "sigmoid", "exp", "sign", "square", "floor")
_REDUCTIONS = ("sum", "sum", "amax", "amin", "mean", "argmax", "argmin", "any", "prod", "var")
_SCANS = ("cumsum", "cumsum", "softmax", "log_softmax", "cumprod", "cummax", "max", "min")


def pointwise(b: Builder) -> None:
    x = b.operand()
    sign = b.rng.choice(_OPERATORS[:5] if b.chance(0.6) else _OPERATORS)

    def other() -> object:
        shape = b.one_of(x.shape, x.shape, x.shape[1:], [b.one_of(1, n) for n in x.shape])
        return b.operand(shape=shape)

    code = b.one_written(
        lambda: f"{x} {sign} {other()}",
        lambda: f"{x} {sign} {other()}",
        lambda: f"{x} {sign} {b.number(x)}",
        lambda: f"{x} {sign} {b.number(x)}",
        lambda: f"{b.number(x)} {sign} {x}",
        lambda: f"{x}.{b.rng.choice(_UNARY)}()",
        lambda: f"{x}.to({any_dtype(b.rng)})",
        lambda: f"torch.where({x} > {b.number(x)}, {other()}, {b.one_of(x.name, b.number(x))})",
    )
    b.let(code)


def reduction(b: Builder) -> None:
    x = b.operand()
    if b.chance(0.35):
        b.compute(f"{x}.{b.rng.choice(_SCANS)}({b.axis(x)})")
        return
    axes = b.one_of(str(b.axis(x)), list_of(b.rng.sample(range(x.rank), min(x.rank, 2))))
    b.let(f"{x}.{b.rng.choice(_REDUCTIONS)}({b.one_of('', axes, axes, f'{axes}, keepdim=True')})")


def product(b: Builder) -> None:
    """Add a matrix product, in one of its spellings."""
    x = b.operand(lambda value: value.rank and value.dtype != torch.bool)
    inner, outer = x.shape[-1], b.size()
    equation = f"...i,ji->{b.one_of('...j', 'j...', '...ij')}"

    def other(*shape: int) -> object:
        return b.operand(shape=shape, dtype=x.dtype)

    code = b.one_written(
        lambda: f"{x} @ {other(*x.shape[:-2][b.one_of(0, 9) :], inner, outer)}",
        lambda: f"{x} @ {other(inner, outer)} + {other(*b.one_of([outer], [], [1, outer]))}",
        lambda: f"{x} @ {other(inner)}",
        lambda: f"F.linear({x}, {other(outer, inner)}, {b.one_of(None, other(outer))})",
        lambda: f"torch.einsum({equation!r}, {x}, {other(outer, inner)})",
    )
    b.let(code)


def windows_and_back(b: Builder) -> None:
    """Add an operator on windows and its inverse, whose arguments no guess would make fit."""
    sides = [b.rng.randint(3, 8) for _ in range(b.one_of(1, 2, 2, 3))]
    x = b.new_tensor([b.one_of(1, 2), b.size(), *sides], any_dtype(b.rng, floats=True), "ordinary")
    size = b.one_of(1, 2, 3)
    window = f"{size}, stride={size + b.one_of(0, 1)}, padding={b.one_of(0, 1)}"
    if len(sides) == 2 and b.chance(0.5):
        window = f"{size}, {b.one_of(1, 2)}, {b.one_of(0, 1, 2)}, {b.one_of(1, 2, 3)}"
        b.let(f"F.fold({b.let(f'F.unfold({x}, {window})')} * 2, {sides}, {window})")
    else:  # the windows do not overlap, or an element could be written twice
        values, indices = b.compute(f"F.max_pool{len(sides)}d({x}, {window}, return_indices=True)")
        b.let(f"F.max_unpool{len(sides)}d({values}, {indices}, {window}, output_size={sides})")


def any_operator(b: Builder, name: str = "") -> None:
    family = families()[name] if name else _draw(b, in_place=False)
    b.attempt(lambda: b.compute(Call(b, b.rng.choice(family)).code()), _GUESSES)


def any_operator_in_place(b: Builder) -> None:
    operator = b.rng.choice(_draw(b, in_place=True))
    first = operator.parameters[0]

    def guess() -> None:
        x = writable(b)
        targets = x if first.type == "Tensor" else list_of([x])
        b.do(Call(b, operator).code({first.name: targets}))

    b.attempt(guess, _GUESSES // 4)


def _draw(b: Builder, *, in_place: bool) -> list[Operator]:
    found = weights(b.aims.operators, in_place)
    return families()[b.rng.choices(list(found), list(found.values()))[0]]
