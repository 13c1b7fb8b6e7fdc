"""Reductions along axes and over windows, cumulative operations, and sorting."""

from __future__ import annotations

import math

import numpy as np

from ...building.builder import Rejected
from ...building.outline import tuple_of
from .. import arrays
from ..builder import Builder, Value

_NUMPY_REDUCTIONS = (
    *("jnp.mean({x}, {axis})", "jnp.var({x}, {axis})", "jnp.linalg.norm({x}, axis={axis})"),
    *("jax.nn.softmax({x}, {axis})", "jax.nn.logsumexp({x}, {axis})", "jnp.any({x}, {axis})"),
    *("{x} - jnp.max({x}, {axis}, keepdims=True)", "{x} * jnp.sum({x}, {axis}, keepdims=True)"),
    *("jnp.sum({x} * {x}, {axis})", "jnp.sum(jnp.abs({x}), {axis})", "jnp.trace({x})"),
    *("jnp.count_nonzero({x}, {axis})", "jnp.searchsorted(jnp.arange(5), {x})"),
)
_REDUCTIONS = {"add": "sum", "mul": "prod"}
_MOST_WINDOW_ELEMENTS = 2**22  # of all windows together, which the reference copies


def reduction(b: Builder) -> None:
    x = b.operand(lambda x: x.rank)
    _reduced(b, x, b.axes(x))


def several_reductions(b: Builder) -> None:
    """Reduce one array in a few ways, and feed some results back, as a normalization does."""
    x = b.operand(lambda x: x.rank)
    axes = b.axes(x)
    for _ in range(b.one_of(2, 2, 3)):
        axes = axes if b.chance(0.6) else b.axes(x)
        reduced = _reduced(b, x, axes)
        if b.chance(0.5):
            kept = tuple(axis for axis in range(x.rank) if axis not in axes)
            spread = b.let(f"lax.broadcast_in_dim({reduced}, {tuple_of(x.shape)}, {kept})")
            x = b.let(f"lax.{b.one_of('sub', 'add', 'max', 'min')}({x}, {spread})")


def _reduced(b: Builder, x: Value, axes: tuple[int, ...]) -> Value:
    name = _combiner(b, x).removeprefix("bitwise_")
    return b.let(f"lax.reduce_{_REDUCTIONS.get(name, name)}({x}, {axes})")


def _combiner(b: Builder, x: Value) -> str:
    arithmetic = () if x.dtype == "bool" else (*["add"] * 5, "max", "max", "min", "mul")
    has_bits = x.is_integer or x.dtype == "bool"
    return b.one_of(
        *arithmetic, *(("bitwise_and", "bitwise_or", "bitwise_xor") if has_bits else ())
    )


def _monoid(b: Builder, x: Value) -> tuple[str, str]:
    """Draw a function's name and its identity, which JAX demands as the initial value."""
    name, library = _combiner(b, x), "np" if hasattr(np, x.dtype) else "jnp"
    return f"{library}.{x.dtype}({arrays.identity(name, x.dtype)})", f"lax.{name}"


def general_reduction(b: Builder) -> None:
    x = b.operand(lambda x: x.rank)
    b.compute(f"lax.reduce({_reducing(b, x)}, {b.axes(x, fewest=0)})")


def _reducing(b: Builder, x: Value) -> str:
    """Write the operands, the initial values and the function, for one array or for two."""
    start, function = _monoid(b, x)
    if b.chance(0.7):
        return f"{x}, {start}, {function}"
    if b.chance(0.5):  # JAX does not recognize this one, and XLA may not either
        return f"{x}, {start}, lambda p, q: {function}(q, p)"
    y = b.operand(shape=x.shape, reuse=0.5)
    other_start, other = _monoid(b, y)
    both = f"lambda p, q: ({function}(p[0], q[0]), {other}(p[1], q[1]))"
    return f"({x}, {y}), ({start}, {other_start}), {both}"


def window_reduction(b: Builder) -> None:
    x = b.operand(lambda x: x.rank)
    chosen = b.axes(x)

    def per_axis(*choices: int) -> tuple[int, ...]:
        return tuple(b.rng.choice(choices) if axis in chosen else 1 for axis in range(x.rank))

    drawn = (b.one_of(1, 2, 2, 3, 4, size, size) for size in x.shape)
    window = tuple(size if axis in chosen else 1 for axis, size in enumerate(drawn))
    if math.prod(window) * x.elements.size > _MOST_WINDOW_ELEMENTS:
        raise Rejected
    strides = window if b.chance(0.15) else per_axis(1, 1, 1, 2, 3)
    pads = tuple_of(_padding(b, n) if axis in chosen else (0, 0) for axis, n in enumerate(window))
    arguments = [window, strides, b.one_of("'VALID'", "'SAME'", pads, pads)]
    if b.chance(0.45):  # the dilations of the operand and of the window
        arguments += [b.one_of(per_axis(1), per_axis(1, 2, 2, 3)) for _ in range(2)]
    b.compute(f"lax.reduce_window({_reducing(b, x)}, {', '.join(map(str, arguments))})")


def _padding(b: Builder, window: int) -> tuple[int, int]:
    at_random = b.rng.randint(-1, 3), b.rng.randint(-1, 3)
    return b.one_of((0, 0), (1, 1), (window - 1, 0), (0, window - 1), at_random)


def position(b: Builder) -> None:
    x = b.operand(lambda x: x.rank)
    dtype = b.palette.index_dtype if max(x.shape) < 128 else "int32"
    b.let(f"lax.{b.one_of('argmax', 'argmin')}({x}, {b.rng.randrange(x.rank)}, {dtype!r})")


def cumulative(b: Builder) -> None:
    x = b.operand(lambda x: x.rank)
    axis, reverse = b.rng.randrange(x.rank), ", reverse=True" if b.chance(0.3) else ""
    if b.chance(0.15) and x.shape[axis] < 20:
        b.let(f"lax.associative_scan(lax.{b.one_of('add', 'max')}, {x}, axis={axis}{reverse})")
    else:
        name = b.one_of("cumsum", "cumsum", "cumsum", "cumprod", "cummax", "cummin", "cumlogsumexp")
        b.let(f"lax.{name}({x}, {axis}{reverse})")


def sort(b: Builder) -> None:
    x = b.operand(lambda x: x.rank)
    axis = b.rng.randrange(x.rank)
    if b.chance(0.25):
        b.compute(f"lax.top_k({x}, {b.rng.randint(1, min(x.shape[-1], 9))})")
    elif b.chance(0.3):
        name, descending = b.one_of("sort", "argsort"), b.chance(0.5)
        b.let(f"jnp.{name}({x}, {axis}{', descending=True' if descending else ''})")
    else:
        operands = [x, *(b.operand(shape=x.shape, reuse=0.5) for _ in range(b.one_of(0, 1, 1, 2)))]
        keys = b.rng.randint(1, len(operands))
        b.compute(f"lax.sort({tuple_of(operands)}, {axis}, {b.chance(0.6)}, {keys})")


def numpy_reduction(b: Builder) -> None:
    x = b.operand(lambda x: x.rank)
    b.let(b.rng.choice(_NUMPY_REDUCTIONS).format(x=x, axis=b.rng.randrange(x.rank)))
