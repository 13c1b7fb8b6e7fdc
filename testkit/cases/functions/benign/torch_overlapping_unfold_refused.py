"""Not a bug: compilation refuses, on purpose, an in-place update of overlapping unfold windows."""

import torch


def f(line):
    return (line * 3).unfold(0, 3, 1).clamp_(min=0)


def inputs():
    return (torch.linspace(-2, 2, 6),)
