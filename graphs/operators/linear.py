"""Matrix products and convolutions."""

import math
from typing import Any

import numpy as np

from graphs.bounds import Bounds, algebra
from graphs.errors import require
from graphs.operators.table import operator
from graphs.operators.windows import Window
from graphs.tensors import Array, Shape, TensorType


def matmul_type(a: TensorType, b: TensorType) -> TensorType:
    require(a.rank and b.rank, "a scalar is no matrix")
    require(a.shape[-1] == b.shape[-min(b.rank, 2)], "the inner dimensions differ")
    batch = np.broadcast_shapes(a.shape[:-2], b.shape[:-2])
    return a.with_shape((*batch, *a.shape[-2:-1], *(b.shape[-1:] if b.rank > 1 else ())))


@operator("MatMul", matmul_type)
def matmul(a: Bounds, b: Bounds) -> Bounds:
    return algebra.contract(a, b, np.matmul, a.shape[-1])


def per_channel(x: Bounds, rank: int) -> Bounds:
    """Line a vector up with axis 1 of a tensor."""
    return x.moved(lambda array: array.reshape(-1, *(1,) * (rank - 2)))


def conv_type(
    x: TensorType, weight: TensorType, bias: TensorType | None = None, **attrs: Any
) -> TensorType:
    require(x.rank == weight.rank >= 3 and weight.size, "needs a kernel for each spatial axis")
    filters, group = weight.shape[0], attrs["group"]
    require(x.shape[1] == weight.shape[1] * group > 0 == filters % group, "the channels differ")
    require(bias is None or bias.shape == (filters,), "needs one bias for each filter")
    require(attrs["kernel_shape"] in (None, weight.shape[2:]), "the kernel has another shape")
    window = Window.over(x.shape[2:], weight.shape[2:], **attrs)
    return x.with_shape((x.shape[0], filters, *window.output))


@operator("Conv", conv_type)
def conv(
    x: Bounds,
    weight: Bounds,
    bias: Bounds | None = None,
    *,
    auto_pad: str = "NOTSET",
    dilations: Shape | None = None,
    group: int = 1,
    kernel_shape: Shape | None = None,
    pads: Shape | None = None,
    strides: Shape | None = None,
) -> Bounds:
    kernel = weight.shape[2:]
    window = Window.over(
        x.shape[2:], kernel, strides=strides, dilations=dilations, pads=pads, auto_pad=auto_pad
    )
    batch, filters, terms = x.shape[0], weight.shape[0], math.prod(weight.shape[1:])

    def product(image: Array, weights: Array) -> Array:
        patches = np.moveaxis(window.slide(image), window.kernel_axes, range(2, 2 + len(kernel)))
        columns = patches.reshape(batch, group, terms, math.prod(window.output))
        return (weights.reshape(group, -1, terms) @ columns).reshape(batch, filters, *window.output)

    result = algebra.contract(x, weight, product, terms)
    # An infinite weight times the padding is NaN, or is skipped.
    spoiled = (weight.free | np.isnan(weight.lo)).reshape(filters, -1).any(1)
    result = result.freed(spoiled.reshape(-1, *(1,) * len(kernel)))
    return algebra.add(result, per_channel(bias, len(x.shape))) if bias else result
