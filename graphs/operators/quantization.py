"""Linear quantization, for a whole tensor, along an axis, or in blocks."""

from typing import Any

import numpy as np

from graphs.bounds import Bounds, algebra
from graphs.bounds.ranges import monotone
from graphs.errors import require
from graphs.operators.casts import cast
from graphs.operators.table import operator
from graphs.tensors import FLOATS, Array, Shape, TensorType, limits, positive_axis, precision


def parameter_shape(x: Shape, parameter: Shape, axis: int, block_size: int) -> Shape:
    """The shape in which a scale or zero point lines up with `x`, before blocks are repeated."""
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


def _spread(parameter: Bounds, x: Bounds, axis: int, block_size: int) -> Bounds:
    if block_size:
        blocks = np.arange(x.shape[axis]) // block_size
        return parameter.moved(lambda array: np.take(array, blocks, axis))
    shape = parameter_shape(x.shape, parameter.shape, axis, block_size)
    return parameter.moved(lambda array: np.reshape(array, shape))


def _check(
    x: TensorType, scale: TensorType, zero: TensorType | None, attrs: dict[str, Any]
) -> None:
    require(scale.dtype in FLOATS, "no rule for an integer scale")
    require(zero is None or zero.shape == scale.shape, "the zero point and the scale differ")
    parameter_shape(x.shape, scale.shape, attrs["axis"], attrs["block_size"])


def quantize_type(
    x: TensorType, scale: TensorType, zero: TensorType | None = None, **attrs: Any
) -> TensorType:
    _check(x, scale, zero, attrs)
    require(not attrs["precision"], "no rule for another precision")
    return x.with_dtype(zero.dtype if zero else attrs["output_dtype"] or "uint8")


@operator("QuantizeLinear", quantize_type)
def quantize(
    x: Bounds,
    scale: Bounds,
    zero: Bounds | None = None,
    *,
    axis: int = 1,
    block_size: int = 0,
    output_dtype: str | None = None,
    precision: int = 0,
    saturate: int = 1,
) -> Bounds:
    dtype = zero.dtype if zero else output_dtype or "uint8"
    ratio = algebra.divide(cast(x, to=scale.dtype), _spread(scale, x, axis, block_size))
    offset = _spread(zero, x, axis, block_size) if zero else Bounds.scalar(0, dtype)
    levels = monotone(
        lambda r, z: np.clip(np.rint(r) + z, *limits(dtype)), cast(ratio, to="float64"), offset
    )
    return cast(levels, to=dtype)


def dequantize_type(
    x: TensorType, scale: TensorType, zero: TensorType | None = None, **attrs: Any
) -> TensorType:
    _check(x, scale, zero, attrs)
    require(zero is None or x.dtype != "int32", "an int32 has no zero point")
    return x.with_dtype(attrs["output_dtype"] or scale.dtype)


@operator("DequantizeLinear", dequantize_type)
def dequantize(
    x: Bounds,
    scale: Bounds,
    zero: Bounds | None = None,
    *,
    axis: int = 1,
    block_size: int = 0,
    output_dtype: str | None = None,
) -> Bounds:
    dtype = output_dtype or scale.dtype
    levels = cast(x, to=dtype)
    if zero:
        levels = algebra.subtract(levels, cast(_spread(zero, x, axis, block_size), to=dtype))
    step = cast(_spread(scale, x, axis, block_size), to=dtype)
    y = algebra.multiply(levels, step)
    error = 0.0 if x.dtype == "int32" else _counting_error(step, x.dtype)
    return Bounds.between(dtype, y.lo - error, y.hi + error, y.free, y.chain)


def _counting_error(step: Bounds, levels: str) -> Array:
    """Steps may be counted from the lowest level, which rounds at the size of the whole range."""
    lowest, highest = limits(levels)
    span = step.magnitude * (highest - lowest)
    is_exact = (step.lo == step.hi) & (np.frexp(span)[0] * 2**24 % 1 == 0)
    return np.where(is_exact, 0.0, 2 * precision("float32").eps * span)
