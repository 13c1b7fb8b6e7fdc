"""These rules turn JAX's loops, branches and transforms into each other, and wrap code in them."""

from tensorhunt.rewriters.function.rules.families import JAX
from tensorhunt.rewriters.function.terms import Code
from tensorhunt.rewriters.remedies import Remedy
from tensorhunt.rewriters.terms import Head

rule, contrived = JAX.rule, JAX.contrived

_MOST_UNROLLED = 8
_MOST_COPIED = 2**18  # elements of an operand that a rule repeats


def is_operation(it: Code) -> bool:
    """Whether it applies one of JAX's operators to an array."""
    name = it.name
    is_known = name.startswith(("lax.", "jnp.", "nn.")) or name == "getitem"
    return it.operand is not it and is_known and "sharding" not in name and "key" not in it.dtype


def is_small_operation(it: Code) -> bool:
    return is_operation(it) and it.operand.type.size <= _MOST_COPIED


def hidden(code: str) -> str:
    """Write a value that the compiler cannot see through, as if it were an argument."""
    return f"lax.optimization_barrier({code})"


def is_short_loop(low: Code, high: Code) -> bool:
    return low.is_index and high.is_index and high.literal - low.literal <= _MOST_UNROLLED


@rule("lax.fori_loop(low, high, body, state, unroll)", when=is_short_loop)
def unroll_fori_loop(low: Code, high: Code, body: Code, state: Code) -> str:
    """A loop with known bounds is its iterations in a row."""
    return f"""
        carried = jax.tree.map(jnp.asarray, {state})
        for step in range({low}, {high}):
            carried = {body}(jnp.asarray(step), carried)
        carried
    """


@rule("lax.fori_loop(low, high, body, state, unroll)", when=lambda it: not it.is_differentiated)
def fori_loop_as_while_loop(low: Code, high: Code, body: Code, state: Code) -> str:
    """A counted loop runs until its counter has reached the bound."""
    step = f"lambda pair: (pair[0] + 1, {body}(*pair))"
    return f"lax.while_loop(lambda pair: {high} > pair[0], {step}, ({low}, {state}))[1]"


@contrived("lax.while_loop(test, body, state)")
def peel_while_loop(test: Code, body: Code, state: Code) -> str:
    """The first iteration can run before the loop."""
    rest = f"lambda first: lax.while_loop({test}, {body}, {body}(first))"
    return f"lax.cond({test}({state}), {rest}, lambda first: first, {state})"


@contrived("lax.while_loop(test, body, state)")
def two_iterations_at_once(test: Code, body: Code, state: Code) -> str:
    """An iteration can hold the next one, if that is due."""
    second = f"lambda half: lax.cond({test}(half), {body}, lambda last: last, half)"
    return f"lax.while_loop({test}, lambda first: ({second})({body}(first)), {state})"


@rule(
    "lax.scan(body, state, x, reverse, unroll)",
    when=lambda x, reverse: 0 < x.shape[0] <= _MOST_UNROLLED and reverse.literal is False,
)
def unroll_scan(body: Code, state: Code, x: Code) -> str:
    """A scan is its iterations in a row."""
    return f"""
        carried, rows = jax.tree.map(jnp.asarray, {state}), []
        for item in {x}:
            carried, row = {body}(carried, item)
            rows.append(row)
        carried, jax.tree.map(lambda *parts: jnp.stack(parts), *rows)
    """


@contrived(
    "lax.scan(body, state, x, reverse, unroll)",
    when=lambda reverse: isinstance(reverse.literal, bool),
)
def scan_backwards(body: Code, state: Code, x: Code, reverse: Code) -> str:
    """A scan is one in the other direction, over the reversed rows."""
    return f"""
        carried, rows = lax.scan({body}, {state}, {x}[::-1], reverse={not reverse.literal})
        carried, jax.tree.map(lambda part: part[::-1], rows)
    """


@rule("lax.cond(test, then, otherwise, operand)")
def cond_as_switch(test: Code, then: Code, otherwise: Code, operand: Code) -> str:
    """A condition is an index into two branches."""
    return f"lax.switch(jnp.where({test}, 0, 1), [{then}, {otherwise}], {operand})"


@rule("lax.cond(test, then, otherwise, operand)", when=lambda it: not it.is_differentiated)
def cond_as_select(test: Code, then: Code, otherwise: Code, operand: Code) -> str:
    """Both branches can run, if one result is then selected."""
    select = f"lambda first, second: jnp.where({test}, first, second)"
    return f"jax.tree.map({select}, {then}({operand}), {otherwise}({operand}))"


