"""cumsum of a constant tensor ignores the dtype it was asked for."""

import torch


def f(offset):
    steps = torch.full((3, 5), True).cumsum(1, dtype=torch.float16)
    return steps, offset + 1


def inputs():
    return (torch.zeros(2),)
