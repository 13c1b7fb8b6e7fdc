"""Write a tensor as a person would: `torch.ones(2, 3)`, a short list, or a reshaped range."""

import hashlib
import io
import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from tensorhunt.graphs.tensors import Array

Pattern = Literal["ones", "zeros", "ramp", "cycle", "sines", "given"]
PATTERNS: tuple[Pattern, ...] = ("ones", "zeros", "ramp", "cycle", "sines", "given")  # plain first

_SHORT_LIST = 8  # elements; a pattern of so few is written out
_LONGEST_LIST = 32  # elements; more given values go into a file
_DEFAULT_DTYPES = {"torch": ("float32", "int64", "bool"), "jax": ("float32", "int32", "bool")}


@dataclass(frozen=True, eq=False)
class TensorLiteral:
    """A tensor that stands in a syntax tree as a constant. Its `repr` is the code that makes it."""

    framework: str
    dtype: str
    shape: tuple[int, ...]
    pattern: Pattern = "given"
    given: Array = field(default=None)  # the values, if there is no pattern
    requires_grad: bool = False
    names_dtype: bool = False  # whether the file changes the default dtypes

    def __deepcopy__(self, memo: object) -> "TensorLiteral":
        return self

    def __repr__(self) -> str:
        return self._code

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def is_float(self) -> bool:
        return "float" in self.dtype or "complex" in self.dtype

    @property
    def has_default_dtype(self) -> bool:
        return self.dtype in _DEFAULT_DTYPES[self.framework]

    @cached_property
    def is_uniform(self) -> bool:
        if self.pattern != "given":
            return self.pattern in ("ones", "zeros")
        return bool(self.size > 1 and (self.given == self.given.flat[0]).all())

    @cached_property
    def file(self) -> tuple[str, bytes] | None:
        """The name and content of the file that the code loads, if the values need one."""
        if self.pattern != "given" or self.size <= _LONGEST_LIST or self.is_uniform:
            return None
        np.save(buffer := io.BytesIO(), self.given)
        return f"values_{hashlib.sha256(buffer.getvalue()).hexdigest()[:8]}.npy", buffer.getvalue()

    def with_pattern(self, pattern: Pattern) -> "TensorLiteral":
        return self if pattern == "given" else replace(self, pattern=pattern, given=None)

    def with_shape(self, shape: tuple[int, ...]) -> "TensorLiteral":
        """Cut the tensor down to smaller sizes, or drop axes of size 1."""
        if self.given is None or len(shape) != len(self.shape):
            return replace(
                self, shape=shape, given=None if self.given is None else self.given.reshape(shape)
            )
        return replace(self, shape=shape, given=self.given[tuple(map(slice, shape))])

    def without_start(self, axis: int) -> "TensorLiteral":
        """Drop the first half of the given values along an axis."""
        if self.given is None or self.shape[axis : axis + 1] < (2,):
            return self
        rest = np.array_split(self.given, [self.shape[axis] // 2], axis)[1]
        return replace(self, shape=rest.shape, given=rest)

    def only_element(self, index: tuple[int, ...], size: int) -> "TensorLiteral":
        """Repeat the element that broadcasting takes to an index, if it has given values."""
        own = index[len(index) - len(self.shape) :]
        if self.given is None or not self.size or not 0 < len(self.shape) <= len(index):
            return self
        element = self.given[tuple(min(at, n - 1) for at, n in zip(own, self.shape, strict=True))]
        return replace(self, shape=(size,), given=np.full(size, element))

    def with_default_dtype(self) -> "TensorLiteral":
        dtype = _DEFAULT_DTYPES[self.framework][0 if self.is_float else 1]
        with np.errstate(all="ignore"):
            given = None if self.given is None else self.given.real.astype(dtype)
        return self if self.has_default_dtype else replace(self, dtype=dtype, given=given)

    def rounded(self, decimals: int) -> "TensorLiteral":
        if self.given is None or not self.is_float:
            return self
        with np.errstate(all="ignore"):
            return replace(self, given=self.given.round(decimals))

    @cached_property
    def _code(self) -> str:
        is_torch = self.framework == "torch"
        library = "torch" if is_torch else "jnp"
        dtype = f"{library}.{self.dtype}"
        keyword = f", dtype={dtype}" if self.names_dtype or not self.has_default_dtype else ""
        if self.pattern in ("ones", "zeros") or not self.size:
            sizes = ", ".join(map(str, self.shape)) if is_torch else ""
            keyword = keyword if self.is_float else f", dtype={dtype}"
            maker = "ones" if self.pattern == "ones" else "zeros"
            code = f"{library}.{maker}({sizes or self.shape}{keyword})"
        elif self.is_uniform:
            code = f"{library}.full({self.shape}, {_listed(self.given.flat[0])}{keyword})"
        elif self.file:
            loaded = f'np.load("{self.file[0]}")'
            code = f"{library}.{'tensor' if is_torch else 'array'}({loaded}{keyword})"
        elif self.pattern == "given" or self.size <= _SHORT_LIST:
            code = (
                f"{library}.{'tensor' if is_torch else 'array'}({_listed(self._values)}{keyword})"
            )
        else:
            code = self._formula(library)
            code += f".reshape({', '.join(map(str, self.shape))})" if len(self.shape) > 1 else ""
            code += f".{'to' if is_torch else 'astype'}({dtype})" if keyword else ""
        return code + (".requires_grad_()" if self.requires_grad else "")

    def _formula(self, library: str) -> str:
        point = ".0" if self.is_float else ""
        count = f"{library}.arange({self.size}{point})"
        if self.dtype == "bool":
            return f"({count} % 3 == 0)"
        if self.pattern == "ramp":
            return f"{library}.arange(1{point}, {self.size + 1})"
        if self.pattern == "sines" and self.is_float:
            return f"{library}.sin({count})"
        return f"({count} % 7 - 3)" if self.is_float else f"({count} % 3)"

    @property
    def _values(self) -> Array:
        """The values that `_formula` gives, for a tensor that is short enough to write out."""
        if self.pattern == "given":
            return self.given
        count = np.arange(self.size, dtype=float if self.is_float else int).reshape(self.shape)
        if self.dtype == "bool":
            return count % 3 == 0
        if self.pattern == "ramp":
            return count + 1
        if self.pattern == "sines" and self.is_float:
            return np.sin(count).round(2)
        return count % 7 - 3 if self.is_float else count % 3


def _listed(values: Any) -> str:
    """Write numbers with the fewest digits that give the same values in their dtype."""
    if np.ndim(values):
        return f"[{', '.join(map(_listed, values))}]"
    value = np.asarray(values)[()]
    if value.dtype.kind == "c":
        return f"complex({_listed(value.real)}, {_listed(value.imag)})"
    if value.dtype.kind == "f":
        return repr(float(str(value))) if np.isfinite(value) else f'float("{value}")'
    return str(value)
