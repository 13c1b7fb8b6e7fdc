"""A value computed from a dtype view of an input sees a write to that input that comes later."""

import torch


def f(words):
    halves = words.view(torch.int32) * 3
    halves.add_(5)
    words[:, 1:3] = 9
    return halves.view(torch.int64)


def inputs():
    return (torch.arange(20, 35).reshape(3, 5),)
