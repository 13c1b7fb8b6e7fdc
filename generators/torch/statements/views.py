"""Views, copies that change nothing, and operators that only move elements."""

from __future__ import annotations

import math

import torch

from ...building.builder import Rejected
from ...building.outline import list_of, tuple_of
from ..builder import Builder, Value
from ..tensors import DTYPES, INTEGERS


def view(b: Builder) -> None:
    b.compute(view_of(b, b.operand()))


def shared_argument(b: Builder) -> None:
    """Add an argument that is a view of another argument, or the very same tensor."""
    base = b.operand(lambda value: value.name in b.outline.inputs, reuse=1)
    code = base.name if b.chance(0.2) else view_of(b, base)
    if ".shape" in code or not b.tensor_argument(code).tensor.numel():
        raise Rejected


def no_op(b: Builder) -> None:
    b.let(copy_of(b, b.operand()))


def movement(b: Builder) -> None:
    x = b.operand(lambda value: value.rank)
    axis, count = b.axis(x), b.one_of(2, 2, 3)
    size = x.shape[axis]

    def joined() -> str:
        parts = [x, *(b.operand(shape=x.shape) for _ in range(count - 1))]
        return f"torch.{b.one_of('cat', 'cat', 'stack')}({list_of(parts)}, {axis})"

    def gathered() -> str:
        shape = [*x.shape]
        shape[axis] = b.size()
        return f"{x}.gather({axis}, {b.indices(shape, size)})"

    padding = tuple_of(b.rng.choices((0, 1, 2, -1), k=b.one_of(2, 4)))
    code = b.one_written(
        lambda: f"{x}.flip({axis})",
        lambda: f"{x}.flip({list_of(range(x.rank))})",
        lambda: f"{x}.roll({b.one_of(1, 2, -1, size + 1)}{b.one_of('', f', {axis}')})",
        lambda: f"{x}.repeat({list_of(b.one_of(1, 2) for _ in range(x.rank + b.one_of(0, 1)))})",
        lambda: f"{x}.repeat_interleave({count}{b.one_of('', f', {axis}')})",
        lambda: f"{x}.flatten()",
        lambda: f"{x}.reshape({reshaped(b, x)})",
        lambda: f"F.pad({x}, {padding}, value={b.number(x)})",
        lambda: f"F.pad({x}, {padding}, {b.one_of('reflect', 'replicate', 'circular')!r})",
        lambda: f"{x}.{b.one_of('tril', 'triu')}({b.one_of(0, 1, -1)})",
        lambda: f"{x}.index_select({axis}, {b.indices([b.size()], size)})",
        lambda: f"{x}[{advanced_subscript(b, x)}]",
        joined,
        joined,
        gathered,
    )
    b.let(code)


def view_of(b: Builder, x: Value) -> str:
    axis, other = b.axis(x), b.axis(x)
    size = x.shape[axis] if x.rank else 1
    length = b.rng.randint(1, max(size, 1))
    return b.one_written(
        *4 * [lambda: f"{x}[{subscript(b, x)}]"],
        lambda: f"{x}.transpose({axis}, {other})",
        lambda: f"{x}.permute({list_of(b.rng.sample(range(x.rank), x.rank))})",
        lambda: f"{x}.view({reshaped(b, x)})",
        lambda: f"{x}.{b.one_of('flatten', 'squeeze', 'detach', 't')}()",
        lambda: f"{x}.unsqueeze({axis})",
        lambda: (
            f"{x}.expand({list_of([b.size(), *(b.size() if n == 1 else -1 for n in x.shape)])})"
        ),
        lambda: f"{x}.narrow({axis}, {b.rng.randint(0, size - length)}, {length})",
        lambda: f"{x}.unfold({axis}, {b.one_of(length, 1, 2)}, {b.rng.randint(1, 4)})",
        lambda: f"{x}.diagonal({b.one_of(0, 0, 1, -1, 2)}, {axis}, {other})",
        lambda: f"{x}.as_strided({strided_window(b, x)})",
        lambda: f"{x}.view({_other_dtype(b, x)})",
        lambda: f"{x}.{b.one_of(f'split({length}, ', 'chunk(2, ', 'unbind(')}{axis})",
    )


