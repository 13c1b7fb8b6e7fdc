"""torch.Tensor of a torch.Size holds the sizes as data, and has the wrong shape."""

import torch


def f(x):
    return torch.Tensor(x.size()).fill_(2) + x.sum()


def inputs():
    return (torch.randn(3, 5),)
