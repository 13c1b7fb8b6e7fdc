"""Not a bug by the documentation: an indexed assignment with repeated indices is undefined."""

import torch


def f(counts):
    slots = torch.arange(6) % 3
    counts[slots] = counts[slots] * 2
    return counts


def inputs():
    return (torch.arange(1.0, 7.0),)
