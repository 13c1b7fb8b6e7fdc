"""Rules that move transposes, reshapes, slices and concatenations through a graph."""

from graphs.operators.reductions import reduced_axes
from graphs.tensors import Shape
from rewriters.patterns import rule
from rewriters.terms import Head, Term, apply, concat, halves, reshape, transpose


def permutation(perm: Shape | None, x: Term) -> Shape:
    return perm or tuple(reversed(range(x.rank)))


def inverse(perm: Shape) -> Shape:
    return tuple(sorted(range(len(perm)), key=perm.__getitem__))


def rotation(x: Term) -> Shape:
    return (*range(1, x.rank), 0)


def flipped(x: Term) -> Term:
    """Swap the last two axes."""
    return transpose(x, (*range(x.rank - 2), x.rank - 1, x.rank - 2))


def longest_axis(x: Term) -> int:
    return x.shape.index(max(x.shape))


def divisible(a: Term) -> bool:
    return max(a.shape, default=0) >= 2


def same_rank(a: Term, b: Term) -> bool:
    return a.rank == b.rank >= 2


def same_shape(a: Term, b: Term) -> bool:
    return a.shape == b.shape


def matrices(a: Term, b: Term) -> bool:
    return min(a.rank, b.rank) >= 2


@rule("a", when=lambda a: a.rank >= 2)
def transpose_and_back(a: Term) -> Term:
    """a = (aᵀ)ᵀ"""
    return transpose(transpose(a, rotation(a)), inverse(rotation(a)))


@rule("a", when=lambda a: a.rank >= 2)
def flatten_and_back(a: Term) -> Term:
    """a = reshape(flatten a)"""
    return reshape(reshape(a, (a.type.size,)), a.shape)


@rule("a", when=lambda a: a.rank < 2)
def unsqueeze_and_back(a: Term) -> Term:
    """a = a[None][0]"""
    return apply("Squeeze", apply("Unsqueeze", a, axes=(0,)), axes=(0,))


@rule("a", when=divisible)
def split_and_join(a: Term) -> Term:
    """a = [a₁ a₂]"""
    return concat(longest_axis(a), *halves(a, longest_axis(a)))


@rule("Identity(a)")
def drop_identity(a: Term) -> Term:
    """identity a = a"""
    return a


@rule("Cast(a)")
def drop_cast(a: Term) -> Term:
    """A cast to the same type does nothing."""
    return a


@rule("Expand(a)")
def drop_expand(a: Term) -> Term:
    """A broadcast to the same shape does nothing."""
    return a


@rule("reshaping(a)")
def drop_reshape(a: Term) -> Term:
    """A reshape to the same shape does nothing."""
    return a


@rule("Concat(a)")
def drop_concat(a: Term) -> Term:
    """[a] = a"""
    return a


@rule("Transpose(a, perm=p)", when=lambda a, p: permutation(p, a) == tuple(range(a.rank)))
def drop_transpose(a: Term) -> Term:
    """The identity permutation does nothing."""
    return a


@rule("Transpose(Transpose(a, perm=p), perm=q)")
def merge_transposes(a: Term, p: Shape | None, q: Shape | None) -> Term:
    """(aᵖ)ᑫ = aᵖ˚ᑫ"""
    return transpose(a, tuple(permutation(p, a)[axis] for axis in permutation(q, a)))


@rule("Reshape(reshaping(a))")
def merge_reshapes(it: Term, a: Term) -> Term:
    """Only the last shape counts."""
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


@rule("binary(a, b)", when=same_rank)
def transpose_around_binary(binary: Head, a: Term, b: Term) -> Term:
    """a ∘ b = (aᵀ ∘ bᵀ)ᵀ"""
    perm = rotation(a)
    return transpose(binary(transpose(a, perm), transpose(b, perm)), inverse(perm))


@rule("Transpose(binary(a, b))", when=same_rank)
def transpose_before_binary(binary: Head, Transpose: Head, a: Term, b: Term) -> Term:
    """(a ∘ b)ᵀ = aᵀ ∘ bᵀ"""
    return binary(Transpose(a), Transpose(b))


@rule("MatMul(a, b)", when=matrices)
def transpose_matmul(a: Term, b: Term) -> Term:
    """ab = (bᵀaᵀ)ᵀ"""
    return flipped(flipped(b) @ flipped(a))


@rule("reduce(Transpose(a, perm=p))", when=lambda reduce: reduce["keepdims"] and reduce["axes"])
def transpose_after_reduce(reduce: Head, a: Term, p: Shape | None) -> Term:
    """Σᵢ(aᵖ) = (Σₚ₍ᵢ₎ a)ᵖ"""
    perm = permutation(p, a)
    return transpose(reduce.changed(axes=tuple(perm[axis] for axis in reduce["axes"]))(a), perm)


@rule("reduce(a)", when=lambda reduce: not reduce["keepdims"] and reduce["axes"])
def reduce_then_squeeze(reduce: Head, a: Term) -> Term:
    """Dropping the reduced axes is a squeeze."""
    return apply("Squeeze", reduce.changed(keepdims=1)(a), axes=reduce["axes"])


@rule(
    "reduce(a)", when=lambda reduce, a: len(reduce["axes"] or ()) > 1 and reduce.op != "ReduceMean"
)
def reduce_in_steps(reduce: Head, a: Term) -> Term:
    """Σᵢⱼ a = Σᵢ Σⱼ a"""
    *earlier, last = sorted(reduced_axes(a.rank, reduce["axes"]))
    return reduce.changed(axes=tuple(earlier))(reduce.changed(axes=(last,))(a))


@rule("unary(reshaping(a))")
def reshape_after_unary(unary: Head, reshaping: Head, a: Term) -> Term:
    """f(reshape a) = reshape f(a)"""
    return reshaping(unary(a))


@rule("binary(a, b)", when=lambda a, b: same_shape(a, b) and a.rank >= 2)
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


@rule("binary(a, b)", when=lambda a, b: same_shape(a, b) and divisible(a))
def split_binary(binary: Head, a: Term, b: Term) -> Term:
    """[a₁ a₂] ∘ [b₁ b₂] = [a₁ ∘ b₁  a₂ ∘ b₂]"""
    axis = longest_axis(a)
    return concat(axis, *map(binary, halves(a, axis), halves(b, axis)))


@rule("MatMul(a, b)", when=lambda a, b: matrices(a, b) and a.shape[-1] >= 2)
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
    """A convolution's padding is a Pad."""
    half = len(pads) // 2
    padded = apply("Pad", a, pads=(0, 0, *pads[:half], 0, 0, *pads[half:]))
    return Conv.changed(pads=(0,) * len(pads))(padded, w)
