"""Compilation fails at nan_to_num of complex numbers."""

import torch


def f(x):
    return x.nan_to_num()


def inputs():
    return (torch.randn(4, dtype=torch.complex64),)
