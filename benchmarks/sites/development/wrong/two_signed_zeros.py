"""Products with 0.0 and with -0.0 are taken for one value when gradients are needed."""

import torch


def f(x):
    return torch.copysign(x, x * 0.0) - torch.copysign(x, x * -0.0)


def inputs():
    return (torch.tensor([1.0, 2.0, 3.0], requires_grad=True),)
