"""Not a bug: jit may regroup float arithmetic, so a small term that eager absorbs can survive."""

import jax.numpy as jnp


def f(small):
    return (small + 1e9) - 1e9


def inputs():
    return (jnp.array([0.5, 3.0]),)
