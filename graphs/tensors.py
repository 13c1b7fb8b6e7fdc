"""Element types, their numeric limits, and static tensor types."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any

import ml_dtypes
import numpy as np

from tensorhunt.graphs.errors import require

# A NumPy array. Operations on rank 0 yield NumPy scalars, which stand in for arrays throughout.
Array = Any
Shape = tuple[int, ...]

HALVES = ("float16", "bfloat16")
FLOATS = (*HALVES, "float32", "float64")
SIGNED = ("int8", "int16", "int32", "int64")
UNSIGNED = ("uint8", "uint16", "uint32", "uint64")
INTEGERS = SIGNED + UNSIGNED
DTYPES = (*FLOATS, *INTEGERS, "bool")
STRING = "str"  # only inputs have this dtype, and only opaque nodes read them

_NAMES = {np.dtype(name): name for name in DTYPES}


def dtype_of(array: Array) -> str:
    """Return `array.dtype.name` from a table, because NumPy computes it slowly."""
    return _NAMES.get(array.dtype) or (STRING if array.dtype.kind == "U" else str(array.dtype.name))


@dataclass(frozen=True, slots=True)
class TensorType:
    """The dtype and the static shape of a tensor."""

    dtype: str
    shape: Shape

    @staticmethod
    def of(array: Array) -> "TensorType":
        return TensorType(dtype_of(array), array.shape)

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def is_float(self) -> bool:
        return self.dtype in FLOATS

    def with_shape(self, shape: Iterable[int]) -> "TensorType":
        return TensorType(self.dtype, tuple(shape))

    def with_dtype(self, dtype: str) -> "TensorType":
        return TensorType(dtype, self.shape)

    def __str__(self) -> str:
        return f"{self.dtype}[{','.join(map(str, self.shape))}]"


# The type of an opaque node's result if it is no tensor of `DTYPES`, or cannot be inferred.
UNKNOWN = TensorType("unknown", ())


@dataclass(frozen=True, slots=True)
class Precision:
    """The resolution and the range of a float type, from which bounds take its rounding error."""

    eps: float
    tiny: float  # the smallest normal number
    largest: float
    flush: float  # what one underflow can lose: hardware flushes every type but float16 to zero

    @property
    def whole(self) -> float:
        """Return the integer up to which this type holds every integer exactly."""
        return 2 / self.eps


@cache
def precision(dtype: str) -> Precision:
    info: Any = ml_dtypes.finfo(dtype)  # type: ignore[no-untyped-call]
    flush = info.smallest_subnormal if dtype == "float16" else info.tiny
    return Precision(float(info.eps), float(info.tiny), float(info.max), float(flush))


@cache
def limits(dtype: str) -> tuple[int, int]:
    """Return the least and the greatest value of an integer type."""
    info = np.iinfo(dtype)
    return int(info.min), int(info.max)


def positive_axis(axis: int, rank: int) -> int:
    require(-rank <= axis < rank, f"axis {axis} is outside rank {rank}")
    return axis % rank


def positive_axes(axes: Iterable[int], rank: int) -> tuple[int, ...]:
    result = tuple(positive_axis(axis, rank) for axis in axes)
    require(len(set(result)) == len(result), "an axis is named twice")
    return result


def portable(array: Array) -> Array:
    """Return the array in a dtype that plain NumPy has: bfloat16 becomes float32, without loss."""
    return array.astype(np.float32) if dtype_of(array) == "bfloat16" else array
