"""Compilation fails at the minimum of two constant masks."""

import torch


def f(x):
    mask = torch.minimum(torch.arange(4) > 1, torch.zeros(4, dtype=torch.bool))
    return x + mask, torch.minimum(
        torch.ones(4, dtype=torch.bool), torch.zeros(4, dtype=torch.bool)
    )


def inputs():
    return (torch.randn(4),)