def maps_one_axis(it: Code, in_axes: Code, out_axes: Code) -> bool:
    axes = in_axes.literal if isinstance(in_axes.literal, tuple) else (in_axes.literal,)
    return it.is_tensor and out_axes.is_index and type(axes[0]) is int


@rule("call(jax.vmap(function, in_axes, out_axes), x)", when=maps_one_axis)
def vmap_as_loop(function: Code, in_axes: Code, out_axes: Code, x: Code) -> str:
    """`vmap` is a loop whose results are stacked."""
    axis = in_axes.literal if in_axes.is_index else in_axes.literal[0]
    return f"jnp.moveaxis(lax.map({function}, jnp.moveaxis({x}, {axis}, 0)), 0, {out_axes})"


@rule("lax.map(function, x, batch_size)")
def loop_as_vmap(function: Code, x: Code) -> str:
    """A loop over rows is one batched call."""
    return f"jax.vmap({function})({x})"


@rule("call(jax.grad(function), x)", when=lambda x: 0 < x.type.size <= 256)
def grad_in_forward_mode(function: Code, x: Code) -> str:
    """The gradient is the Jacobian of a scalar, which forward mode gives as well."""
    return f"jax.jacfwd({function})({x}).astype({x}.dtype)"


@rule("call(jacobian(function), x)", when=lambda it, x: it.dtype == x.dtype)
def jacobian_in_other_mode(jacobian: Head, function: Code, x: Code) -> str:
    """Forward and reverse mode give the same Jacobian."""
    other = "jax.jacrev" if jacobian.op == "jax.jacfwd" else "jax.jacfwd"
    return f"{other}({function})({x}).astype({x}.dtype)"


@contrived("it", when=is_small_operation)
def under_vmap(it: Code) -> str:
    """An operation on one array is a batched operation on a batch that holds it."""
    return f"jax.vmap(lambda row: {it.on('row')})(jnp.stack([{it.operand}] * 2))[1]"


@contrived("it", when=is_small_operation)
def under_vmap_of_last_axis(it: Code) -> str:
    """The batch can also be the last axis, which batching rules have to work around."""
    batch = hidden(f"jnp.stack([{it.operand}] * 3, -1)")
    return f"jax.vmap(lambda row: {it.on('row')}, -1, -1)({batch})[..., 2]"


@contrived("it", when=is_small_operation)
def inside_scan(it: Code) -> str:
    """An operation on one array is an iteration of a loop over rows that hold it."""
    return f"lax.map(lambda row: {it.on('row')}, jnp.stack([{it.operand}] * 2))[1]"


@contrived("it", when=lambda it: is_operation(it) and it.is_static and it.type == it.operand.type)
def inside_loop_of_one_iteration(it: Code) -> str:
    """An operation is a loop that runs once."""
    return f"lax.fori_loop(3, 4, lambda _, carried: {it.on('carried')}, {it.operand})"


@contrived("it", when=lambda it: is_operation(it) and it.is_static)
def inside_branch(it: Code) -> str:
    """An operation is the branch that a condition takes at run time."""
    other = f"lambda _: jnp.zeros({it.shape}, {it.dtype!r})"
    return f"lax.cond({hidden('True')}, lambda taken: {it.on('taken')}, {other}, {it.operand})"


@contrived("it", when=lambda it: is_operation(it) and it.operand.rank >= 2)
def in_transposed_layout(it: Code) -> str:
    """The order of the operand's elements in memory does not matter."""
    return it.on(f"{hidden(f'{it.operand}.T')}.T")


@rule(
    "it",
    when=lambda it: it.op.startswith("jnp.") and it.operand is it and it.args,
    remedy=Remedy.BARRIER,
)
def constant_as_argument(it: Code) -> str:
    """A constant has the same value if the compiler cannot see it."""
    return hidden(f"{it}")


@contrived(
    "it",
    when=lambda it: it.position is not None and it.type.size <= _MOST_COPIED,
    purpose="hunting",
)
def argument_as_constant(it: Code) -> str:
    """An argument has the same value if the compiler sees it, and folds what depends on it."""
    return f"""
        with jax.ensure_compile_time_eval():
            constant = inputs()[{it.position}]
        constant
    """


@rule("it", when=lambda it: it.operand is not it, remedy=Remedy.BARRIER)
def behind_barrier(it: Code) -> str:
    """A value is the same if the compiler cannot fuse it with its readers."""
    return hidden(f"{it}")
