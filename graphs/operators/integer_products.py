"""Matrix products and convolutions of quantized operands.

Their sums are computed in float64, which holds them exactly.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from tensorhunt.graphs.bounds import Bounds, algebra
from tensorhunt.graphs.bounds.ranges import monotone
from tensorhunt.graphs.errors import require
from tensorhunt.graphs.operators.casts import cast
from tensorhunt.graphs.operators.linear import (
    CONV_ATTRIBUTES,
    conv,
    convolution_type,
    matmul,
    matmul_type,
)
from tensorhunt.graphs.operators.registry import operator
from tensorhunt.graphs.tensors import Shape, TensorType, limits, precision

Layout = Callable[[Shape, int], Shape]  # lines a scale or zero point up with a tensor of this rank

_conv_type = convolution_type(transposed=False)


def _by_row(parameter: Shape, rank: int) -> Shape:
    return (*parameter, 1) if len(parameter) == 1 < rank else parameter


def _by_column(parameter: Shape, rank: int) -> Shape:
    return parameter


def _by_filter(parameter: Shape, rank: int) -> Shape:
    return (*parameter, *(1,) * (rank - 1)) if parameter else ()


def _require_fit(x: TensorType, layout: Layout, *parameters: TensorType | None) -> None:
    for parameter in filter(None, parameters):
        shape = np.broadcast_shapes(x.shape, layout(parameter.shape, x.rank))
        require(shape == x.shape, "a scale or zero point does not fit its operand")


def _require_single(*parameters: TensorType | None) -> None:
    require(all(p.size == 1 >= p.rank for p in parameters if p), "needs one value for the tensor")


def _aligned(parameter: Bounds, layout: Layout, rank: int) -> Bounds:
    shape = layout(parameter.shape, rank) if parameter.type.size != 1 else ()
    return cast(parameter, to="float64").moved(lambda array: np.reshape(array, shape))


def _centred(x: Bounds, zero: Bounds | None, layout: Layout) -> Bounds:
    levels = cast(x, to="float64")
    if zero is None:
        return levels
    offset = _aligned(zero, layout, len(x.shape))
    lo, hi = levels.lo - offset.hi, levels.hi - offset.lo
    return Bounds.between("float64", lo, hi, levels.free | offset.free)


def _as_int32(sums: Bounds) -> Bounds:
    whole = Bounds.between("float64", np.ceil(sums.lo), np.floor(sums.hi), sums.free)
    return cast(whole, to="int32")


def _requantized(sums: Bounds, a: Bounds, b: Bounds, scale: Bounds, zero: Bounds) -> Bounds:
    """Bring sums whose operands had the scales `a` and `b` to the result's scale and zero point."""
    exact = cast(_as_int32(sums), to="float64")
    ratio = algebra.divide(algebra.multiply(a, b), _aligned(scale, _by_column, 0))
    real = algebra.multiply(exact, ratio)
    error = 4 * precision(scale.dtype).eps * real.magnitude
    real = Bounds.between("float64", real.lo - error, real.hi + error, real.free)
    offset, ends = _aligned(zero, _by_column, 0), limits(zero.dtype)
    return cast(monotone(lambda r, z: np.clip(np.rint(r) + z, *ends), real, offset), to=zero.dtype)


def matmul_integer_type(
    a: TensorType, b: TensorType, a_zero: TensorType | None = None, b_zero: TensorType | None = None
) -> TensorType:
    _require_fit(a, _by_row, a_zero)
    _require_fit(b, _by_column, b_zero)
    return matmul_type(a, b).with_dtype("int32")


@operator("MatMulInteger", matmul_integer_type)
def matmul_integer(
    a: Bounds, b: Bounds, a_zero: Bounds | None = None, b_zero: Bounds | None = None
) -> Bounds:
    return _as_int32(matmul(_centred(a, a_zero, _by_row), _centred(b, b_zero, _by_column)))


def qlinear_matmul_type(*operands: TensorType) -> TensorType:
    a, a_scale, a_zero, b, b_scale, b_zero, scale, zero = operands
    require(min(a.rank, b.rank) >= 2, "no rule for vectors")
    _require_fit(a, _by_row, a_scale, a_zero)
    _require_fit(b, _by_column, b_scale, b_zero)
    _require_single(scale, zero)
    return matmul_type(a, b).with_dtype(zero.dtype)


@operator("QLinearMatMul", qlinear_matmul_type)
def qlinear_matmul(*operands: Bounds) -> Bounds:
    a, a_scale, a_zero, b, b_scale, b_zero, scale, zero = operands
    sums = matmul(_centred(a, a_zero, _by_row), _centred(b, b_zero, _by_column))
    scales = _aligned(a_scale, _by_row, 2), _aligned(b_scale, _by_column, 2)
    return _requantized(sums, *scales, scale, zero)


def conv_integer_type(
    x: TensorType,
    weight: TensorType,
    x_zero: TensorType | None = None,
    weight_zero: TensorType | None = None,
    **attrs: Any,
) -> TensorType:
    _require_single(x_zero)
    _require_fit(weight, _by_filter, weight_zero)
    result = _conv_type(x, weight, **attrs)
    assert isinstance(result, TensorType)
    return result.with_dtype("int32")


@operator("ConvInteger", conv_integer_type, shared={**CONV_ATTRIBUTES, "group": 1})
def conv_integer(
    x: Bounds,
    weight: Bounds,
    x_zero: Bounds | None = None,
    weight_zero: Bounds | None = None,
    **attrs: Any,
) -> Bounds:
    operands = _centred(x, x_zero, _by_column), _centred(weight, weight_zero, _by_filter)
    return _as_int32(conv(*operands, **attrs))


def qlinear_conv_type(*operands: TensorType, **attrs: Any) -> TensorType:
    x, x_scale, x_zero, weight, weight_scale, weight_zero, scale, zero, *bias = operands
    _require_single(x_scale, scale, zero)
    _require_fit(weight, _by_filter, weight_scale)
    require(all(b.shape == weight.shape[:1] for b in bias if b), "needs one bias for each filter")
    return conv_integer_type(x, weight, x_zero, weight_zero, **attrs).with_dtype(zero.dtype)


@operator("QLinearConv", qlinear_conv_type, shared={**CONV_ATTRIBUTES, "group": 1})
def qlinear_conv(*operands: Bounds, **attrs: Any) -> Bounds:
    x, x_scale, x_zero, weight, weight_scale, weight_zero, scale, zero, *bias = operands
    centred = _centred(x, x_zero, _by_column), _centred(weight, weight_zero, _by_filter)
    sums = conv(*centred, *(cast(b, to="float64") for b in bias if b), **attrs)
    rank = len(x.shape) - 1  # the result's filters come after its batch
    scales = _aligned(x_scale, _by_column, 0), _aligned(weight_scale, _by_filter, rank)
    return _requantized(sums, *scales, scale, zero)
