"""Tracing fails at a popleft of an empty deque, though the IndexError is caught."""

import collections

import torch


def f(x):
    pending = collections.deque()
    try:
        return x * pending.popleft()
    except IndexError:
        return x + 1


def inputs():
    return (torch.randn(3),)
