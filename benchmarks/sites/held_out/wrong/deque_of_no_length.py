"""A deque with maxlen=0 keeps its items."""

import collections

import torch


def f(x):
    return x * len(collections.deque([4, 5], maxlen=0))


def inputs():
    return (torch.randn(3),)
