"""An addmm whose bias is larger than the product returns a result; it must raise."""

import torch


def f(bias, left, right):
    return torch.addmm(bias, left, right)


def inputs():
    return (torch.randn(6, 1), torch.randn(1, 1), torch.randn(1, 1))
