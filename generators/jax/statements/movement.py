"""Primitives that only move elements, with all of their arguments."""

from __future__ import annotations

import math

from ...building.outline import list_of, tuple_of
from .. import arrays
from ..builder import Builder, Value

_NUMPY_FUNCTIONS = (
    *("jnp.roll({x}, {shift}, {axis})", "jnp.repeat({x}, 2, {axis})", "jnp.diff({x}, axis={axis})"),
    *("jnp.tril({x}, {shift})", "jnp.triu({x}, {shift})", "jnp.diagonal({x}, {shift})"),
    *("jnp.pad({x}, 2, 'reflect')", "jnp.pad({x}, 1, 'edge')", "jnp.pad({x}, 1, 'wrap')"),
    *("jnp.stack([{x}, {x}], {axis})", "jnp.unstack({x}, axis={axis})", "jnp.tile({x}, 2)"),
    *(
        "jnp.rot90({x})",
        "jnp.diag({x}, {shift})",
        "jnp.expand_dims({x}, {axis})",
        "jnp.squeeze({x})",
    ),
)


def transpose(b: Builder) -> None:
    x = b.operand(lambda x: x.rank > 1)
    b.let(f"lax.transpose({x}, {tuple_of(b.rng.sample(range(x.rank), x.rank))})")


def reshape(b: Builder) -> None:
    x = b.operand()
    order = f", {tuple_of(b.rng.sample(range(x.rank), x.rank))}" if b.chance(0.1) else ""
    b.let(f"lax.reshape({x}, {tuple_of(regrouped(b, x.shape))}{order})")


def regrouped(b: Builder, shape: list[int]) -> list[int]:
    """Merge, split, add or drop a few axes, and leave the others as they are."""
    shape = list(shape)
    for _ in range(b.one_of(1, 1, 2, 3)):
        at = b.rng.randint(0, len(shape))
        size = math.prod(shape[at : at + 1])
        factor = b.rng.choice([n for n in range(1, min(size, 64) + 1) if size % n == 0] or [1])
        split = [factor, size // factor]
        if b.chance(0.45):
            shape[at : at + 2] = [math.prod(shape[at : at + 2])]
        elif b.chance(0.15):
            shape = (
                [n for n in shape if n != 1] if b.chance(0.5) else b.rng.sample(shape, len(shape))
            )
        else:
            shape[at : at + 1] = b.rng.sample(split, 2)
    return shape


def broadcast(b: Builder) -> None:
    x = b.operand()
    rank = x.rank + b.one_of(0, 1, 1, 1, 2)
    axes = sorted(b.rng.sample(range(rank), x.rank))
    sizes = dict(zip(axes, x.shape))
    shape = [sizes[n] if sizes.get(n, 1) != 1 else b.size() for n in range(rank)]
    b.let(f"lax.broadcast_in_dim({x}, {tuple_of(shape)}, {tuple_of(axes)})")


def reverse(b: Builder) -> None:
    x = b.operand(lambda x: x.rank)
    b.let(f"lax.rev({x}, {b.axes(x)})")


def static_slice(b: Builder) -> None:
    x = b.operand(lambda x: x.rank)
    chosen = b.axes(x)
    parts = (
        _part(b, size) if axis in chosen else (0, size, 1) for axis, size in enumerate(x.shape)
    )
    starts, limits, strides = zip(*parts)
    b.let(f"lax.slice({x}, {starts}, {limits}{f', {strides}' if max(strides) > 1 else ''})")


def _part(b: Builder, size: int) -> tuple[int, int, int]:
    """Draw a start, a limit and a stride. They favour the ends, where padding and joints lie."""
    start = min(b.one_of(0, 0, 1, 2, b.rng.randint(0, size), size - 1), max(size - 1, 0))
    limit = b.one_of(size, size, size - 1, size - 2, start + 1, b.rng.randint(start, size))
    return start, min(max(limit, start + 1), size), b.one_of(1, 1, 1, 2, 2, 3)


def pad(b: Builder) -> None:
    x = b.operand(lambda x: x.rank)
    b.let(f"lax.pad({x}, {padding_value(b, x)}, {tuple_of(padding(b, x))})")


def padding(b: Builder, x: Value) -> list[tuple[int, int, int]]:
    chosen = b.axes(x)
    amounts = (0, 0, 1, 1, 2, 3, -1, -2) if b.chance(0.4) else (0, 1, 1, 2, 3)
    return [
        (b.rng.choice(amounts), b.rng.choice(amounts), b.one_of(0, 0, 0, 1, 1, 2))
        if axis in chosen
        else (0, 0, 0)
        for axis in range(x.rank)
    ]


def padding_value(b: Builder, x: Value) -> str:
    """Mostly write an identity, so that the padding can be folded into what reads it."""
    identity = arrays.identity(b.one_of("add", "add", "add", "add", "max", "min"), x.dtype)
    return f"jnp.{x.dtype}({identity})" if b.chance(0.65) else b.scalar(x.dtype)


def concatenate(b: Builder) -> None:
    x = b.operand(lambda x: x.rank)
    axis, parts = b.rng.randrange(x.rank), [x]
    for _ in range(b.one_of(1, 1, 2, 3)):
        shape = [*x.shape[:axis], b.one_of(x.shape[axis], 1, b.size()), *x.shape[axis + 1 :]]
        parts.append(b.operand(shape=shape, dtype=x.dtype, reuse=0.6))
    b.let(f"lax.concatenate({list_of(b.rng.sample(parts, len(parts)))}, {axis})")


def split(b: Builder) -> None:
    x = b.operand(lambda x: x.rank)
    axis = b.rng.randrange(x.rank)
    first = b.rng.randint(1, x.shape[axis] - 1)
    b.compute(f"lax.split({x}, {(first, x.shape[axis] - first)}, {axis})")


def numpy_function(b: Builder) -> None:
    x = b.operand(lambda x: x.rank)
    axis, shift = b.rng.randrange(x.rank), b.one_of(-2, -1, 0, 1, 1, 2)
    b.compute(b.rng.choice(_NUMPY_FUNCTIONS).format(x=x, axis=axis, shift=shift))
