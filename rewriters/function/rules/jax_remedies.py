"""These rules compute an operation of JAX in a wider dtype, or give it its plain spelling."""

from tensorhunt.rewriters.function.rules.families import JAX, WIDER
from tensorhunt.rewriters.function.rules.jax_transforms import is_operation
from tensorhunt.rewriters.function.terms import Code
from tensorhunt.rewriters.remedies import Remedy

workaround = JAX.workaround


def keeps_narrow_dtype(it: Code) -> bool:
    is_narrow = it.dtype in WIDER and it.dtype != "bool"
    return is_operation(it) and is_narrow and it.operand.dtype == it.dtype


@workaround("it", keeps_narrow_dtype, Remedy.CAST)
def widen(it: Code) -> str:
    """An operation in a narrow dtype is the wide one, with its result converted back."""
    narrow = (arg for arg in it.args if arg.dtype == it.dtype)
    wide = it.with_operands({arg: f"{arg}.astype(jnp.{WIDER[it.dtype]})" for arg in narrow})
    return f"({wide}).astype(jnp.{it.dtype})"


@workaround("lax.add(x, lax.neg(y))")
def add_as_sub(x: Code, y: Code) -> str:
    """x + (-y) = x - y"""
    return f"lax.sub({x}, {y})"


@workaround(
    "lax.min(lax.max(x, a), b)",
    lambda x, a, b: not x.is_differentiated and {a.shape, b.shape} <= {(), x.shape},
)
def min_max_as_clamp(a: Code, x: Code, b: Code) -> str:
    """min(max(x, a), b) = clamp(a, x, b)"""
    return f"lax.clamp({a}, {x}, {b})"


def is_second_copy(count: Code, index: Code) -> bool:
    return (count.literal, index.literal) == (2, 1)


@workaround(
    "getitem(call(jax.vmap(function, axis, out), jnp.stack(jnp.mul(list(x), count))), index)",
    lambda axis, out, count, index: (
        axis.literal == out.literal == 0 and is_second_copy(count, index)
    ),
)
def row_of_vmap(function: Code, x: Code) -> str:
    """One row of a batched result is the result for that row."""
    return function.of(f"{x}")


@workaround(
    "getitem(lax.map(function, jnp.stack(jnp.mul(list(x), count)), batch_size), index)",
    is_second_copy,
)
def row_of_loop(function: Code, x: Code) -> str:
    """One row of a loop's result is the result for that row."""
    return function.of(f"{x}")
