"""Give a function case other arguments of the same kinds as its own."""

from dataclasses import replace

from tensorhunt.functions.case import FunctionCase

_FACTORS = (0.5, -2)  # exact in every float type, and whole numbers stay whole with the second

# The values are changed in place, so that views, strides and `requires_grad` stay as they are.
_TORCH = """
    import torch

    arguments = own()
    for x in torch.utils._pytree.tree_leaves(arguments):
        if torch.is_tensor(x) and x.layout == torch.strided and 0 not in x.stride():
            values = x.detach().flip(list(range(x.dim())))
            x.detach().copy_(values * {factor} if x.is_floating_point() else values)
    return arguments
"""
_JAX = """
    import jax
    import numpy as np

    def other(x):
        if not isinstance(x, (jax.Array, np.ndarray)) or not x.ndim:
            return x
        values = x[(slice(None, None, -1),) * x.ndim]
        return values * {factor} if jax.dtypes.issubdtype(x.dtype, np.floating) else values

    return jax.tree.map(other, own())
"""


def with_other_inputs(case: FunctionCase) -> list[FunctionCase]:
    """Return the case with its tensors reversed and its floats scaled. Some may not be valid."""
    name = "get_inputs" if case.is_kernelbench else "inputs"
    body = {"torch": _TORCH, "jax": _JAX}[case.framework]
    source = f"{case.source}\n\ndef {name}(own={name}):"
    return [replace(case, source=source + body.format(factor=factor)) for factor in _FACTORS]
