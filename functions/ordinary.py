"""A small function of the most usual operations, for each framework."""

from tensorhunt.functions.case import FunctionCase

_SOURCES = {
    "torch": """\
import torch
import torch.nn.functional as F


def f(x, y, options):
    rows, parts = x.size(0) - 1, []
    for number in range(2):
        parts.append(torch.sin(x[number : number + rows]) * options["scale"])
    z = F.relu(parts[0] + parts[1] - y.t()) + torch.ones(x.shape[1], dtype=torch.float32)
    y.add_(1)
    return z, z.sum(dim=1).reshape(1, -1)


def inputs():
    return torch.ones(4, 20), torch.ones(20, 3), {"scale": 2}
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
    gradients = "\nGRAD = True\n" if like.has_gradients and like.framework == "torch" else ""
    source = _SOURCES[like.framework] + dynamic + gradients
    return FunctionCase(source, like.framework, origin=like.origin, cut_from=like.cut_from)
