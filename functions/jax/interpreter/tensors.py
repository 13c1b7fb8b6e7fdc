"""The interpreter's values, and the dtypes in which it holds them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, reduce
from typing import Any

import jax
import numpy as np

Array = Any  # a NumPy array
Mask = Any  # a boolean array, or None if it would mark no element


@dataclass(frozen=True)
class Tensor:
    """One value of a jaxpr in every run: first the true one, then the nudged samples.

    A tensor that no rounding has touched has only the true run. Floats are held in float64 or
    complex128, and each PRNG key as a record whose field `data` has its key data.
    """

    runs: Array  # the runs lie along the first axis
    undefined: Mask = None  # has the shape of one run
    signed_zeros: bool = False  # whether every compiler must agree on the signs of its zeros
    largest_term: Array = None  # for a chain of additions, which a compiler may regroup

    @property
    def true(self) -> Array:
        return self.runs[0, ...]

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.runs.shape[1:])

    @property
    def is_float(self) -> bool:
        return self.runs.dtype.kind in "fc"

    def run(self, number: int) -> Array:
        return self.runs[number if len(self.runs) > 1 else 0, ...]

    def mask(self) -> Array:
        """Return the mask of undefined elements as an array, even if it marks none."""
        return np.zeros(self.shape, bool) if self.undefined is None else self.undefined

    def unsteady(self) -> Mask:
        """Mark the elements that differ between runs."""
        return None if len(self.runs) == 1 else union((self.runs != self.true).any(axis=0))

    def unknown(self) -> Mask:
        """Mark the elements that cannot serve as an index: undefined and unsteady ones."""
        return union(self.undefined, self.unsteady())

    def whole(self) -> Array:
        """Mark the elements that are the same whole number in every run."""
        whole = self.true == np.rint(self.true)
        if len(self.runs) > 1 and whole.any():
            return whole & (self.runs == self.true).all(axis=0)
        return whole


@dataclass(frozen=True)
class Ref(Tensor):
    """A mutable array. Its own runs only give its type, and `content` is what it holds now."""

    _cell: list[Tensor] = field(default_factory=list)

    @staticmethod
    def holding(content: Tensor) -> Ref:
        return Ref(content.runs[:1], _cell=[content])

    @property
    def content(self) -> Tensor:
        return self._cell[0]

    def store(self, content: Tensor) -> None:
        self._cell[0] = content


def has_refs(operands: Sequence[Tensor]) -> bool:
    return any(isinstance(operand, Ref) for operand in operands)


def tensor(runs: Array, *undefined: Mask) -> Tensor:
    """Make a tensor that is undefined wherever one of the masks says so, after broadcasting."""
    mask = union(*undefined)
    return Tensor(runs, None if mask is None else np.broadcast_to(mask, runs.shape[1:]))


def union(*masks: Mask) -> Mask:
    marked = [mask for mask in masks if mask is not None and np.any(mask)]
    return np.asarray(reduce(np.logical_or, marked)) if marked else None


def each_run(function: Callable[..., Array], *operands: Tensor) -> Array:
    """Apply a function of plain arrays to every run of the operands, and stack the results."""
    count = max((len(operand.runs) for operand in operands), default=1)
    results = [function(*(operand.run(n) for operand in operands)) for n in range(count)]
    return np.asarray(results[0])[None] if count == 1 else np.array(results)


def moved(function: Callable[..., Array], *operands: Tensor) -> Tensor:
    """Apply a function that only moves elements. The undefined ones move in the same way."""
    runs = each_run(function, *operands)
    if all(operand.undefined is None for operand in operands):
        return Tensor(runs)
    return tensor(runs, function(*(operand.mask() for operand in operands)))


def aligned(operands: Sequence[Tensor]) -> list[Array]:
    """Return the runs of an elementwise primitive's operands, with scalars ready to broadcast."""
    rank = max(operand.runs.ndim for operand in operands)
    return [x.runs.reshape(x.runs.shape + (1,) * (rank - x.runs.ndim)) for x in operands]


def undefined_like(aval: Any) -> Tensor:
    """Make a wholly undefined tensor of an abstract value's type."""
    dtype = held_dtype(getattr(aval, "dtype", np.dtype(bool)))  # a token has no dtype or shape
    return tensor(np.zeros((1, *getattr(aval, "shape", ())), dtype), True)


@cache
def is_key(dtype: Any) -> bool:
    return bool(jax.dtypes.issubdtype(dtype, jax.dtypes.prng_key))


@cache
def finfo_of(dtype: Any) -> Any:
    """Describe a float or complex dtype. Other dtypes give None."""
    return jax.numpy.finfo(dtype) if jax.dtypes.issubdtype(dtype, np.inexact) else None


@cache
def held_dtype(dtype: Any) -> Any:
    if is_key(dtype):
        return np.dtype([("data", np.uint32, dtype._impl.key_shape)])
    if finfo_of(dtype) is None:
        return np.dtype(dtype)
    return np.dtype(np.complex128 if np.dtype(dtype).kind == "c" else np.float64)


def held(value: Any, aval: Any) -> Array:
    """Convert an argument, a constant or a result of JAX's to the array that stands for it."""
    if not is_key(aval.dtype):
        return np.asarray(value, aval.dtype).astype(held_dtype(aval.dtype), copy=False)
    keys = np.empty(aval.shape, held_dtype(aval.dtype))
    keys["data"] = np.asarray(jax.random.key_data(value) if is_key(value.dtype) else value)
    return keys


def key_data(keys: Tensor) -> Tensor:
    """Turn a tensor of PRNG keys into the tensor of their data."""
    data = keys.runs["data"]
    return tensor(data, keys.mask().reshape(keys.shape + (1,) * (data.ndim - keys.runs.ndim)))
