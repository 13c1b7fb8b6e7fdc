"""move_to_end on an OrderedDict argument is not replayed, so the caller's key order stays as it was."""

import collections

import torch


def f(recent, values):
    recent.move_to_end(10)
    return values - 1


def inputs():
    return collections.OrderedDict({10: 1, 20: 2, 30: 3}), torch.ones(2)
