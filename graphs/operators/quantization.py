"""Linear quantization, with one scale for a whole tensor, for each slice, or for each block."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from tensorhunt.graphs.bounds import Bounds, algebra
from tensorhunt.graphs.bounds.ranges import monotone
from tensorhunt.graphs.errors import require
from tensorhunt.graphs.operators.casts import cast
from tensorhunt.graphs.operators.registry import operator
from tensorhunt.graphs.tensors import (
    FLOATS,
    Array,
    Shape,
    TensorType,
    limits,
    positive_axis,
    precision,
)

_SHARED_ATTRIBUTES = {"axis": 1, "block_size": 0, "output_dtype": None}
_QUANTIZE_ATTRIBUTES: dict[str, Any] = {**_SHARED_ATTRIBUTES, "precision": 0, "saturate": 1}


def parameter_shape(x: Shape, parameter: Shape, axis: int, block_size: int) -> Shape:
    """Return the shape that lines a scale or zero point up with `x`, before blocks are repeated."""
    if block_size:
        axis = positive_axis(axis, len(x))
        blocks = (*x[:axis], -(-x[axis] // block_size), *x[axis + 1 :])
        require(block_size > 0 and parameter == blocks, "needs one scale for each block")
        return parameter
    if parameter in ((), (1,)):
        return ()
    axis = positive_axis(axis, len(x))
    require(parameter == (x[axis],), "needs one scale for each slice of the axis")
    return (*parameter, *(1,) * (len(x) - axis - 1))


def _aligned(parameter: Bounds, x: Bounds, *, axis: int, block_size: int, **_: Any) -> Bounds:
    """Reshape or repeat a scale or zero point so that it broadcasts against `x`."""
    if block_size:
        blocks = np.arange(x.shape[axis]) // block_size
        return parameter.moved(lambda array: np.take(array, blocks, axis))
    shape = parameter_shape(x.shape, parameter.shape, axis, block_size)
    return parameter.moved(lambda array: np.reshape(array, shape))


def _check_parameters(
    x: TensorType, scale: TensorType, zero: TensorType | None, attrs: dict[str, Any]
) -> None:
    require(scale.dtype in FLOATS, "an integer scale is not supported")
    require(zero is None or zero.shape == scale.shape, "the zero point and scale differ in shape")
    parameter_shape(x.shape, scale.shape, attrs["axis"], attrs["block_size"])


def quantize_type(
    x: TensorType, scale: TensorType, zero: TensorType | None = None, **attrs: Any
) -> TensorType:
    _check_parameters(x, scale, zero, attrs)
    require(not attrs["precision"], "the `precision` attribute is not supported")
    return x.with_dtype(zero.dtype if zero else attrs["output_dtype"] or "uint8")


@operator("QuantizeLinear", quantize_type, shared=_QUANTIZE_ATTRIBUTES)
def quantize(x: Bounds, scale: Bounds, zero: Bounds | None = None, **attrs: Any) -> Bounds:
    dtype = zero.dtype if zero else attrs["output_dtype"] or "uint8"
    ratio = algebra.divide(cast(x, to=scale.dtype), _aligned(scale, x, **attrs))
    offset = _aligned(zero, x, **attrs) if zero else Bounds.scalar(0, dtype)
    levels = monotone(
        lambda r, z: np.clip(np.rint(r) + z, *limits(dtype)), cast(ratio, to="float64"), offset
    )
    return cast(levels, to=dtype)


def dequantize_type(
    x: TensorType, scale: TensorType, zero: TensorType | None = None, **attrs: Any
) -> TensorType:
    _check_parameters(x, scale, zero, attrs)
    require(zero is None or x.dtype != "int32", "an int32 input takes no zero point")
    return x.with_dtype(attrs["output_dtype"] or scale.dtype)


@operator("DequantizeLinear", dequantize_type, shared=_SHARED_ATTRIBUTES)
def dequantize(x: Bounds, scale: Bounds, zero: Bounds | None = None, **attrs: Any) -> Bounds:
    dtype = attrs["output_dtype"] or scale.dtype
    levels = cast(x, to=dtype)
    if zero:
        levels = algebra.subtract(levels, cast(_aligned(zero, x, **attrs), to=dtype))
    step = cast(_aligned(scale, x, **attrs), to=dtype)
    y = algebra.multiply(levels, step)
    if x.dtype == "int32":
        return y
    error, deferred = _offset_errors(step, x.dtype)
    chain = y.chain and replace(y.chain, deferred=y.chain.deferred + deferred)
    return Bounds.between(dtype, y.lo - error, y.hi + error, y.free, chain)


def dynamic_type(x: TensorType) -> tuple[TensorType, ...]:
    require(x.size, "an empty tensor has no range")
    return x.with_dtype("uint8"), x.with_shape(()), TensorType("uint8", ())


@operator("DynamicQuantizeLinear", dynamic_type)
def quantize_dynamically(x: Bounds) -> tuple[Bounds, ...]:
    """Bound DynamicQuantizeLinear. All is free for a tensor of zeros, whose scale is 0."""

    def extreme(function: Callable[..., Array]) -> Bounds:
        ends = (np.asarray(function(end, initial=0)) for end in (x.lo, x.hi))
        return Bounds.between(x.dtype, next(ends), next(ends), np.asarray(x.free.any()))

    least, greatest = extreme(np.min), extreme(np.max)
    scale = algebra.divide(algebra.subtract(greatest, least), Bounds.scalar(255, x.dtype))
    scale = scale.freed(scale.may_be_zero)
    zero = quantize(algebra.negate(least), scale, **_QUANTIZE_ATTRIBUTES)
    return quantize(x, scale, zero, **_QUANTIZE_ATTRIBUTES), scale, zero


def _offset_errors(step: Bounds, levels: str) -> tuple[Array, Array]:
    """Return the error of a kernel that counts from the lowest level, not from the zero point.

    Where all levels are exact, the error is deferred until a later scale is folded into the step.
    """
    lowest, highest = limits(levels)
    span = step.magnitude * (highest - lowest)
    is_exact = (step.lo == step.hi) & (np.frexp(span)[0] * 2**24 % 1 == 0)
    error = 2 * precision("float32").eps * span
    return np.where(is_exact, 0.0, error), np.where(is_exact, error, 0.0)