def copy_of(b: Builder, x: Value) -> str:
    """Write an expression that has the values of `x`, and that a compiler may therefore drop."""
    axis = b.axis(x)
    return b.one_of(
        *3 * [f"{x}.clone()"],
        f"{x}.clone(memory_format=torch.contiguous_format)",
        f"{x}.contiguous()",
        f"{x} {b.one_of('+ 0', '- 0', '* 1', '/ 1', '** 1')}",
        f"{x}.to({x.dtype}, copy=True)",
        f"{x}.to({b.rng.choice(DTYPES)}).to({x.dtype})",
        f"torch.cat([{x}], {axis})",
        f"F.pad({x}, (0, 0))",
        f"{x}.repeat({[1] * x.rank})",
        f"{x}.flip({axis}).flip({axis})",
        f"torch.zeros_like({x}).copy_({x})",
        f"{x} + torch.zeros_like({x})",
        f"{x} * torch.ones({b.size_text(x.shape)})",
    )


def subscript(b: Builder, x: Value) -> str:
    """Write a subscript of slices and numbers, whose result is a view."""

    def part(size: int) -> str:
        start = b.rng.randrange(size or 1)
        stop = b.rng.randint(start + 1, size + 1)
        bounds = b.one_of(
            f"{start}:", f":{stop}", f"{start}:{stop}", f"{start - size}:", ":-1", ":"
        )
        step = b.one_of("", "", ":2", ":3")
        return b.one_of(":", ":", str(start), str(start - size), *4 * [bounds + step])

    if not x.rank:
        return b.one_of("...", "None")
    if b.chance(0.2):
        return f"..., {part(x.shape[-1])}"
    parts = [part(size) for size in x.shape[: b.rng.randint(1, x.rank)]]
    if b.chance(0.1):
        parts.insert(b.rng.randint(0, len(parts)), "None")
    return ", ".join(parts)


def advanced_subscript(b: Builder, x: Value, *, unique: bool = False) -> str:
    """Write a subscript with one or two tensors or lists of indices in it."""
    count = b.rng.randint(1, x.rank)
    chosen = b.rng.sample(range(count), b.one_of(1, 1, min(2, count)))
    length = b.rng.randint(1, min(x.shape[axis] for axis in chosen)) if unique else b.size()

    def part(axis: int, size: int) -> str:
        if axis not in chosen:
            return b.one_of(":", ":", "1:", "0")
        if length <= min(size, 5) and b.chance(0.3):
            return str(b.rng.sample(range(-size, 0) if b.chance(0.3) else range(size), length))
        if length <= size and b.chance(0.15):
            return f"torch.arange({b.integer_text(length)})"
        return b.indices([length], size, unique=unique).name

    return ", ".join(part(axis, size) for axis, size in enumerate(x.shape[:count]))


def reshaped(b: Builder, x: Value) -> str:
    """Write another shape with as many elements."""
    left, shape = math.prod(x.shape), []
    for _ in range(b.one_of(0, 1, 1, 2)):
        shape.append(b.rng.choice([n for n in range(1, min(left, 70) + 1) if left % n == 0]))
        left //= shape[-1]
    return b.size_text(b.rng.sample([*shape, -1], len(shape) + 1))


def strided_window(b: Builder, x: Value) -> str:
    """Write sizes, strides and an offset that stay inside `x`, which must own all its storage."""
    tensor = x.tensor
    is_whole = tensor.untyped_storage().nbytes() == tensor.numel() * tensor.element_size()
    shape = [b.one_of(1, 2, 3, b.size()) for _ in range(b.one_of(1, 2, 2, 3))]
    strides = [b.one_of(1, 1, 2, 3, 0, *tensor.stride(), *shape) for _ in shape]
    room = tensor.numel() - 1 - sum((n - 1) * stride for n, stride in zip(shape, strides))
    if not (is_whole and tensor.is_contiguous() and room >= 0):
        raise Rejected
    return f"{tuple_of(shape)}, {tuple_of(strides)}{b.one_of('', f', {b.rng.randint(0, room)}')}"


def _other_dtype(b: Builder, x: Value) -> object:
    """Choose a dtype to view `x` as. Most bytes are no valid bool."""
    if x.dtype == torch.bool:
        raise Rejected
    return b.rng.choice(INTEGERS if b.chance(0.8) else DTYPES[:-1])
