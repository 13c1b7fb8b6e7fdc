"""A linear layer whose weight is a vector gets an axis too many."""

import torch
import torch.nn.functional as F


def f(x, weight):
    return F.linear(x, weight)


def inputs():
    return (torch.randn(2, 3), torch.randn(3))
