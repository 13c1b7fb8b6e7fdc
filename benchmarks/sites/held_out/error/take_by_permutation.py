"""Compilation fails where a random permutation indexes a longer tensor."""

import torch


def f(x):
    return x.take(torch.randperm(6)).numel() * x, x.take(torch.randperm(6))


def inputs():
    return (torch.ones(3, 8),)
