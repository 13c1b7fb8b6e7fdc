"""Compilation fails when the remainder of a symbolic integer is turned into a float that scales a tensor."""

import torch

COMPILE = {"dynamic": True, "fullgraph": True}


def f(values, step):
    return values * float(step % 4)


def inputs():
    return torch.arange(6.0), 7
