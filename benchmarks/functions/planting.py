"""A back end for torch.compile that damages one random node of the forward or the backward graph.

A function case takes this file as its neighbour. `damaged` also serves for JAX's results.
"""

from random import Random

import numpy as np

FAULTS = ("off by 0.1%", "a NaN", "a shifted index", "a dropped tail")


def damaged(values, fault, rng):
    values = np.array(values)
    flat = values.reshape(-1)
    if fault == "off by 0.1%":
        flat[rng.randrange(flat.size)] *= 1.001
    elif fault == "a NaN":
        flat[rng.randrange(flat.size)] = np.nan
    elif fault == "a shifted index":
        flat[:] = np.roll(flat, 1)
    elif fault == "a dropped tail":
        flat[-max(flat.size // 8, 1) :] = 0
    return flat.reshape(values.shape)


def backend(fault, seed, in_backward):
    import torch
    from functorch.compile import make_boxed_func
    from torch._dynamo.backends.common import aot_autograd

    rng = Random(seed)

    def damage(tensor):
        values = damaged(tensor.detach().double().numpy(), fault, rng)
        return torch.empty_like(tensor).copy_(torch.tensor(values))

    def is_fit(node):
        value = node.meta.get("val")
        is_float = isinstance(value, torch.Tensor) and value.is_floating_point()
        is_view = getattr(node.target, "is_view", False)
        return node.op == "call_function" and is_float and value.numel() > 0 and not is_view

    def plant(module, inputs):
        if nodes := list(filter(is_fit, module.graph.nodes)):
            node = rng.choice(nodes)
            with module.graph.inserting_after(node):
                after = module.graph.call_function(damage, (node,))
            node.replace_all_uses_with(after, lambda user: user is not after)
            module.recompile()
        return make_boxed_func(module)

    def leave(module, inputs):
        return make_boxed_func(module)

    forward, backward = (leave, plant) if in_backward else (plant, leave)
    return aot_autograd(fw_compiler=forward, bw_compiler=backward)
