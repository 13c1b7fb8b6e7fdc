"""JAX's transformations of an inner function, which make HLO that nobody writes by hand."""

from __future__ import annotations

import numpy as np

from ...building.outline import tuple_of
from .. import arrays
from ..builder import Builder, Value, example

_MOST_MAPPED = 8  # by a loop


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


def linear_solve(b: Builder) -> None:
    x = b.operand(lambda x: x.is_float)
    b.let(f"lax.custom_linear_solve(lambda p: 2 * p, {x}, lambda _, p: p / 2, symmetric=True)")
