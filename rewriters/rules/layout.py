"""These rules move transposes, reshapes, slices and concatenations through a graph."""

from tensorhunt.graphs.operators.reductions import reduced_axes
from tensorhunt.graphs.tensors import Shape
from tensorhunt.rewriters.patterns import barrier, contrived, no_op_rule, rule
from tensorhunt.rewriters.terms import (
    Head,
    Term,
    apply,
    concat,
    halves,
    pad_image,
    reshape,
    transpose,
)


def permutation(perm: Shape | None, x: Term) -> Shape:
    return perm or tuple(reversed(range(x.rank)))


def inverse(perm: Shape) -> Shape:
    return tuple(sorted(range(len(perm)), key=perm.__getitem__))


def rotation(x: Term) -> Shape:
    return (*range(1, x.rank), 0)


def matrix_transpose(x: Term) -> Term:
    """Swap the last two axes."""
    return transpose(x, (*range(x.rank - 2), x.rank - 1, x.rank - 2))


def keeps_order(a: Term, p: Shape | None) -> bool:
    return permutation(p, a) == tuple(range(a.rank))


def longest_axis(x: Term) -> int:
    return x.shape.index(max(x.shape))


def can_split(a: Term) -> bool:
    return max(a.shape, default=0) >= 2


def same_rank(a: Term, b: Term) -> bool:
    return a.rank == b.rank >= 2


def at_least_2d(a: Term, b: Term) -> bool:
    return min(a.rank, b.rank) >= 2


@contrived("a", when=lambda a: a.rank >= 2)
def transpose_and_back(a: Term) -> Term:
    """a = (aᵀ)ᵀ"""
    return transpose(transpose(a, rotation(a)), inverse(rotation(a)))


@barrier("a", when=lambda a: a.rank >= 2)
def flatten_and_back(a: Term) -> Term:
    """a = reshape(flatten a)"""
    return reshape(reshape(a, (a.type.size,)), a.shape)


@barrier("a", when=lambda a: a.rank < 2)
def unsqueeze_and_back(a: Term) -> Term:
    """a = a[None][0]"""
    return apply("Squeeze", apply("Unsqueeze", a, axes=(0,)), axes=(0,))


@contrived("a", when=can_split)
def split_and_join(a: Term) -> Term:
    """a = [a₁ a₂]"""
    return concat(longest_axis(a), *halves(a, longest_axis(a)))


no_op_rule("drop-identity", "Identity(a)")  # identity a = a
no_op_rule("drop-cast", "Cast(a)")  # a cast to the same dtype
no_op_rule("drop-expand", "Expand(a)")  # a broadcast to the same shape
no_op_rule("drop-reshape", "reshaping(a)")  # a reshape to the same shape
no_op_rule("drop-concat", "Concat(a)")  # [a] = a
no_op_rule("drop-transpose", "Transpose(a, perm=p)", when=keeps_order)


@rule("Transpose(Transpose(a, perm=p), perm=q)")
def merge_transposes(a: Term, p: Shape | None, q: Shape | None) -> Term:
    """(aᵖ)ᑫ = aᵖ˚ᑫ"""
    return transpose(a, tuple(permutation(p, a)[axis] for axis in permutation(q, a)))


@rule("Reshape(reshaping(a))")
def merge_reshapes(it: Term, a: Term) -> Term:
    """Of two reshapes in a row, only the last one counts."""
    return reshape(a, it.shape)


@rule("reshaping(a)")
def as_reshape(it: Term, a: Term) -> Term:
    """Flatten, Squeeze and Unsqueeze are reshapes."""
    return reshape(a, it.shape)


@rule("unary(Transpose(a))")
def transpose_after_unary(unary: Head, Transpose: Head, a: Term) -> Term:
    """f(aᵀ) = f(a)ᵀ"""
    return Transpose(unary(a))


@rule("Transpose(unary(a))")
def transpose_before_unary(unary: Head, Transpose: Head, a: Term) -> Term:
    """f(a)ᵀ = f(aᵀ)"""
    return unary(Transpose(a))


@contrived("binary(a, b)", when=same_rank)
def transpose_around_binary(binary: Head, a: Term, b: Term) -> Term:
    """a ∘ b = (aᵀ ∘ bᵀ)ᵀ"""
    perm = rotation(a)
    return transpose(binary(transpose(a, perm), transpose(b, perm)), inverse(perm))


@rule("Transpose(binary(a, b))", when=same_rank)
def transpose_before_binary(binary: Head, Transpose: Head, a: Term, b: Term) -> Term:
    """(a ∘ b)ᵀ = aᵀ ∘ bᵀ"""
    return binary(Transpose(a), Transpose(b))


