"""Matrix products and convolutions."""

import math
from typing import Any

import numpy as np

from tensorhunt.graphs.bounds import Bounds, algebra
from tensorhunt.graphs.errors import require
from tensorhunt.graphs.operators.registry import TypeRule, broadcast_to_first, operator
from tensorhunt.graphs.operators.windows import WINDOW_ATTRIBUTES, Window
from tensorhunt.graphs.tensors import FLOATS, Array, TensorType

CONV_ATTRIBUTES = {**WINDOW_ATTRIBUTES, "kernel_shape": None}
_TRANSPOSED_ATTRIBUTES = {**CONV_ATTRIBUTES, "output_padding": None, "output_shape": None}


def matmul_type(a: TensorType, b: TensorType) -> TensorType:
    require(a.rank and b.rank, "an operand is a scalar")
    require(a.shape[-1] == b.shape[-min(b.rank, 2)], "the inner dimensions differ")
    batch = np.broadcast_shapes(a.shape[:-2], b.shape[:-2])
    return a.with_shape((*batch, *a.shape[-2:-1], *(b.shape[-1:] if b.rank > 1 else ())))


@operator("MatMul", matmul_type)
def matmul(a: Bounds, b: Bounds) -> Bounds:
    return algebra.contract(a, b, np.matmul, a.shape[-1])


def per_channel(x: Bounds, rank: int) -> Bounds:
    """Reshape a vector so that it broadcasts along axis 1 of a tensor of this rank."""
    return x.moved(lambda array: array.reshape(-1, *(1,) * (rank - 2)))


def convolution_type(*, transposed: bool) -> TypeRule:
    """Return the type rule of Conv or ConvTranspose. Their weights differ in the order of axes."""
    lay_out = Window.transposed if transposed else Window.over

    def type_rule(
        x: TensorType, weight: TensorType, bias: TensorType | None = None, **attrs: Any
    ) -> TensorType:
        require(x.rank == weight.rank >= 3 and weight.size, "needs a kernel for each spatial axis")
        group, (first, second), kernel = attrs["group"], weight.shape[:2], weight.shape[2:]
        require(group > 0 and first % group == 0, "`group` must divide the weight's first axis")
        channels, filters = (first, second * group) if transposed else (second * group, first)
        require(x.shape[1] == channels, "the input and the weight differ in their channels")
        require(bias is None or bias.shape == (filters,), "needs one bias for each filter")
        require(attrs["kernel_shape"] in (None, kernel), "`kernel_shape` differs from the weight's")
        return x.with_shape((x.shape[0], filters, *lay_out(x.shape[2:], kernel, **attrs).output))

    return type_rule


@operator("Conv", convolution_type(transposed=False), shared=CONV_ATTRIBUTES)
def conv(
    x: Bounds, weight: Bounds, bias: Bounds | None = None, *, group: int = 1, **attrs: Any
) -> Bounds:
    kernel = weight.shape[2:]
    window = Window.over(x.shape[2:], kernel, **attrs)
    batch, filters, terms = x.shape[0], weight.shape[0], math.prod(weight.shape[1:])

    def product(image: Array, weights: Array) -> Array:
        patches = np.moveaxis(window.slide(image), window.kernel_axes, range(2, 2 + len(kernel)))
        columns = patches.reshape(batch, group, terms, math.prod(window.output))
        return (weights.reshape(group, -1, terms) @ columns).reshape(batch, filters, *window.output)

    result = algebra.contract(x, weight, product, terms)
    # An infinite weight times the padding is NaN, unless the compiler skips the padding.
    non_finite = (weight.free | np.isnan(weight.lo)).reshape(filters, -1).any(1)
    result = result.freed(non_finite.reshape(-1, *(1,) * len(kernel)))
    return algebra.add(result, per_channel(bias, len(x.shape))) if bias else result


def gemm_type(
    a: TensorType, b: TensorType, c: TensorType | None = None, **attrs: Any
) -> TensorType:
    require(b.rank == 2, "the second operand must be a matrix")
    unscaled = attrs["alpha"] == attrs["beta"] == 1
    require(a.dtype in FLOATS or unscaled, "`alpha` and `beta` must be 1 for integers")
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


@operator("ConvTranspose", convolution_type(transposed=True), shared=_TRANSPOSED_ATTRIBUTES)
def conv_transpose(
    x: Bounds, weight: Bounds, bias: Bounds | None = None, *, group: int = 1, **attrs: Any
) -> Bounds:
    (batch, channels, *sizes), kernel = x.shape, weight.shape[2:]
    window = Window.transposed(tuple(sizes), kernel, **attrs)
    filters, depth = weight.shape[1] * group, channels // group

    def product(image: Array, weights: Array) -> Array:
        """Add a strided copy of the image for each tap of the kernel, then crop the padding."""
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
    # An infinite weight may also multiply the zeros between the strides, which gives NaN.
    result = result.freed(np.any(weight.free | np.isnan(weight.lo)))
    return algebra.add(result, per_channel(bias, len(x.shape))) if bias else result
