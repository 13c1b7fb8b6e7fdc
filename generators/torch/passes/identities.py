"""Computations that a compiler folds away: neutral constants, round trips and pairs of views."""

from __future__ import annotations

import torch

from ...building.outline import list_of
from ..builder import Builder, Value
from ..statements.misses import nearly
from ..statements.views import copy_of, view_of
from ..tensors import DTYPES, FLOATS, any_dtype

_OF_CONSTANTS = (
    *("{} + 1", "{} - 1", "{} * 0", "-{}", "{} / 2", "{} // 2", "{}.exp()", "{}.cos()", "~{}"),
    *("{} > 0", "{} * 200", "{} ** 2", "{}.sign()", "{}.clamp(0, 1)", "{}.reciprocal()"),
)


def neutral_arithmetic(b: Builder) -> None:
    """Combine a tensor with one that is all zeros or all ones, or that only seems to be."""
    x = b.operand()
    sign, fill = b.one_of(("+", 0), ("+", 0), ("-", 0), ("*", 1), ("*", 1), ("/", 1), ("*", 0))
    operands = [x, _uniform(b, x, fill)]
    y = nearly(b, f" {sign} ".join(map(str, operands[:: b.one_of(1, 1, -1)])), 2)
    if b.chance(0.8):  # a result that became its operand would hide the pass's other faults
        nearly(b, b.one_of(f"{y} * 3", f"{y}.flatten().cumsum(0)", f"{y}.reshape(-1) / 2"))


def constant_chain(b: Builder) -> None:
    """Compute on a tensor of one value, which a compiler follows through views and arithmetic."""
    x = b.operand()
    y = _uniform(b, x, b.one_of(0, 1, 2, -3, 0.1, 2.5, 100, 2**24 + 1))

    def step() -> str:
        return b.one_written(
            *2 * [lambda: b.rng.choice(_OF_CONSTANTS).format(y)],
            lambda: view_of(b, y),
            lambda: f"{y}.{b.one_of('to', 'to', 'view')}({any_dtype(b.rng)})",
            lambda: f"{y}.{b.one_of('cumsum', 'cumsum', 'sum')}({b.axis(y)})",
        )

    for _ in range(b.one_of(1, 2, 3)):
        y = nearly(b, step())
    if b.chance(0.6):
        nearly(b, f"{b.operand(shape=y.shape)} {b.one_of('+', '*', '-')} {y}")


def copies(b: Builder) -> None:
    """Copy a tensor once or twice, in ways that a compiler may drop."""
    x = b.operand()
    if b.chance(0.1):
        b.do(f"torch.ops.aten._assert_tensor_metadata({x}, dtype={x}.dtype)", has_effects=False)

    def copy() -> str:
        whole = f"{b.axis(x)}, 0, {b.one_of(2**63 - 1, max(x.shape, default=1))}"
        return b.one_written(
            *4 * [lambda: copy_of(b, x)],
            lambda: f"{b.operand(shape=x.shape)}.slice_scatter({x}, {whole})",
            lambda: f"{b.operand(shape=x.shape)}.clone().copy_({x})",
            lambda: f"{x}.{b.one_of('ceil', 'floor', 'round', 'trunc', 'detach', 'conj')}()",
        )

    for _ in range(b.one_of(1, 1, 2)):
        x = nearly(b, copy(), 2)


def conversions(b: Builder) -> None:
    """Convert a tensor several times, or read its bits as other dtypes."""
    how, floats = b.one_of("to", "to", "view"), b.chance(0.7)
    x = y = b.operand(lambda value: value.dtype.is_floating_point or not floats)
    if how == "view":
        dtypes = [t for t in DTYPES if t != torch.bool and _bytes(t) == _bytes(x.dtype)]
    else:
        dtypes = [*(FLOATS if floats else DTYPES), x.dtype]
    for _ in range(b.one_of(2, 2, 3)):
        source = x if b.chance(0.15) else y
        dtype = b.rng.choice([t for t in dtypes if t != source.dtype])
        y = nearly(b, f"{source}.{how}({dtype})")


def view_pair(b: Builder) -> None:
    """Permute or reshape a tensor, and then undo that or do something that looks the same."""
    x = b.operand(lambda value: value.rank > 1)
    if b.chance(0.5):
        order = b.rng.sample(range(x.rank), x.rank)
        back = b.one_of(sorted(range(x.rank), key=order.__getitem__), order)
        first, second = ([n - b.one_of(0, 0, x.rank) for n in axes] for axes in (order, back))
        steps = [f"permute({first})", f"permute({second})"]
    else:
        shapes = [b.one_of([-1], x.shape[::-1], [1, *x.shape], x.shape), x.shape]
        shapes[1][b.rng.randrange(x.rank)] = b.one_of(-1, x.shape[0])
        steps = [f"{b.one_of('view', 'reshape')}({b.size_text(shape)})" for shape in shapes]
    y = nearly(b, f"{nearly(b, f'{x}.{steps[0]}')}.{steps[1]}")
    nearly(b, b.one_of(f"{y} + 1", f"{y} * {x}", f"torch.cat({list_of([y, x])})"))


def _uniform(b: Builder, x: Value, fill: float) -> Value:
    """Add a tensor that broadcasts with `x` and has one value."""
    shape = b.one_of(x.shape, x.shape, x.shape, x.shape[1:], [], [2, *x.shape])
    dtype = b.one_of(x.dtype, x.dtype, any_dtype(b.rng))
    code = b.one_of(
        *2 * [f"torch.full({b.size_text(shape)}, {fill}, dtype={dtype})"],
        f"torch.full_like({x}, {fill})",
        f"{x}.new_ones({b.size_text(shape)}) * {fill}",
        f"torch.tensor({fill}, dtype={dtype}).expand({b.size_text(shape)})",
        f"{x} * 0 + {fill}",
    )
    return nearly(b, code)


def _bytes(dtype: torch.dtype) -> int:
    return int(torch.ones((), dtype=dtype).element_size())