@rule("MatMul(a, b)", when=at_least_2d)
def transpose_matmul(a: Term, b: Term) -> Term:
    """ab = (bᵀaᵀ)ᵀ"""
    return matrix_transpose(matrix_transpose(b) @ matrix_transpose(a))


@rule("reduce(Transpose(a, perm=p))", when=lambda reduce: reduce["keepdims"] and reduce["axes"])
def transpose_after_reduce(reduce: Head, a: Term, p: Shape | None) -> Term:
    """Σᵢ(aᵖ) = (Σₚ₍ᵢ₎ a)ᵖ"""
    perm = permutation(p, a)
    return transpose(reduce.with_attrs(axes=tuple(perm[i] for i in reduce["axes"]))(a), perm)


@rule("reduce(a)", when=lambda reduce: not reduce["keepdims"] and reduce["axes"])
def reduce_then_squeeze(reduce: Head, a: Term) -> Term:
    """Dropping the reduced axes is a squeeze."""
    return apply("Squeeze", reduce.with_attrs(keepdims=1)(a), axes=reduce["axes"])


@rule("reduce(a)", when=lambda reduce: len(reduce["axes"] or ()) > 1 and reduce.op != "ReduceMean")
def reduce_in_steps(reduce: Head, a: Term) -> Term:
    """Σᵢⱼ a = Σᵢ Σⱼ a"""
    *earlier, last = sorted(reduced_axes(a.rank, reduce["axes"]))
    return reduce.with_attrs(axes=tuple(earlier))(reduce.with_attrs(axes=(last,))(a))


@rule("unary(reshaping(a))")
def reshape_after_unary(unary: Head, reshaping: Head, a: Term) -> Term:
    """f(reshape a) = reshape f(a)"""
    return reshaping(unary(a))


@contrived("binary(a, b)", when=lambda a, b: a.shape == b.shape and a.rank >= 2)
def flatten_around_binary(binary: Head, a: Term, b: Term) -> Term:
    """a ∘ b = reshape(flatten a ∘ flatten b)"""
    return reshape(binary(reshape(a, (a.type.size,)), reshape(b, (b.type.size,))), a.shape)


@rule("binary(a, b)", when=lambda it, b: b.shape != it.shape)
def broadcast_explicitly(binary: Head, it: Term, a: Term, b: Term) -> Term:
    """Broadcasting is an Expand."""
    return binary(a, apply("Expand", b, shape=it.shape))


@rule("unary(Concat(a, b, axis=axis))")
def concat_after_unary(unary: Head, a: Term, b: Term, axis: int) -> Term:
    """f([a b]) = [f(a) f(b)]"""
    return concat(axis, unary(a), unary(b))


@rule("Concat(unary(a), unary(b), axis=axis)")
def concat_before_unary(unary: Head, a: Term, b: Term, axis: int) -> Term:
    """[f(a) f(b)] = f([a b])"""
    return unary(concat(axis, a, b))


@rule("Concat(a, b, c, axis=axis)")
def nest_concat(a: Term, b: Term, c: Term, axis: int) -> Term:
    """[a b c] = [a [b c]]"""
    return concat(axis, a, concat(axis, b, c))


@contrived("binary(a, b)", when=lambda a, b: a.shape == b.shape and can_split(a))
def split_binary(binary: Head, a: Term, b: Term) -> Term:
    """[a₁ a₂] ∘ [b₁ b₂] = [a₁ ∘ b₁  a₂ ∘ b₂]"""
    axis = longest_axis(a)
    return concat(axis, *map(binary, halves(a, axis), halves(b, axis)))


@contrived("MatMul(a, b)", when=lambda a, b: at_least_2d(a, b) and a.shape[-1] >= 2)
def split_matmul(a: Term, b: Term) -> Term:
    """[a₁ a₂][b₁; b₂] = a₁b₁ + a₂b₂"""
    (a1, a2), (b1, b2) = halves(a, -1), halves(b, -2)
    return a1 @ b1 + a2 @ b2


@rule("Slice(unary(a))")
def slice_before_unary(unary: Head, Slice: Head, a: Term) -> Term:
    """f(a)[i] = f(a[i])"""
    return unary(Slice(a))


@rule("Conv(a, w, bias)")
def conv_then_bias(Conv: Head, a: Term, w: Term, bias: Term) -> Term:
    """conv(a, w, b) = conv(a, w) + b"""
    return Conv(a, w) + reshape(bias, (*bias.shape, *(1,) * (a.rank - 2)))


@rule("Conv(a, w, pads=pads)", when=lambda pads: any(pads or ()))
def pad_then_conv(Conv: Head, a: Term, w: Term, pads: Shape) -> Term:
    """A convolution's padding can be a separate Pad."""
    return Conv.with_attrs(pads=(0,) * len(pads))(pad_image(a, pads), w)
