"""Arithmetic on positions, and loads whose addresses or sizes depend on data."""

from __future__ import annotations

import torch

from ...building.builder import Rejected
from ..builder import Builder, Value
from .elementwise import binary, changed, large
from .reductions import reduced

_SMALL = (2, 3, 4, 5, 7, 8, 16, 100)
# A kernel computes positions in 32 bits where it can, and these make the results need more.
_LARGE = (2**15 + 1, 10**5, 10**6, 2**24 + 1, 10**8, 10**9, 2**31 - 1, 2**31, 2**40 + 5)


def position_arithmetic(b: Builder) -> None:
    """Compute with the positions along an axis, which a compiler folds into its indexing."""
    x = large(b)
    axis = b.rng.randrange(x.rank)
    value = _formula(b, _positions(b, x, axis))
    if x.rank > 1 and b.chance(0.4):
        other = _positions(b, x, b.rng.randrange(x.rank))
        value = _formula(b, b.let(f"{value} {b.one_of('+', '-', '-', '*')} {other}"))
    bound = b.one_of(0, 1, 2, b.integer_text(x.shape[axis]), int(value.tensor.median()))
    code = b.one_of(
        f"torch.where({value} {b.one_of('<', '>=', '==')} {bound}, {x}, {b.number(x)})",
        f"{x} + {value} % {b.rng.choice(_SMALL)}",
        f"{value}.to({b.one_of(torch.float32, torch.float64, torch.int32, x.dtype)})",
        f"{x}.index_select({axis}, {value}.flatten() % {x}.shape[{axis}])",
        f"{x}.long() + {value}",
    )
    result = b.let(code)
    if b.chance(0.3):
        reduced(b, result, [b.rng.randrange(result.rank)])


def lookup(b: Builder) -> None:
    """Load by indices that are given, or that a reduction or a search has just computed."""
    x = changed(b, large(b), 0.4)
    axis = b.rng.randrange(x.rank)
    size, before = x.shape[axis], ":, " * axis
    shape = [b.one_of(1, b.size()) if n == axis else s for n, s in enumerate(x.shape)]

    def best() -> Value:
        keys = b.operand(shape=x.shape)
        return b.let(f"{keys}.{b.one_of('argmax', 'argmin')}({axis}, keepdim=True)")

    def wrapped() -> Value:
        index = b.indices([b.size()], size)
        shifted = f"({index} {b.one_of('+ 1', '- 2', '* 2')})"
        return b.let(
            b.one_of(f"{shifted} % {size}", f"{shifted}.clamp(0, {size - 1})", f"~{index}")
        )

    def search() -> str:
        edges = b.let(f"{b.new_tensor([b.size()], x.dtype, 'whole')}.sort().values")
        return f"torch.bucketize({x}, {edges}, right={b.chance(0.5)})"

    code = b.one_written(
        lambda: f"{x}.gather({axis}, {b.indices(shape, size)})",
        lambda: f"{x}.gather({axis}, {best()})",
        lambda: f"{x}.scatter({axis}, {best()}, {b.number(x)})",
        lambda: f"torch.zeros_like({x}).scatter({axis}, {best()}, 1)",
        lambda: f"{x}[{before}{b.indices(b.one_of([b.size()], [2, b.size()], [1]), size)}]",
        lambda: f"{x}[{before}{wrapped()}]",
        lambda: f"F.embedding({b.indices([b.one_of(2, 5), b.size()], x.shape[0])}, {x})",
        search,
    )
    result = changed(b, b.let(code), 0.4)
    if result.rank and b.chance(0.4):
        reduced(b, result, [b.rng.randrange(result.rank)])


def selection(b: Builder) -> None:
    """Keep the elements that a mask selects. Kernels over those have 64-bit indices."""
    x = large(b)
    axis = b.rng.randrange(x.rank)
    mask = b.new_tensor(b.one_of([x.shape[axis]], x.shape[axis:]), torch.bool, "ordinary")
    result = b.let(f"{x}[{':, ' * axis}{mask}]")
    if min(result.shape) < 2:
        raise Rejected

    def step(y: Value) -> Value:
        return b.one_written(
            lambda: b.let(f"{y} * 2 + 1"),
            lambda: b.let(f"{y}.{b.one_of('cumsum', 'flip', 'softmax')}({b.axis(y)})"),
            lambda: binary(b, y, reduced(b, y, [b.rng.randrange(y.rank)], keeps=True)),
        )

    step(step(result) if b.chance(0.5) else result)
    b.aim_at("data-dependent sizes", 1)


def _positions(b: Builder, x: Value, axis: int) -> Value:
    """Add the positions along an axis of `x`, in a shape that broadcasts to it."""
    dtype = ", dtype=torch.int32" if b.chance(0.15) else ""
    size, step = b.integer_text(x.shape[axis]), b.one_of(3, -1, -2, b.rng.choice(_LARGE))
    bounds = b.one_of(size, size, size, f"-3, {size} - 3", f"0, {size} * {step}, {step}")
    trailing = f"[:{', None' * (x.rank - 1 - axis)}]" if axis < x.rank - 1 else ""
    return b.let(f"torch.arange({bounds}{dtype}){trailing}")


def _formula(b: Builder, value: Value) -> Value:
    code = value.name
    for _ in range(b.one_of(1, 2, 2, 3)):
        number = b.rng.choice(_LARGE if b.chance(0.18) else _SMALL) * b.one_of(1, 1, 1, -1)
        code = b.one_of(
            *2 * [f"({code} {sign} {number})" for sign in ("*", "//", "%")],
            f"({code} + {number})",
            f"({number} - {code})",
            f"{code}.div({number}, rounding_mode='trunc')",
            f"{code}.{b.one_of('fmod', 'clamp_min', 'clamp_max')}({number})",
            f"{code}.{b.one_of('abs', 'square', 'long', 'int')}()",
            f"({code} {b.one_of('>>', '<<', '&', '^')} {b.one_of(1, 3, 20)})",
        )
    return b.let(code)
