"""An add loses its alpha when the other operand comes from item()."""

import torch

torch._dynamo.config.capture_scalar_outputs = True


def f(x, step):
    return torch.add(x, step.item(), alpha=3)


def inputs():
    return (torch.randn(4), torch.tensor(0.75))
