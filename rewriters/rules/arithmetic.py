"""These rules of arithmetic hold for real numbers and for integers that wrap."""

from tensorhunt.graphs.tensors import UNSIGNED
from tensorhunt.rewriters.patterns import no_op_rule, rule
from tensorhunt.rewriters.terms import Head, Term, apply


def is_float(it: Term) -> bool:
    return it.is_float


def is_signed(a: Term) -> bool:
    return a.dtype not in (*UNSIGNED, "bool")


@rule("commutative(a, b)")
def commute(commutative: Head, a: Term, b: Term) -> Term:
    """a ∘ b = b ∘ a"""
    return commutative(b, a)


@rule("associative(associative(a, b), c)")
def associate_right(associative: Head, a: Term, b: Term, c: Term) -> Term:
    """(a ∘ b) ∘ c = a ∘ (b ∘ c)"""
    return associative(a, associative(b, c))


@rule("associative(a, associative(b, c))")
def associate_left(associative: Head, a: Term, b: Term, c: Term) -> Term:
    """a ∘ (b ∘ c) = (a ∘ b) ∘ c"""
    return associative(associative(a, b), c)


@rule("Mul(Add(a, b), c)")
def distribute(a: Term, b: Term, c: Term) -> Term:
    """(a + b)c = ac + bc"""
    return a * c + b * c


@rule("Add(Mul(a, c), Mul(b, c))")
def factor(a: Term, b: Term, c: Term) -> Term:
    """ac + bc = (a + b)c"""
    return (a + b) * c


@rule("Sub(a, b)")
def subtract_as_add(a: Term, b: Term) -> Term:
    """a − b = a + (−b)"""
    return a + -b


@rule("Add(a, Neg(b))")
def add_as_subtract(a: Term, b: Term) -> Term:
    """a + (−b) = a − b"""
    return a - b


@rule("Sub(Sub(a, b), c)")
def subtract_sum(a: Term, b: Term, c: Term) -> Term:
    """a − b − c = a − (b + c)"""
    return a - (b + c)


no_op_rule("cancel-negations", "Neg(Neg(a))")  # −(−a) = a


@rule("Neg(a)")
def negate_as_multiply(a: Term) -> Term:
    """−a = a · (−1)"""
    return a * a.like(-1)


@rule("Mul(Neg(a), b)")
def lift_negation(a: Term, b: Term) -> Term:
    """(−a)b = −(ab)"""
    return -(a * b)


no_op_rule("drop-zero", "Add(a, b)", when=lambda b: b.is_all(0))  # a + 0 = a
no_op_rule("drop-one", "Mul(a, b)", when=lambda b: b.is_all(1))  # a · 1 = a


@rule("Add(a, a)")
def double(a: Term) -> Term:
    """a + a = 2a"""
    return a.like(2) * a


@rule("Mul(a, a)", when=is_float)
def square(a: Term) -> Term:
    """a · a = a²"""
    return apply("Pow", a, a.like(2))


@rule("Pow(a, b)", when=lambda b: b.is_all(2))
def unsquare(a: Term) -> Term:
    """a² = a · a"""
    return a * a


@rule("Div(a, b)", when=is_float)
def divide_as_multiply(a: Term, b: Term) -> Term:
    """a / b = (1 / b) · a"""
    return (b.like(1) / b) * a


@rule("Div(Div(a, b), c)", when=is_float)
def divide_by_product(a: Term, b: Term, c: Term) -> Term:
    """(a / b) / c = a / (bc)"""
    return a / (b * c)


@rule("Reciprocal(a)")
def reciprocal_as_divide(a: Term) -> Term:
    """a⁻¹ = 1 / a"""
    return a.like(1) / a


@rule("Exp(Add(a, b))")
def split_exponential(a: Term, b: Term) -> Term:
    """exp(a + b) = exp(a) exp(b)"""
    return apply("Exp", a) * apply("Exp", b)


