"""A loop over a deque that it shortens goes on, where Python raises a RuntimeError."""

import collections

import torch


def f(x):
    steps = collections.deque([1, 2, 3])
    try:
        for step in steps:
            x = x + step
            steps.pop()
    except RuntimeError:
        x = -x
    return x


def inputs():
    return (torch.randn(3),)
