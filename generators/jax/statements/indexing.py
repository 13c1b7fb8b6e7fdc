"""Dynamic slices, gathers and scatters, with starts that may be out of range."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from ...building.outline import tuple_of
from .. import arrays
from ..builder import Builder, Value

_SCATTERS = ("", "", "_add", "_add", "_add", "_sub", "_mul", "_min", "_max")
_AT_METHODS = ("set", "set", "add", "add", "subtract", "multiply", "min", "max")


def dynamic_slice(b: Builder) -> None:
    x = b.operand(lambda x: x.rank)
    sizes = window_sizes(b, x)
    b.let(f"lax.dynamic_slice({x}, {starts(b, x, sizes)}, {tuple_of(sizes)}{wrapping(b)})")


def dynamic_update(b: Builder) -> None:
    x = b.operand(lambda x: x.rank)
    fitting = [v for v in b.values if v.dtype == x.dtype and v is not x and _fits_into(v, x)]
    if fitting and b.chance(0.6):
        update = b.one_recent(fitting)
    else:
        update = b.new_array(window_sizes(b, x), x.dtype)
    b.let(f"lax.dynamic_update_slice({x}, {update}, {starts(b, x, update.shape)}{wrapping(b)})")


def _fits_into(update: Value, x: Value) -> bool:
    return update.rank == x.rank and all(own <= size for own, size in zip(update.shape, x.shape))


def window_sizes(b: Builder, x: Value) -> list[int]:
    chosen = b.axes(x)
    return [
        min(b.one_of(1, max(size - 1, 1), b.rng.randint(1, max(size, 1)), (size + 1) // 2), size)
        if axis in chosen
        else size
        for axis, size in enumerate(x.shape)
    ]


def starts(b: Builder, x: Value, sizes: list[int]) -> str:
    zero = f"jnp.{b.palette.index_dtype}(0)"
    room = (length - size for length, size in zip(x.shape, sizes))
    return tuple_of(b.index(min(n, 100)) if n or b.chance(0.15) else zero for n in room)


def wrapping(b: Builder) -> str:
    """Write whether JAX counts a negative start from the end, or leaves it for XLA to clamp."""
    return ", allow_negative_indices=False" if b.chance(0.5) else ""


@dataclass(frozen=True)
class _Windows:
    """How a gather or a scatter pairs windows with its operand."""

    indices: str
    dimension_numbers: str
    sizes: list[int]  # of a window, along each axis of the operand
    shape: list[int]  # of the gather's result, or of the scatter's updates
    keywords: str


def gather(b: Builder) -> None:
    x = b.operand(lambda x: x.rank)
    w = _windows(b, x)
    numbers = f"lax.GatherDimensionNumbers({w.dimension_numbers})"
    fill = ", fill_value=1" if "'fill'" in w.keywords else ""
    b.let(f"lax.gather({x}, {w.indices}, {numbers}, {tuple_of(w.sizes)}{w.keywords}{fill})")


def scatter(b: Builder) -> None:
    x = b.operand(lambda x: x.rank)
    w = _windows(b, x)
    numbers = f"lax.ScatterDimensionNumbers({w.dimension_numbers})"
    updates = b.operand(shape=w.shape, dtype=x.dtype, reuse=0.6)
    b.let(
        f"lax.scatter{b.rng.choice(_SCATTERS)}({x}, {w.indices}, {updates}, {numbers}{w.keywords})"
    )


def _windows(b: Builder, x: Value) -> _Windows:
    rng, axes = b.rng, range(x.rank)
    batched = [axis for axis in axes if b.chance(0.15)][: x.rank - 1]
    free = [axis for axis in axes if axis not in batched]
    indexed = rng.sample(free, b.one_of(1, 1, rng.randint(1, len(free))))
    dropped = [axis for axis in free if b.chance(0.6 if axis in indexed else 0.1)]
    kept = [axis for axis in free if axis not in dropped]
    sizes = [
        b.one_of(size, size, rng.randint(1, size)) if axis in kept else 1
        for axis, size in enumerate(x.shape)
    ]
    batch = [(x.shape[axis], axis) for axis in batched]
    batch += [(b.one_of(1, 2, 3, b.size()), -1) for _ in range(b.one_of(0, 1, 1, 1, 2))]
    rng.shuffle(batch)
    window_axes = sorted(rng.sample(range(len(batch) + len(kept)), len(kept)))
    shape = [size for size, _ in batch]
    for position, axis in zip(window_axes, kept):
        shape.insert(position, sizes[axis])
    numbers = [window_axes, dropped, indexed]
    if batched:
        numbers += [batched, [[axis for _, axis in batch].index(axis) for axis in batched]]
    mode = b.one_of("clip", "clip", "fill", "fill", "promise_in_bounds")
    margin = 0 if mode == "promise_in_bounds" else b.one_of(0, 1, 3)
    highs = [x.shape[axis] - sizes[axis] + 1 + margin for axis in indexed]
    indices = index_array(b, [*(size for size, _ in batch), len(indexed)], -margin, highs)
    promises = (
        f", {name}=True" for name in ("unique_indices", "indices_are_sorted") if b.chance(0.1)
    )
    keywords = f", mode={mode!r}{''.join(promises)}"
    return _Windows(indices, ", ".join(map(tuple_of, numbers)), sizes, shape, keywords)


def index_array(b: Builder, shape: list[int], low: int, highs: list[int]) -> str:
    """Write indices from `low` up to a limit for each component, as an argument or a constant."""
    dtype = b.palette.index_dtype
    low = 0 if dtype.startswith("u") else low
    highs = [min(high, np.iinfo(dtype).max) for high in highs]
    if b.chance(0.1):
        axis = b.rng.randrange(len(shape))
        return f"lax.broadcasted_iota({dtype!r}, {tuple_of(shape)}, {axis})"
    if math.prod(shape) <= 12 and b.chance(2 * b.constant_share):
        values = np.random.default_rng(b.rng.getrandbits(32)).integers(low, highs, shape)
        return f"jnp.array({values.tolist()}, {dtype!r})"
    return b.argument(arrays.random_indices(b.rng, shape, low, highs, dtype)).name


def subscript(b: Builder) -> None:
    """Read or update through NumPy's notation, as most users do."""
    x = b.operand(lambda x: x.rank)
    count = b.one_of(1, 2, 3, b.size())
    parts = (_subscript_part(b, size, count) for size in x.shape[: b.rng.randint(1, x.rank)])
    place = f"{x}.at[{', '.join(parts)}]"
    mode = b.one_of("'clip'", "'drop'")
    read = b.let(f"{place}.get(mode='clip')")
    if b.chance(0.7):
        del b.statements[-1], b.usable[-1]  # it was read only for its shape
        update = b.operand(shape=b.one_of(read.shape, read.shape, []), dtype=x.dtype, reuse=0.5)
        b.let(f"{place}.{b.rng.choice(_AT_METHODS)}({update}, mode={mode})")


def _subscript_part(b: Builder, size: int, count: int) -> str:
    start = b.rng.randrange(size)
    return b.one_written(
        lambda: b.one_of(":", "::2", "::-1", "1:", ":-1", f"{start}::3", f"{start}:", str(start)),
        lambda: b.one_of(":", "1::2", f":{start + 1}", "-1"),
        lambda: b.index(min(size - 1, 100)),
        lambda: index_array(b, [count], -1, [size + 1]),
    )
