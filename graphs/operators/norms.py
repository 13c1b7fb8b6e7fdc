"""Normalization operators, whose bounds are composed from the steps of their formulas."""

import math
from typing import Any

import numpy as np

from tensorhunt.graphs.bounds import Bounds, algebra, floats
from tensorhunt.graphs.errors import require
from tensorhunt.graphs.operators.arithmetic import power, reciprocal
from tensorhunt.graphs.operators.casts import cast
from tensorhunt.graphs.operators.elementary import along_axis, sqrt
from tensorhunt.graphs.operators.linear import per_channel
from tensorhunt.graphs.operators.reductions import (
    reduce_l1,
    reduce_l2,
    reduce_mean,
    reduce_sum,
    term_count,
)
from tensorhunt.graphs.operators.registry import broadcast_to_first, operator
from tensorhunt.graphs.tensors import TensorType, positive_axis

EPSILON = float(np.float32(1e-5))
_FLOAT = 1  # ONNX's code for float32, in `stash_type`


def standardized(x: Bounds, mean: Bounds, variance: Bounds, epsilon: float) -> Bounds:
    return algebra.divide(algebra.subtract(x, mean), sqrt(algebra.shift(variance, epsilon)))


def batch_norm_type(
    x: TensorType, *vectors: TensorType, training_mode: int, **_: Any
) -> TensorType:
    require(x.rank >= 2, "the input must have at least two dimensions")
    require(not training_mode, "training mode is not supported")
    require(all(v.shape == x.shape[1:2] for v in vectors), "needs one value for each channel")
    return x


@operator("BatchNormalization", batch_norm_type)
def batch_norm(
    x: Bounds,
    *vectors: Bounds,
    epsilon: float = EPSILON,
    momentum: float = 0.9,
    training_mode: int = 0,
) -> Bounds:
    scale, bias, mean, variance = (per_channel(cast(v, to=x.dtype), len(x.shape)) for v in vectors)
    return algebra.add(algebra.multiply(standardized(x, mean, variance, epsilon), scale), bias)


def _moments(x: Bounds, axes: tuple[int, ...]) -> tuple[Bounds, Bounds]:
    """Bound the mean and the variance. The latter may be E[x²] − E[x]², as ONNX defines it."""
    mean = reduce_mean(x, axes)
    centred = algebra.subtract(x, mean)
    variance = reduce_mean(algebra.multiply(centred, centred), axes)
    squares = reduce_mean(algebra.multiply(x, x), axes)
    terms = squares.hi + 2 * mean.magnitude * np.sqrt(squares.hi)
    error = floats.summation_error(x.dtype, term_count(x, axes) + 2) * terms
    free = variance.free | squares.free
    return mean, floats.rounded(x.dtype, variance.lo, variance.hi, free, error)


def _affine(x: Bounds, scale: Bounds, bias: Bounds | None) -> Bounds:
    scaled = algebra.multiply(cast(x, to=scale.dtype), scale)
    return algebra.add(scaled, bias) if bias else scaled


def _trailing_axes(x: Bounds, axis: int) -> tuple[int, ...]:
    return tuple(range(axis % len(x.shape), len(x.shape)))


def _check_statistics(x: TensorType, axis: int, stash_type: int) -> int:
    """Require float32 statistics over non-empty axes, and return `axis` counted from the start."""
    require(stash_type == _FLOAT, "only a `stash_type` of float32 is supported")
    axis = positive_axis(axis, x.rank)
    require(min(x.shape[axis:]) > 0, "the normalized axes are empty")
    return axis


def layer_norm_type(
    x: TensorType, *affine: TensorType | None, axis: int, stash_type: int, **_: Any
) -> tuple[TensorType, ...]:
    axis = _check_statistics(x, axis, stash_type)
    statistic = TensorType("float32", (*x.shape[:axis], *(1,) * (x.rank - axis)))
    return broadcast_to_first(x, *affine), statistic, statistic


@operator("LayerNormalization", layer_norm_type)
def layer_norm(
    x: Bounds,
    scale: Bounds,
    bias: Bounds | None = None,
    *,
    axis: int = -1,
    epsilon: float = EPSILON,
    stash_type: int = _FLOAT,
) -> tuple[Bounds, ...]:
    x = cast(x, to="float32")
    mean, variance = _moments(x, _trailing_axes(x, axis))
    inverse = reciprocal(sqrt(algebra.shift(variance, epsilon)))
    return _affine(standardized(x, mean, variance, epsilon), scale, bias), mean, inverse


