"""Not a bug: jit hands a function its dict arguments with sorted keys."""

import jax.numpy as jnp


def f(parts):
    return jnp.stack(list(parts.values()))


def inputs():
    return ({"width": jnp.float32(3), "depth": jnp.float32(8)},)
