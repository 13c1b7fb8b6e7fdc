"""Reductions along axes and over windows, cumulative operations, and sorting."""

from __future__ import annotations

import numpy as np

from ...building.outline import tuple_of
from ..builder import Builder, Value

_NUMPY_REDUCTIONS = (
    *("jnp.mean({x}, {axis})", "jnp.var({x}, {axis})", "jnp.linalg.norm({x}, axis={axis})"),
    *("jax.nn.softmax({x}, {axis})", "jax.nn.logsumexp({x}, {axis})", "jnp.any({x}, {axis})"),
    *("{x} - jnp.max({x}, {axis}, keepdims=True)", "{x} * jnp.sum({x}, {axis}, keepdims=True)"),
    *("jnp.sum({x} * {x}, {axis})", "jnp.sum(jnp.abs({x}), {axis})", "jnp.trace({x})"),
    *("jnp.count_nonzero({x}, {axis})", "jnp.searchsorted(jnp.arange(5), {x})"),
)


def reduction(b: Builder) -> None:
    x = b.operand(lambda x: x.rank)
    b.let(f"lax.reduce_{b.rng.choice(_combiners(x)).replace('add', 'sum')}({x}, {b.axes(x)})")


def _combiners(x: Value) -> list[str]:
    arithmetic, bitwise = ["add"] * 5 + ["max", "max", "min", "prod"], ["and", "or", "xor"]
    return bitwise if x.dtype == "bool" else arithmetic + bitwise if x.is_integer else arithmetic


def _monoid(b: Builder, x: Value) -> tuple[str, str]:
    """Draw an initial value and a function. One that may be applied twice takes any value."""
    name = b.rng.choice(_combiners(x))
    low, high = ("-jnp.inf", "jnp.inf")
    if x.is_integer:
        low, high = str(np.iinfo(x.dtype).min), str(np.iinfo(x.dtype).max)
    ones = "True" if x.dtype == "bool" else high if x.dtype.startswith("u") else "-1"
    identity = {"max": low, "min": high, "prod": "1", "and": ones}.get(name, "0")
    is_idempotent = name in ("max", "min", "and", "or")
    start = b.scalar(x.dtype) if is_idempotent and b.chance(0.3) else f"jnp.{x.dtype}({identity})"
    function = {"prod": "mul"}.get(
        name, f"bitwise_{name}" if name in ("and", "or", "xor") else name
    )
    if b.chance(0.15):  # JAX does not recognize this one, and XLA may not either
        return start, f"lambda p, q: lax.{function}(q, p)"
    return start.replace("jnp.", "np.", 1).replace("np.bfloat16", "jnp.bfloat16"), f"lax.{function}"


def general_reduction(b: Builder) -> None:
    x = b.operand(lambda x: x.rank)
    b.compute(f"lax.reduce({_reducing(b, x)}, {b.axes(x, fewest=0)})")


def _reducing(b: Builder, x: Value) -> str:
    """Write the operands, the initial values and the function, for one array or for two."""
    start, function = _monoid(b, x)
    if b.chance(0.8) or function.startswith("lambda"):
        return f"{x}, {start}, {function}"
    y = b.operand(shape=x.shape, reuse=0.5)
    other_start, other = _monoid(b, y)
    both = f"lambda p, q: ({function}(p[0], q[0]), ({other})(p[1], q[1]))"
    return f"({x}, {y}), ({start}, {other_start}), {both}"


def window_reduction(b: Builder) -> None:
    x = b.operand(lambda x: x.rank)
    chosen, ones = b.axes(x), (1,) * x.rank

    def drawn(*choices: int) -> tuple[int, ...]:
        return tuple(b.rng.choice(choices) if axis in chosen else 1 for axis in range(x.rank))

    window = tuple(
        b.one_of(1, 2, 2, 3, 4, size, size) if axis in chosen else 1
        for axis, size in enumerate(x.shape)
    )
    pads = [
        b.one_of(
            (0, 0),
            (1, 1),
            (size - 1, 0),
            (0, size - 1),
            (b.rng.randint(-1, 3), b.rng.randint(-1, 3)),
        )
        if axis in chosen or b.chance(0.1)
        else (0, 0)
        for axis, size in enumerate(window)
    ]
    strides = window if b.chance(0.15) else drawn(1, 1, 1, 2, 3)
    arguments = [window, strides, b.one_of("'VALID'", "'SAME'", tuple_of(pads), tuple_of(pads))]
    if b.chance(0.45):
        arguments += [b.one_of(ones, drawn(1, 2, 2, 3)) for _ in ("base", "window")]
    if np.prod(window) * x.elements.size > 2**22:
        raise ValueError("the reference would take too long")
    b.compute(f"lax.reduce_window({_reducing(b, x)}, {', '.join(map(str, arguments))})")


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