@rule("Sigmoid(a)")
def sigmoid_as_tanh(a: Term) -> Term:
    """σ(a) = tanh(a / 2) / 2 + 1 / 2"""
    half = a.like(0.5)
    return apply("Tanh", a * half) * half + half


@rule("Relu(a)")
def relu_as_max(a: Term) -> Term:
    """relu(a) = max(a, 0)"""
    return apply("Max", a, a.like(0))


@rule("Relu(a)")
def relu_as_clip(a: Term) -> Term:
    """relu(a) = clip(a, 0, ∞)"""
    return apply("Clip", a, a.like(0))


@rule("Clip(a, least, greatest)")
def clip_as_min_max(a: Term, least: Term, greatest: Term) -> Term:
    """clip(a, l, g) = min(max(a, l), g)"""
    return apply("Min", apply("Max", a, least), greatest)


@rule("Abs(a)", when=is_signed)
def abs_as_max(a: Term) -> Term:
    """|a| = max(a, −a)"""
    return apply("Max", a, -a)


@rule("Min(a, b)", when=is_signed)
def min_as_max(a: Term, b: Term) -> Term:
    """min(a, b) = −max(−a, −b)"""
    return -apply("Max", -a, -b)


@rule("Ceil(a)")
def ceil_as_floor(a: Term) -> Term:
    """⌈a⌉ = −⌊−a⌋"""
    return -apply("Floor", -a)


@rule("ReduceMin(a)", when=is_signed)
def reduce_min_as_max(ReduceMin: Head, a: Term) -> Term:
    """min a = −max(−a)"""
    return -Head("ReduceMax", ReduceMin.attrs)(-a)


@rule("ArgMin(a)", when=is_signed)
def argmin_as_argmax(ArgMin: Head, a: Term) -> Term:
    """argmin a = argmax(−a)"""
    return Head("ArgMax", ArgMin.attrs)(-a)


@rule("ReduceMean(a)", when=lambda it, a: it.is_float and 0 < a.type.size <= 256)
def mean_as_sum(ReduceMean: Head, it: Term, a: Term) -> Term:
    """mean a = Σa / n"""
    return Head("ReduceSum", ReduceMean.attrs)(a) / a.like(a.type.size // it.type.size)


@rule("ReduceSum(Add(a, b))", when=lambda a, b: a.shape == b.shape)
def split_sum(ReduceSum: Head, a: Term, b: Term) -> Term:
    """Σ(a + b) = Σa + Σb"""
    return ReduceSum(a) + ReduceSum(b)


@rule("Softmax(a, axis=axis)")
def expand_softmax(a: Term, axis: int) -> Term:
    """softmax a = e / Σe, with e = exp(a − max a)"""
    e = apply("Exp", a - apply("ReduceMax", a, axes=(axis,)))
    return e / apply("ReduceSum", e, axes=(axis,))


@rule("MatMul(Add(a, b), c)", when=lambda a, b: a.shape == b.shape)
def distribute_matmul(a: Term, b: Term, c: Term) -> Term:
    """(a + b)c = ac + bc"""
    return a @ c + b @ c


@rule("MatMul(MatMul(a, b), c)", when=lambda a, b, c: min(a.rank, b.rank, c.rank) >= 2)
def associate_matmul(a: Term, b: Term, c: Term) -> Term:
    """(ab)c = a(bc), for matrices only"""
    return a @ (b @ c)


@rule("Mul(MatMul(a, b), s)", when=lambda s: s.rank == 0)
def scale_before_matmul(a: Term, b: Term, s: Term) -> Term:
    """(ab)s = (as)b"""
    return (a * s) @ b


@rule("MatMul(Mul(a, s), b)", when=lambda s: s.rank == 0)
def scale_after_matmul(a: Term, b: Term, s: Term) -> Term:
    """(as)b = (ab)s"""
    return (a @ b) * s
