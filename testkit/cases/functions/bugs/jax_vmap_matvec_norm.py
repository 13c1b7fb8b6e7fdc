"""A vmapped matrix-vector product followed by a sum of squares is wrong for the last rows of a long batch."""

import jax
import jax.numpy as jnp


def f(points, basis):
    return jax.vmap(lambda point: jnp.square(basis @ point).sum())(points)


def inputs():
    return (
        jnp.arange(32771.0 * 3).reshape(-1, 3) % 11,
        jnp.array([[1.0, 2, 0], [0, 1, 3], [2, 0, 1]]),
    )
