"""These rules take an operator apart, or fuse its parts, as compilers do themselves."""

import math

from tensorhunt.graphs.operators.layout import split_sizes
from tensorhunt.graphs.tensors import Shape
from tensorhunt.rewriters.patterns import contrived, rule
from tensorhunt.rewriters.terms import (
    ABSENT,
    Head,
    Term,
    apply,
    concat,
    halves,
    pad_image,
    slice_,
    transpose,
)


def both_2d(a: Term, b: Term) -> bool:
    return a.rank == b.rank == 2


@rule("Add(MatMul(a, b), c)", when=both_2d)
def fuse_gemm(a: Term, b: Term, c: Term) -> Term:
    """ab + c = gemm(a, b, c)"""
    return apply("Gemm", a, b, c)


@rule("Gemm(a, b, c)", when=lambda it, a, b: it.is_float and both_2d(a, b))
def unfuse_gemm(Gemm: Head, a: Term, b: Term, c: Term) -> Term:
    """gemm(a, b, c) = α ab + β c"""
    left = transpose(a, (1, 0)) if Gemm["transA"] else a
    right = transpose(b, (1, 0)) if Gemm["transB"] else b
    return (left @ right) * a.like(Gemm["alpha"]) + c * a.like(Gemm["beta"])


@rule("MatMul(a, b)", when=both_2d)
def matmul_as_gemm(a: Term, b: Term) -> Term:
    """ab = gemm(a, bᵀ, transB)"""
    return apply("Gemm", a, transpose(b, (1, 0)), transB=1)


@rule("MatMul(a, b)", when=both_2d)
def matmul_as_einsum(a: Term, b: Term) -> Term:
    """ab = Σₖ aᵢₖ bₖⱼ"""
    return apply("Einsum", a, b, equation="ik,kj->ij")


@rule("MatMul(a, b)", when=lambda it, a, b: both_2d(a, b) and a.type.size * b.shape[1] <= 4096)
def matmul_as_sum(a: Term, b: Term) -> Term:
    """ab = Σₖ a[:, k, None] b[k]"""
    return apply("ReduceSum", apply("Unsqueeze", a, axes=(2,)) * b, axes=(1,), keepdims=0)


@rule(
    "LayerNormalization(a, scale, bias)",
    when=lambda LayerNormalization: LayerNormalization.results == 1,
)
def expand_layer_norm(LayerNormalization: Head, a: Term, scale: Term, bias: Term) -> Term:
    """norm(a) = (a − μ) / √(σ² + ε) · scale + bias"""
    axes = tuple(range(LayerNormalization["axis"] % a.rank, a.rank))
    centred = a - apply("ReduceMean", a, axes=axes)
    variance = apply("ReduceMean", apply("Pow", centred, a.like(2)), axes=axes)
    return centred / apply("Sqrt", variance + a.like(LayerNormalization["epsilon"])) * scale + bias


@rule("Gelu(a, approximate=how)", when=lambda how: how == "none")
def expand_gelu(a: Term) -> Term:
    """gelu(a) = a (1 + erf(a / √2)) / 2"""
    return a * (apply("Erf", a / a.like(math.sqrt(2))) + a.like(1)) * a.like(0.5)


@rule("HardSwish(a)")
def expand_hard_swish(a: Term) -> Term:
    """hardswish(a) = a · clip(a + 3, 0, 6) / 6"""
    return a * apply("Clip", a + a.like(3), a.like(0), a.like(6)) / a.like(6)


@rule("Softsign(a)")
def expand_softsign(a: Term) -> Term:
    """softsign(a) = a / (1 + |a|)"""
    return a / (a.like(1) + apply("Abs", a))


@rule("PRelu(a, slope)")
def prelu_as_where(a: Term, slope: Term) -> Term:
    """prelu(a, s) = a < 0 ? as : a"""
    return apply("Where", apply("Less", a, a.like(0)), a * slope, a)


@rule("LeakyRelu(a, alpha=alpha)")
def leaky_as_prelu(a: Term, alpha: float) -> Term:
    """A leaky ReLU is a PReLU with one slope."""
    return apply("PRelu", a, a.like(alpha))


