"""These rules bring a long spelling in PyTorch back to the plain one.

The reducer is offered their results, and a plain spelling that passes is the best workaround.
"""

from tensorhunt.rewriters.function.rules.families import TORCH
from tensorhunt.rewriters.function.rules.torch_decompositions import is_wide
from tensorhunt.rewriters.function.terms import Code
from tensorhunt.rewriters.terms import Head

simplify = TORCH.workaround

_SIGNS = {"add_": "+", "sub_": "-", "mul_": "*"}


@simplify(
    "arithmetic_in_place(clone(x), other)",
    lambda x, other: x.dtype == other.dtype or other.is_index,
)
def update_of_clone(arithmetic_in_place: Head, x: Code, other: Code) -> str:
    """An update of a copy is the functional operator."""
    return f"{x} {_SIGNS[arithmetic_in_place.op]} {other}"


@simplify("copy_(x, arithmetic(y, other))", lambda x, y: x.is_same_variable(y))
def copy_of_update(arithmetic: Head, x: Code, other: Code) -> str:
    """A functional result that is copied back is an update in place."""
    return f"{x}.{arithmetic.op}_({other})"


def is_neutral(op: str, operand: Code) -> bool:
    """Whether it is ones in a product or zeros in a sum, as a number or as a new tensor."""
    number, word = (1, "ones") if op == "mul" else (0, "zeros")
    return operand.literal == number or operand.name in (word, f"{word}_like", f"new_{word}")


@simplify(
    "arithmetic(x, other)",
    lambda it, arithmetic, x, other: it.type == x.type and is_neutral(arithmetic.op, other),
)
def drop_neutral_operand(x: Code) -> str:
    """x · 1 = x ± 0 = a copy of x"""
    return f"{x}.clone()"


@simplify("add(x, neg(y))", lambda x, y: x.dtype == y.dtype)
def add_as_sub(x: Code, y: Code) -> str:
    """x + (-y) = x - y"""
    return f"{x} - {y}"


@simplify("mT(product(mT(b), mT(a)))")
def untranspose_matmul(a: Code, b: Code) -> str:
    """(bᵀaᵀ)ᵀ = ab"""
    return f"{a} @ {b}"


@simplify(
    "sum(mul(unsqueeze(a, last), unsqueeze(b, third)), dim, keepdim)",
    lambda it, a, b, last, third, dim, keepdim: (
        is_wide(it, a)
        and (a.dtype, a.shape[-1:]) == (b.dtype, b.shape[-2:-1])
        and [part.literal for part in (last, third, dim, keepdim)] == [-1, -3, -2, False]
    ),
)
def sum_as_matmul(a: Code, b: Code) -> str:
    """A sum of broadcast products is a matrix product."""
    return f"{a} @ {b}"


@simplify(
    "reciprocal(add(one, exp(neg(x))))", lambda it, one, x: one.literal == 1 and is_wide(it, x)
)
def fuse_sigmoid(x: Code) -> str:
    """1 / (1 + e⁻ˣ) = σ(x)"""
    return f"{x}.sigmoid()"


@simplify("mul(x, sigmoid(y))", lambda it, x, y: x.is_same_variable(y) and is_wide(it, x))
def fuse_silu(x: Code) -> str:
    """x σ(x) = silu x"""
    return f"F.silu({x})"


@simplify(
    "getitem(call(vmap(function, in_dims, out_dims), stack(list(x, y), dim)), index)",
    lambda it, in_dims, out_dims, dim, index: (
        it.is_read_only and [p.literal for p in (in_dims, out_dims, dim, index)] == [0, 0, 0, 1]
    ),
)
def row_of_vmap(function: Code, y: Code) -> str:
    """One row of a batched result is the result for that row."""
    return function.of(f"{y}")
