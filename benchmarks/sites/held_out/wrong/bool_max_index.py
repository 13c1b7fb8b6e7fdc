"""The index of the maximum of a row of bools is wrong."""

import torch


def f(flags):
    return flags.max(1), flags.min(1)


def inputs():
    return (torch.rand(6, 40) > 0.7,)
