"""On a large input, reduce_window ignores base dilation along an axis whose window and stride are 1, also without jit."""

import jax.numpy as jnp
from jax import lax


def f(plane):
    return lax.reduce_window(plane, 0.0, lax.add, (2, 1), (2, 1), "VALID", base_dilation=(1, 3))


def inputs():
    return (jnp.arange(96.0 * 100).reshape(96, 100) % 17 + 1,)
