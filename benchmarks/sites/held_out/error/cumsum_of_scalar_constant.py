"""Compilation fails at the running sum of a constant of rank 0."""

import torch


def f(x):
    return x + torch.full((), 3.0).cumsum(0)


def inputs():
    return (torch.randn(3),)
