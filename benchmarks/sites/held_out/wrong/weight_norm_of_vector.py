"""The weight norm of a vector divides by the norm of the whole, and not of each element."""

import torch


def f(direction, length):
    return torch._weight_norm(direction, length, 0)


def inputs():
    return (torch.randn(5), torch.rand(5) + 1)
