"""JAX's transformations of an inner function, which make HLO that nobody writes by hand."""

from __future__ import annotations

import numpy as np

from ...building.outline import block, tuple_of
from .. import arrays
from ..builder import Builder, Value, example

_MOST_MAPPED = 8  # by a loop
# Each defines `own` from the function `g`.
_CUSTOM_RULES = (
    ("own = jax.custom_jvp({g})", "own.defjvp(lambda p, t: (own(*p), t[0] * (p[0] + 3)))"),
    ("own = jax.custom_vjp({g})", "own.defvjp(lambda p: ({g}(p), p), lambda p, t: (t * p - t,))"),
    (
        "own = jax.custom_vjp({g})",
        "own.defvjp(lambda p: ({g}(p) + 1, p), lambda p, t: (t + p,), optimize_remat=True)",
    ),
    (
        "own = jax.custom_batching.custom_vmap({g})",
        "own.def_vmap(lambda size, mapped, p: (jnp.flip(p, 0) * size, True))",
    ),
    (
        "solve = lambda factor: lambda _, p: p * factor",
        "own = lambda p: lax.custom_linear_solve(lambda q: 2 * q, {g}(p), solve(0.5), solve(3))",
    ),
)
_OVER_ROWS = (
    "jax.vmap({f})(rows)",
    "lax.map({f}, rows)",
    "lax.scan(lambda last, row: ({f}(row + last), last), rows[0], rows)[1]",
    "lax.cond(rows.sum() > 0, jax.vmap({f}), jnp.negative, rows)",
)


def _inner_function(b: Builder, *examples: Value, index: bool = False) -> tuple[str, str, Value]:
    """Write a function of a few statements. With `index`, its last parameter serves as one."""
    with b.function(*examples) as g:
        if index:
            b.numbers.append(b.usable.pop())
        b.subject = g.parameters[0]
        b.add_inner_statements(b.one_of(1, 2, 2, 3))
        result = b.values[-1]
        return g.name, g.returning(result.name), result


def vmap(b: Builder) -> None:
    x = b.operand(lambda x: x.rank)
    axis = b.one_of(0, b.rng.randrange(x.rank))
    operands, axes = [x], [axis]
    if b.chance(0.4):
        operands.append(b.like(x))
        axes.append(axis)
    if index := b.chance(0.4):
        code = arrays.random_indices(b.rng, [x.shape[axis]], 0, [6], b.palette.index_dtype)
        operands.append(b.argument(code))
        axes.append(0)
    rows = (example(np.take(v.elements, 0, n), v.dtype) for v, n in zip(operands, axes))
    name, function, result = _inner_function(b, *rows, index=index)
    if operands == [x] and not axis and x.shape[0] <= _MOST_MAPPED and b.chance(0.3):
        b.let(f"lax.map({name}, {x}, batch_size={b.one_of(None, 2, 3)})", function)
    else:
        mapped = f"jax.vmap({name}, {tuple_of(axes)}, {b.one_of(0, b.rng.randint(0, result.rank))})"
        b.let(f"{mapped}({', '.join(map(str, operands))})", function)


def derivative(b: Builder) -> None:
    x = b.operand(lambda x: x.is_float)
    name, function, result = _inner_function(b, x)
    name = f"jax.checkpoint({name})" if b.chance(0.2) else name
    if b.chance(0.25):
        b.compute(f"jax.jvp({name}, ({x},), ({b.like(x)},))", function)
    elif x.elements.size <= 16 and b.chance(0.15):
        b.let(f"jax.{b.one_of('jacfwd', 'jacrev', 'hessian')}({name})({x})", function)
    else:
        weights = b.operand(shape=result.shape, dtype=result.dtype, reuse=0.3)
        b.let(f"jax.grad(lambda p: jnp.vdot({name}(p), {weights}))({x})", function)


def nested_call(b: Builder) -> None:
    """Call one function once or twice, which XLA may inline, share or fold."""
    x = b.operand()
    name, function, result = _inner_function(b, x)
    call = f"jax.{b.one_of('jit', 'jit', 'checkpoint')}({name})"
    twice = f"{call}({call}({x}))" if result.is_like(x) else f"{call}({x}), {call}({b.like(x)})"
    b.compute(b.one_of(f"{call}({x})", twice), function)


def custom_rule(b: Builder) -> None:
    """Give a function a rule that is not its true one, so that losing the rule changes values."""
    x = b.operand(lambda x: x.is_float and x.rank and x.shape[0] <= _MOST_MAPPED)
    row = example(x.elements[0], x.dtype)
    with b.function(row, is_closed=True) as g:
        b.subject = g.parameters[0]
        b.add_inner_statements(b.one_of(1, 2))
        function = g.returning(g.result_like(row))
    lines = [line.format(g=g.name) for line in b.rng.choice(_CUSTOM_RULES)]
    call = b.one_of("own", "own", "jax.checkpoint(own)", "jax.jit(own)")
    result = b.rng.choice(_OVER_ROWS).format(f=call)
    outer = block(f"def {g.name}_rows(rows)", [*lines, f"return {result}"])
    name = b.one_of(f"{g.name}_rows", f"{g.name}_rows", f"jax.checkpoint({g.name}_rows)")
    code = b.one_of(
        f"jax.vjp({name}, {x})[1]({b.like(x)})", f"jax.jvp({name}, ({x},), ({x},))", f"{name}({x})"
    )
    b.compute(code, function, outer)
