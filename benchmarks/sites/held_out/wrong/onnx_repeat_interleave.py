"""repeat_interleave of a vector gives a matrix."""

import torch


def f(x):
    return x.repeat_interleave(2, dim=0)


def inputs():
    return (torch.randn(3),)