@rule("LogSoftmax(a, axis=axis)")
def expand_log_softmax(a: Term, axis: int) -> Term:
    """logsoftmax a = a − log Σ exp a"""
    return a - apply("ReduceLogSumExp", a, axes=(axis,))


@rule("ReduceL1(a)")
def expand_l1(ReduceL1: Head, a: Term) -> Term:
    """‖a‖₁ = Σ|a|"""
    return Head("ReduceSum", ReduceL1.attrs)(apply("Abs", a))


@rule("ReduceSumSquare(a)")
def expand_sum_of_squares(ReduceSumSquare: Head, a: Term) -> Term:
    """Σa² = Σ(a · a)"""
    return Head("ReduceSum", ReduceSumSquare.attrs)(a * a)


@rule("GlobalAveragePool(a)")
def global_pool_as_mean(a: Term) -> Term:
    """A global pool is a reduction."""
    return apply("ReduceMean", a, axes=tuple(range(2, a.rank)))


@rule("GlobalMaxPool(a)")
def global_pool_as_window(a: Term) -> Term:
    """A global pool is a pool whose window covers the whole image."""
    return apply("MaxPool", a, kernel_shape=a.shape[2:])


@rule(
    "AveragePool(a, pads=pads, count_include_pad=counted, ceil_mode=ceil)",
    when=lambda pads, counted, ceil: any(pads or ()) and counted and not ceil,
)
def pad_then_pool(AveragePool: Head, a: Term, pads: Shape) -> Term:
    """Padding that counts towards the average can be a separate Pad."""
    return AveragePool.with_attrs(pads=(0,) * len(pads))(pad_image(a, pads))


@contrived("Conv(a, w, group=group)", when=lambda w, group: group == 1 and w.shape[0] >= 2)
def split_filters(Conv: Head, a: Term, w: Term) -> Term:
    """conv(a, [w₁; w₂]) = [conv(a, w₁) conv(a, w₂)]"""
    return concat(1, *(Conv(a, half) for half in halves(w, 0)))


@contrived("Conv(a, w, group=group)", when=lambda w, group: group == 1 and w.shape[1] >= 2)
def split_channels(Conv: Head, a: Term, w: Term) -> Term:
    """conv([a₁ a₂], [w₁ w₂]) = conv(a₁, w₁) + conv(a₂, w₂)"""
    first, second = map(Conv, halves(a, 1), halves(w, 1))
    return first + second


@contrived("ReduceSum(a, axes=axes)", when=lambda a, axes: axes and a.shape[axes[0]] >= 2)
def split_reduction(ReduceSum: Head, a: Term, axes: Shape) -> Term:
    """Σ[a₁ a₂] = Σa₁ + Σa₂"""
    first, second = map(ReduceSum, halves(a, axes[0]))
    return first + second


@rule("Tile(a, repeats=repeats)", when=lambda repeats: max(repeats) > 1)
def tile_as_concat(Tile: Head, a: Term, repeats: Shape) -> Term:
    """Repeating along an axis is a concatenation."""
    axis = repeats.index(max(repeats))
    rest = tuple(1 if i == axis else count for i, count in enumerate(repeats))
    return concat(axis, *[Tile.with_attrs(repeats=rest)(a)] * repeats[axis])


@rule("Split(a, axis=axis)")
def split_as_slice(Split: Head, a: Term, axis: int) -> Term:
    """Each part of a split is a slice."""
    sizes = split_sizes(a.shape[axis], Split["split"], Split["num_outputs"])
    start = sum(sizes[: Split.result])
    return slice_(a, axis, start, start + sizes[Split.result])


@rule("Sum(a, b)")
def sum_as_add(a: Term, b: Term) -> Term:
    """sum(a, b) = a + b"""
    return a + b


@rule("Min(Max(a, least), greatest)", when=lambda least, greatest: least.rank == greatest.rank == 0)
def fuse_clip(a: Term, least: Term, greatest: Term) -> Term:
    """min(max(a, l), g) = clip(a, l, g)"""
    return apply("Clip", a, least, greatest)


@rule("Min(a, greatest)", when=lambda greatest: greatest.rank == 0)
def min_as_clip(a: Term, greatest: Term) -> Term:
    """min(a, g) = clip(a, −∞, g)"""
    return apply("Clip", a, ABSENT, greatest)
