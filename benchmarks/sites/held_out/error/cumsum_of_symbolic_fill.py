"""Compilation fails at the running sum of a tensor that is filled with a symbolic integer."""

import torch

COMPILE = {"dynamic": True}


def f(x, count):
    return x + torch.full((4,), count).cumsum(0)


def inputs():
    return (torch.randn(4), 7)
