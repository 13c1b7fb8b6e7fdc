"""A read, update and write-back of a window is folded into one update without clamping the window's start."""

import jax.numpy as jnp
from jax import lax


def f(line, patch, outer, inner):
    window = lax.dynamic_slice(line, (outer,), (5,), allow_negative_indices=False)
    window = lax.dynamic_update_slice(window, patch, (inner,), allow_negative_indices=False)
    return lax.dynamic_update_slice(line, window, (outer,), allow_negative_indices=False)


def inputs():
    return jnp.arange(12.0), jnp.array([-1.0, -2.0]), jnp.int32(10), jnp.int32(1)
