"""A function file on which the hooks are tried. It meets a pattern, and needs one kernel."""

import torch


def f(x, w):
    return x @ w + x, x.sin()


def inputs():
    return torch.ones(2, 2), torch.ones(2, 2)
