"""atan2 of two zeros that only code generation discovers, from a comparison xor-ed with itself, gives NaN instead of 0."""

import jax.numpy as jnp


def f(left, right):
    zero = jnp.logical_xor(left > right, left > right).astype(jnp.float32)
    return jnp.arctan2(zero, zero)


def inputs():
    return jnp.array([1.0, 5.0, -2.0]), jnp.array([3.0, 4.0, -2.0])
