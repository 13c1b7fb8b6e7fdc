"""Matrix products and convolutions."""

import math
from typing import Any

import numpy as np

from graphs.bounds import Bounds, algebra
from graphs.errors import require
from graphs.operators.table import broadcast_to_first, operator
from graphs.operators.windows import Window
from graphs.tensors import FLOATS, Array, Shape, TensorType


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


def gemm_type(
    a: TensorType, b: TensorType, c: TensorType | None = None, **attrs: Any
) -> TensorType:
    require(b.rank == 2, "needs a matrix")
    require(
        a.dtype in FLOATS or attrs["alpha"] == attrs["beta"] == 1, "no rule for scaled integers"
    )
    a = a.with_shape(a.shape[:-2] + a.shape[-2:][:: -1 if attrs["transA"] else 1])
    b = b.with_shape(b.shape[:: -1 if attrs["transB"] else 1])
    return broadcast_to_first(matmul_type(a, b), c)


@operator("Gemm", gemm_type, since=lambda a, *_, **__: 0 if a.rank == 2 else 29)
def gemm(
    a: Bounds,
    b: Bounds,
    c: Bounds | None = None,
    *,
    alpha: float = 1.0,
    beta: float = 1.0,
    transA: int = 0,
    transB: int = 0,
) -> Bounds:
    a = a.moved(np.matrix_transpose) if transA and len(a.shape) > 1 else a
    product = matmul(a, b.moved(np.transpose) if transB else b)
    scaled = algebra.scale(product, alpha)
    return algebra.add(scaled, algebra.scale(c, beta)) if c else scaled


def conv_transpose_type(
    x: TensorType, weight: TensorType, bias: TensorType | None = None, **attrs: Any
) -> TensorType:
    require(x.rank == weight.rank >= 3 and weight.size, "needs a kernel for each spatial axis")
    group = attrs["group"]
    require(group > 0 and x.shape[1] == weight.shape[0] and not x.shape[1] % group, "bad channels")
    filters = weight.shape[1] * group
    require(bias is None or bias.shape == (filters,), "needs one bias for each filter")
    require(attrs["kernel_shape"] in (None, weight.shape[2:]), "the kernel has another shape")
    window = Window.transposed(x.shape[2:], weight.shape[2:], **attrs)
    return x.with_shape((x.shape[0], filters, *window.output))


@operator("ConvTranspose", conv_transpose_type)
def conv_transpose(
    x: Bounds,
    weight: Bounds,
    bias: Bounds | None = None,
    *,
    auto_pad: str = "NOTSET",
    dilations: Shape | None = None,
    group: int = 1,
    kernel_shape: Shape | None = None,
    output_padding: Shape | None = None,
    output_shape: Shape | None = None,
    pads: Shape | None = None,
    strides: Shape | None = None,
) -> Bounds:
    (batch, channels, *sizes), kernel = x.shape, weight.shape[2:]
    window = Window.transposed(
        tuple(sizes),
        kernel,
        strides=strides,
        dilations=dilations,
        pads=pads,
        auto_pad=auto_pad,
        output_padding=output_padding,
        output_shape=output_shape,
    )
    filters, depth = weight.shape[1] * group, channels // group

    def product(image: Array, weights: Array) -> Array:
        """Each tap of the kernel adds a strided copy of the image, and the padding is cropped."""
        columns = image.reshape(batch, group, depth, math.prod(sizes))
        extents = zip(window.before, window.output, window.after, strict=True)
        full: Array = np.zeros((batch, filters, *(b + n + max(a, 0) for b, n, a in extents)))
        for tap in np.ndindex(kernel):
            mixing = weights[(..., *tap)].reshape(group, depth, -1).swapaxes(1, 2)
            steps = zip(tap, window.dilations, window.strides, sizes, strict=True)
            cells = (slice(t * d, t * d + (n - 1) * s + 1, s) for t, d, s, n in steps)
            full[(..., *cells)] += (mixing @ columns).reshape(batch, filters, *sizes)
        kept = (slice(b, b + n) for b, n in zip(window.before, window.output, strict=True))
        return full[(..., *kept)]

    result = algebra.contract(x, weight, product, depth * math.prod(kernel))
    # The zeros between the strides may be multiplied too.
    result = result.freed(np.any(weight.free | np.isnan(weight.lo)))
    return algebra.add(result, per_channel(bias, len(x.shape))) if bias else result
