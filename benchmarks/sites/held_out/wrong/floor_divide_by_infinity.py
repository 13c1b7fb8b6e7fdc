"""The floored quotient of a negative number and infinity is 0 instead of -1."""

import torch


def f(x, y):
    return torch.div(x, y, rounding_mode="floor")


def inputs():
    return (torch.tensor([-3.0, 7.0]), torch.tensor([float("inf"), 2.0]))
