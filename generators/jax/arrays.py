"""Write the code that makes an array: an argument with random values, or a constant."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

import jax.numpy as jnp
import numpy as np

from ..building.outline import tuple_of

Shape = Sequence[int]

_NARROW_FLOATS, _NARROW_INTEGERS = ("float8_e4m3fn", "float8_e5m2"), ("int4", "uint4")
NARROW_DTYPES = (*_NARROW_FLOATS, *_NARROW_INTEGERS)  # only a theme of their own draws these
FLOATS = {
    **{"float32": 40, "float16": 4, "bfloat16": 5, "float64": 12},
    **dict.fromkeys(_NARROW_FLOATS, 0),
}
INTEGERS = {
    **{"int32": 22, "int8": 4, "int16": 2, "int64": 8},
    **{"uint32": 5, "uint8": 4, "uint16": 1, "uint64": 2},
    **dict.fromkeys(_NARROW_INTEGERS, 0),
}
DTYPES = {**FLOATS, **INTEGERS, "bool": 3, "complex64": 3, "complex128": 1}
_INDEX_DTYPES = {"int32": 14, "uint32": 3, "int8": 1, "uint8": 1, "int16": 0.5, "int64": 4}
_NEED_X64 = ("float64", "int64", "uint64", "complex128")

_SMALL_SIZES = (1, 1, 2, 2, 3, 3, 4, 4, 5, 6, 7, 8)
_AROUND_VECTORS = (9, 15, 16, 17, 31, 32, 33, 63, 64, 65)
# Past these XLA splits a reduction, tiles a product, uses threads, or calls a library.
_PAST_THRESHOLDS = (40, 64, 100, 128, 129, 256, 513, 1024, 1025, 2048, 4096, 4097, 8200, 33000)
_DIVISIBLE_SIZES = (4, 6, 8, 8, 12, 16, 24)
_RANK_WEIGHTS = (3, 28, 40, 20, 8, 1)
MOST_ELEMENTS = 2**18

_FLOAT_VALUES = {
    "ordinary": "normal(size={shape})",
    "whole": "integers(-9, 10, {shape})",
    "small": "integers(-2, 3, {shape})",
    "positive": "uniform(0.5, 3, {shape})",
    "fractions": "uniform(0.1, 0.9, {shape})",
    "extreme": "choice([np.nan, np.inf, -np.inf, 0, -0.0, 1, -1, 1.5, -2, 3], {shape})",
}
_SPECIAL_INTEGERS = (0, 0, 1, 1, 1, 2, 2, 3, 4, 5, 7, 8, 16, -1, -1, -2, -3, -4)
_SPECIAL_FLOATS = (0, 0, 1, 1, 1, -1, -1, 2, 2, -2, 3, 4, 0.5, 0.5, -0.5, 0.25, 1.5, -0.0)


@dataclass(frozen=True)
class Palette:
    """The few sizes and dtypes of one program. Arrays that share them fit together by chance."""

    sizes: tuple[int, ...]
    dtypes: tuple[str, ...]
    index_dtype: str = "int32"
    has_x64: bool = False
    has_extremes: bool = False  # whether inputs may hold NaNs, infinities and the ends of types
    is_large: bool = False  # then values are small whole numbers, so that long sums are exact
    ranks: tuple[int, ...] = ()  # to draw from, if not the usual ones

    @staticmethod
    def draw(
        rng: Random, main_dtypes: Mapping[str, float], *, is_large: bool, is_sharded: bool
    ) -> Palette:
        sizes = rng.choices(_SMALL_SIZES, k=3)
        if is_sharded and rng.random() < 0.4:  # some ways to partition need even shards
            sizes[1:] = rng.choices(_DIVISIBLE_SIZES, k=2)
        ranks: tuple[int, ...] = ()
        if is_large:
            sizes[2:] = rng.choices(_PAST_THRESHOLDS + _AROUND_VECTORS[3:], k=3)
        elif rng.random() < 0.25:
            sizes.append(rng.choice(_AROUND_VECTORS))
        elif rng.random() < 0.03:
            sizes.append(0)
        if rng.random() < (0.15 if is_large else 0.06):
            sizes, ranks = [1, 2, 2, 2, 3, 3, 4, sizes[-1]], (5, 6, 7, 7, 8)
        has_x64 = rng.random() < 0.2
        main = drawn_dtype(rng, main_dtypes, has_x64)
        main = "float32" if is_large and rng.random() < 0.4 else main
        dtypes = (main,) if rng.random() < 0.75 else (main, main, drawn_dtype(rng, DTYPES, has_x64))
        index_dtype = drawn_dtype(rng, _INDEX_DTYPES, has_x64)
        has_extremes = main_dtypes is DTYPES and not is_large and rng.random() < 0.15
        return Palette(tuple(sizes), dtypes, index_dtype, has_x64, has_extremes, is_large, ranks)

    def shape(self, rng: Random) -> list[int]:
        rank = rng.choice(self.ranks) if self.ranks else rng.choices(range(6), _RANK_WEIGHTS)[0]
        shape = rng.choices(self.sizes, k=rank)
        while math.prod(shape) > (MOST_ELEMENTS // 2 if self.is_large else 2**12):
            shape[rng.randrange(rank)] = rng.randint(1, 3)
        return shape


def drawn_dtype(rng: Random, weights: Mapping[str, float], has_x64: bool) -> str:
    names = [name for name in weights if has_x64 or name not in _NEED_X64]
    return rng.choices(names, [weights[name] for name in names])[0]


def random_values(rng: Random, shape: Shape, dtype: str, kind: str) -> str:
    """Write an argument whose values are of a kind, such as "positive"."""
    size = tuple_of(shape)
    if dtype == "bool":
        return _argument(rng, f"binomial(1, {rng.choice([0.2, 0.5, 0.8])}, {size})", dtype)
    if dtype in INTEGERS:
        limits = jnp.iinfo(dtype)
        if kind == "extreme":
            ends = [limits.min, limits.min + 1, 0, 1, 2, limits.max // 2 + 1, limits.max]
            return _argument(rng, f"choice(np.array({ends}, {dtype!r}), {size})", dtype)
        low, high = {"positive": (1, 6), "fractions": (1, 3), "small": (-2, 3)}.get(kind, (-9, 10))
        return _argument(
            rng, f"integers({max(low, limits.min)}, {min(high, limits.max + 1)}, {size})", dtype
        )
    if dtype.startswith("complex"):
        parts = _FLOAT_VALUES["ordinary" if kind == "extreme" else kind]
        return _argument(rng, f"{parts.format(shape=tuple_of([*shape, 2]))}.dot([1, 1j])", dtype)
    return _argument(rng, _FLOAT_VALUES[kind].format(shape=size), dtype)


def given_values(values: Any, dtype: str) -> str:
    return f"jax.device_put(np.array({values}, {dtype!r}))"


def random_indices(rng: Random, shape: Shape, low: int, highs: Sequence[int], dtype: str) -> str:
    """Write an argument of index vectors. Each component stays below its own limit."""
    return _argument(rng, f"integers({low}, {list(highs)}, {tuple_of(shape)})", dtype)


def _argument(rng: Random, draw: str, dtype: str) -> str:
    """NumPy makes the values, since JAX would compile a program for each shape."""
    return f"jax.device_put(np.random.default_rng({rng.randrange(100)}).{draw}.astype({dtype!r}))"


def special_number(rng: Random, dtype: str) -> str:
    """Write a number that a rewrite may look for: an identity, a power of two, or a type's end."""
    if dtype == "bool":
        return str(rng.random() < 0.5)
    if dtype not in INTEGERS:
        is_end = rng.random() < 0.04
        return rng.choice(["jnp.inf", "-jnp.inf"]) if is_end else str(rng.choice(_SPECIAL_FLOATS))
    limits = jnp.iinfo(dtype)
    if rng.random() < 0.12:
        ends = (limits.min, limits.max, limits.max - 1, limits.max // 2 + 1, limits.bits)
        return str(rng.choice([*ends, limits.bits - 1]))
    return str(rng.choice([n for n in _SPECIAL_INTEGERS if limits.min <= n <= limits.max]))


def identity(function: str, dtype: str) -> str:
    """Write the number that leaves the other operand of a function in `lax` unchanged."""
    low, high = "-np.inf", "np.inf"
    if dtype in INTEGERS:
        low, high = str(jnp.iinfo(dtype).min), str(jnp.iinfo(dtype).max)
    all_bits = high if dtype.startswith("u") else "-1"
    return {"max": low, "min": high, "mul": "1", "bitwise_and": all_bits}.get(function, "0")


def constant(rng: Random, shape: Shape, dtype: str, *, may_list: bool = True) -> str:
    """Write an array that the compiler can fold, or recognize as uniform or as an iota."""
    size, count = tuple_of(shape), math.prod(shape)
    choices = [f"jnp.full({size}, {special_number(rng, dtype)}, {dtype!r})"] * 2
    if shape and dtype != "bool":
        choices.append(f"lax.broadcasted_iota({dtype!r}, {size}, {rng.randrange(len(shape))})")
    if 0 < count <= 36 and may_list:
        low, step = 0 if dtype[0] in "ub" else -4, rng.randint(1, 3)
        is_ramp = rng.random() < 0.2
        values = [n * step if is_ramp else rng.randint(low, 5) for n in range(count)]
        choices += [f"jnp.array({np.reshape(values, shape).tolist()}, {dtype!r})"] * 4
    elif count:
        choices += [f"(jnp.arange({count}) * 5 % 7).reshape({size}).astype({dtype!r})"] * 2
    return rng.choice(choices)
