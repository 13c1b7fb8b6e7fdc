"""Maxima and means over sliding windows."""

import math
from typing import Any

import numpy as np

from graphs.bounds import Bounds, floats
from graphs.errors import require
from graphs.operators.reductions import reduce_max, reduce_mean
from graphs.operators.table import operator
from graphs.operators.windows import Window
from graphs.tensors import Shape, TensorType, limits


def pool_type(x: TensorType, *, kernel_shape: Shape, **attrs: Any) -> TensorType:
    window = Window.over(x.shape[2:], kernel_shape, **attrs)
    require(x.shape[1] > 0, "has no channels")
    for kernel, *pads in zip(kernel_shape, window.before, window.after, strict=True):
        require(max(pads) < kernel, "a window may lie wholly in the padding")
    return x.with_shape((*x.shape[:2], *window.output))


def pool_opset(x: TensorType, *, kernel_shape: Shape, **attrs: Any) -> int:
    """Only opset 22 says that `ceil_mode` drops a window that would start in the padding."""
    return 22 if Window.over(x.shape[2:], kernel_shape, **attrs).drops_last else 0


@operator("MaxPool", pool_type, since=pool_opset)
def max_pool(
    x: Bounds,
    *,
    kernel_shape: Shape,
    auto_pad: str = "NOTSET",
    ceil_mode: int = 0,
    dilations: Shape | None = None,
    pads: Shape | None = None,
    storage_order: int = 0,
    strides: Shape | None = None,
) -> Bounds:
    window = Window.over(
        x.shape[2:],
        kernel_shape,
        strides=strides,
        dilations=dilations,
        pads=pads,
        auto_pad=auto_pad,
        ceil_mode=ceil_mode,
    )
    lowest = -np.inf if x.is_float else limits(x.dtype)[0]
    lo, hi = (window.slide(end, lowest).max(window.kernel_axes) for end in (x.lo, x.hi))
    return Bounds.between(x.dtype, lo, hi, window.slide(x.free).any(window.kernel_axes))


@operator("AveragePool", pool_type, since=pool_opset)
def average_pool(
    x: Bounds,
    *,
    kernel_shape: Shape,
    auto_pad: str = "NOTSET",
    ceil_mode: int = 0,
    count_include_pad: int = 0,
    dilations: Shape | None = None,
    pads: Shape | None = None,
    strides: Shape | None = None,
) -> Bounds:
    window = Window.over(
        x.shape[2:],
        kernel_shape,
        strides=strides,
        dilations=dilations,
        pads=pads,
        auto_pad=auto_pad,
        ceil_mode=ceil_mode,
    )
    axes = window.kernel_axes
    total = floats.total(x, lambda array: window.slide(array).sum(axes), math.prod(kernel_shape))
    counts = window.slide(np.ones((1, 1, *x.shape[2:])), count_include_pad, 0).sum(axes)
    return floats.divide(total, Bounds.between(x.dtype, counts, counts, np.False_))


def global_pool_type(x: TensorType) -> TensorType:
    require(x.rank >= 3 and min(x.shape[1:]) > 0, "needs an image")
    return x.with_shape((*x.shape[:2], *(1,) * (x.rank - 2)))


@operator("GlobalAveragePool", global_pool_type)
def global_average_pool(x: Bounds) -> Bounds:
    return reduce_mean(x, tuple(range(2, len(x.shape))))


@operator("GlobalMaxPool", global_pool_type)
def global_max_pool(x: Bounds) -> Bounds:
    return reduce_max(x, tuple(range(2, len(x.shape))))
