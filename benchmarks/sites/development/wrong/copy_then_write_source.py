"""A copy of an argument sees a write to that argument which comes after it."""

import torch


def f(backup, state):
    backup[0:, :] = state[0:, :]
    state.mul_(3)
    return state.sum()


def inputs():
    return (torch.zeros(2, 5), torch.randn(2, 5))
