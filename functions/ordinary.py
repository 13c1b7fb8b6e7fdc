"""A small function of the most usual operations, for each framework."""

from tensorhunt.functions.case import FunctionCase

_SOURCES = {
    "torch": """\
import torch


def f(x, y):
    z = (x[1:] * 2 + y.t()).relu()
    y.add_(1)
    return z, z.sum(1).reshape(1, -1)


def inputs():
    return torch.ones(4, 20), torch.ones(20, 3)
""",
    "jax": """\
import jax.numpy as jnp


def f(x, y):
    z = jnp.maximum(x[1:] * 2 + y.T, 0)
    return z, z.sum(1).reshape(1, -1)


def inputs():
    return jnp.ones((4, 20)), jnp.ones((20, 3))
""",
}


def ordinary_function(like: FunctionCase) -> FunctionCase:
    """Return it with the settings of another function, which change what the compiler runs."""
    dynamic = '\n\nCOMPILE = {"dynamic": True}\n' if like.has_dynamic_shapes else ""
    return FunctionCase(_SOURCES[like.framework] + dynamic, like.framework, origin=like.origin)
