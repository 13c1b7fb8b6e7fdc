"""Resizing a view after a graph break resizes its base too."""

import torch


def f(x):
    base = x + 1
    view = base.view(-1)
    view.resize_(2)
    return base * 2


def inputs():
    return (torch.randn(6),)
