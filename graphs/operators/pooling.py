"""Pooling operators, which take maxima and means over sliding windows."""

import math
from typing import Any

import numpy as np

from tensorhunt.graphs.bounds import Bounds, floats
from tensorhunt.graphs.errors import require
from tensorhunt.graphs.operators.reductions import reduce_max, reduce_mean
from tensorhunt.graphs.operators.registry import operator
from tensorhunt.graphs.operators.windows import WINDOW_ATTRIBUTES, Window
from tensorhunt.graphs.tensors import Shape, TensorType, limits

_POOL_ATTRIBUTES = {**WINDOW_ATTRIBUTES, "ceil_mode": 0}


def pool_type(x: TensorType, *, kernel_shape: Shape, **attrs: Any) -> TensorType:
    window = Window.over(x.shape[2:], kernel_shape, **attrs)
    require(x.shape[1] > 0, "the input has no channels")
    for kernel, *pads in zip(kernel_shape, window.before, window.after, strict=True):
        require(max(pads) < kernel, "a window may lie wholly in the padding")
    return x.with_shape((*x.shape[:2], *window.output))


def pool_opset(x: TensorType, *, kernel_shape: Shape, **attrs: Any) -> int:
    """Ask for opset 22 where `ceil_mode` drops a window, which earlier opsets do not specify."""
    return 22 if Window.over(x.shape[2:], kernel_shape, **attrs).drops_last else 0


@operator("MaxPool", pool_type, since=pool_opset, shared=_POOL_ATTRIBUTES)
def max_pool(x: Bounds, *, kernel_shape: Shape, storage_order: int = 0, **attrs: Any) -> Bounds:
    window = Window.over(x.shape[2:], kernel_shape, **attrs)
    lowest = -np.inf if x.is_float else limits(x.dtype)[0]
    lo, hi = (window.slide(end, lowest).max(window.kernel_axes) for end in (x.lo, x.hi))
    return Bounds.between(x.dtype, lo, hi, window.slide(x.free).any(window.kernel_axes))


@operator("AveragePool", pool_type, since=pool_opset, shared=_POOL_ATTRIBUTES)
def average_pool(
    x: Bounds, *, kernel_shape: Shape, count_include_pad: int = 0, **attrs: Any
) -> Bounds:
    window = Window.over(x.shape[2:], kernel_shape, **attrs)
    axes = window.kernel_axes
    sums = floats.summation(x, lambda array: window.slide(array).sum(axes), math.prod(kernel_shape))
    counts = window.slide(np.ones((1, 1, *x.shape[2:])), count_include_pad, 0).sum(axes)
    return floats.divide(sums, Bounds.between(x.dtype, counts, counts, np.False_))


def global_pool_type(x: TensorType) -> TensorType:
    require(x.rank >= 3 and min(x.shape[1:]) > 0, "the input must be a non-empty image")
    return x.with_shape((*x.shape[:2], *(1,) * (x.rank - 2)))


@operator("GlobalAveragePool", global_pool_type)
def global_average_pool(x: Bounds) -> Bounds:
    return reduce_mean(x, tuple(range(2, len(x.shape))))


@operator("GlobalMaxPool", global_pool_type)
def global_max_pool(x: Bounds) -> Bounds:
    return reduce_max(x, tuple(range(2, len(x.shape))))