def rms_norm_type(
    x: TensorType, scale: TensorType, *, axis: int, stash_type: int, **_: Any
) -> TensorType:
    _check_statistics(x, axis, stash_type)
    require(x.dtype == scale.dtype, "the input and the scale must have the same dtype")
    return broadcast_to_first(x, scale)


@operator("RMSNormalization", rms_norm_type)
def rms_norm(
    x: Bounds, scale: Bounds, *, axis: int = -1, epsilon: float = EPSILON, stash_type: int = _FLOAT
) -> Bounds:
    x = cast(x, to="float32")
    squares = reduce_mean(algebra.multiply(x, x), _trailing_axes(x, axis))
    return _affine(algebra.divide(x, sqrt(algebra.shift(squares, epsilon))), scale, None)


def channel_norm_type(x: TensorType, *vectors: TensorType, **attrs: Any) -> TensorType:
    _check_statistics(x, 1, attrs.get("stash_type", _FLOAT))
    groups = attrs.get("num_groups", x.shape[1])
    require(x.rank >= 3 and groups > 0 and not x.shape[1] % groups, "cannot group the channels")
    require(all(v.shape == x.shape[1:2] for v in vectors), "needs one value for each channel")
    return x


def _normalize_groups(
    x: Bounds, groups: int, scale: Bounds, bias: Bounds, epsilon: float
) -> Bounds:
    shape, rank = x.shape, len(x.shape)
    x = x.moved(lambda array: array.reshape(shape[0], groups, math.prod(shape[1:]) // groups))
    normal = standardized(x, *_moments(x, (2,)), epsilon).moved(lambda array: array.reshape(shape))
    return _affine(normal, per_channel(scale, rank), per_channel(bias, rank))


@operator("InstanceNormalization", channel_norm_type)
def instance_norm(x: Bounds, scale: Bounds, bias: Bounds, *, epsilon: float = EPSILON) -> Bounds:
    return _normalize_groups(x, x.shape[1], scale, bias, epsilon)


@operator("GroupNormalization", channel_norm_type)
def group_norm(
    x: Bounds,
    scale: Bounds,
    bias: Bounds,
    *,
    num_groups: int,
    epsilon: float = EPSILON,
    stash_type: int = _FLOAT,
) -> Bounds:
    return _normalize_groups(cast(x, to="float32"), num_groups, scale, bias, epsilon)


def lp_norm_type(x: TensorType, *, axis: int, p: int) -> TensorType:
    require(p in (1, 2), "p must be 1 or 2")
    return along_axis(x, axis=axis)


@operator("LpNormalization", lp_norm_type)
def lp_norm(x: Bounds, *, axis: int = -1, p: int = 2) -> Bounds:
    return algebra.divide(x, (reduce_l1 if p == 1 else reduce_l2)(x, (axis,)))


def lrn_type(x: TensorType, *, size: int, **_: Any) -> TensorType:
    require(x.rank >= 3 and size > 0 and x.size, "needs a non-empty image and a positive `size`")
    return x


@operator("LRN", lrn_type)
def local_response_norm(
    x: Bounds,
    *,
    size: int,
    alpha: float = float(np.float32(1e-4)),
    beta: float = 0.75,
    bias: float = 1.0,
) -> Bounds:
    """Bound LRN. Kernels keep a running sum, which gathers rounding error from all channels."""
    channels = np.arange(x.shape[1])
    offsets = channels - channels[:, None]
    band = ((offsets >= -((size - 1) // 2)) & (offsets <= size // 2)).astype(float)
    squares = algebra.multiply(x, x)
    local = floats.summation(
        squares, lambda array: np.einsum("dc,nc...->nd...", band, array, optimize=True), size
    )
    all_channels = reduce_sum(squares, (1,))
    drift = 2 * floats.summation_error(x.dtype, x.shape[1]) * all_channels.hi
    local = floats.rounded(x.dtype, local.lo, local.hi, local.free | all_channels.free, drift)
    base = algebra.shift(algebra.scale(local, alpha / size), bias)
    return algebra.divide(x, power(base, Bounds.scalar(beta, x.dtype)))
