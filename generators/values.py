"""Draw the values of inputs and constants, from distributions that range from mild to extreme."""

from collections.abc import Callable, Sequence
from random import Random

import numpy as np

from tensorhunt.graphs.tensors import (
    FLOATS,
    STRING,
    UNSIGNED,
    Array,
    Shape,
    TensorType,
    limits,
    precision,
)

Distribution = Callable[[np.random.Generator, str, Shape], Array]
Mix = Sequence[Distribution]  # one is chosen for each tensor; a repeated one is likelier

_WORDS = ("one", "two", "the cat", "A Dog", "7")


def mild(rng: np.random.Generator, dtype: str, shape: Shape) -> Array:
    """Draw values of both signs whose magnitude is around 1."""
    return rng.normal(0, 1.5, shape) if dtype in FLOATS else _integers(rng, dtype, shape, -9, 9)


def small_integers(rng: np.random.Generator, dtype: str, shape: Shape) -> Array:
    """Draw small whole numbers. Their sums and products are exact, and ties and zeros abound."""
    return _integers(rng, dtype, shape, -3, 3)


def positive(rng: np.random.Generator, dtype: str, shape: Shape) -> Array:
    """Draw positive values, which are safe to divide by and to take roots and logarithms of."""
    return rng.uniform(0.5, 4, shape) if dtype in FLOATS else rng.integers(1, 8, shape)


def fraction(rng: np.random.Generator, dtype: str, shape: Shape) -> Array:
    """Draw values between 0 and 1, which lie inside almost every operator's domain."""
    return rng.uniform(0.1, 0.9, shape) if dtype in FLOATS else rng.integers(0, 2, shape)


def wide(rng: np.random.Generator, dtype: str, shape: Shape) -> Array:
    """Draw floats of many magnitudes, or integers from the dtype's whole range."""
    if dtype in FLOATS:
        return rng.normal(0, 1, shape) * 10.0 ** rng.integers(-2, 3, shape)
    return rng.integers(*limits(dtype), shape, dtype=dtype, endpoint=True)


def extreme(rng: np.random.Generator, dtype: str, shape: Shape) -> Array:
    """Draw the dtype's limits, zeros and tiny values, mixed with ordinary ones."""
    if dtype in FLOATS:
        limit = precision(dtype)
        sizes = [0, 1, limit.tiny / 4, limit.tiny, limit.eps, limit.whole, limit.largest, 88, 710]
        sizes += [limit.tiny**0.5, limit.largest**0.5, limit.largest / 4]
        special = rng.choice(sizes, shape) * rng.choice([-1, 1], shape)
    else:
        least, greatest = limits(dtype)
        ends = [least, least + 1, 0, 1, greatest // 2, greatest // 2 + 1, greatest - 1, greatest]
        special = rng.choice(np.array(ends, dtype), shape)
    ordinary = np.asarray(mild(rng, dtype, shape)).astype(np.asarray(special).dtype)
    return np.where(rng.random(shape) < 0.6, special, ordinary)


def negative(rng: np.random.Generator, dtype: str, shape: Shape) -> Array:
    """Draw values that are all below the zero that padding and an empty accumulator hold."""
    return positive(rng, dtype, shape) * (1 if dtype in UNSIGNED else -1)


def huge(rng: np.random.Generator, dtype: str, shape: Shape) -> Array:
    """Draw whole numbers just past what a narrower dtype holds, with room left for arithmetic."""
    if dtype in FLOATS:
        return np.rint(rng.normal(0, precision(dtype).whole / 4, shape))
    edges = [
        2**bits for bits in (4, 7, 8, 11, 16, 24, 31, 32, 53) if 2**bits < limits(dtype)[1] // 1.5
    ]
    signs = 1 if dtype in UNSIGNED else rng.choice([1, 1, -1], shape)
    return (rng.choice(edges[-3:]) + rng.integers(1, 9, shape)) * signs


def repeated(rng: np.random.Generator, dtype: str, shape: Shape) -> Array:
    """Fill the tensor with a single value, which is often a limit of the dtype."""
    return np.full(shape, extreme(rng, dtype, ()))


def _integers(rng: np.random.Generator, dtype: str, shape: Shape, lo: int, hi: int) -> Array:
    return rng.integers(0 if dtype in UNSIGNED else lo, hi, shape, endpoint=True)


DEFAULT_MIX: Mix = (*[mild] * 4, *[small_integers] * 3, *[positive] * 2, fraction, negative)
DEFAULT_MIX = (*DEFAULT_MIX, wide, extreme, huge, repeated)
MODERATE_MIX: Mix = (mild, small_integers, positive, fraction)  # unlikely to overflow


class Values:
    """A seeded source of random input tensors for generated cases, from a mix of distributions."""

    def __init__(self, rng: Random, mix: Mix = DEFAULT_MIX) -> None:
        self._choose = rng.choice
        self._rng = np.random.default_rng(rng.getrandbits(64))
        self._mix = mix

    def draw(self, type_: TensorType, distribution: Distribution | None = None) -> Array:
        if type_.dtype == "bool":
            return np.asarray(self._rng.random(type_.shape) < 0.5)
        if type_.dtype == STRING:
            return np.asarray(self._rng.choice(_WORDS, type_.shape))
        distribution = distribution or self._choose(self._mix)
        return np.asarray(distribution(self._rng, type_.dtype, type_.shape)).astype(type_.dtype)
