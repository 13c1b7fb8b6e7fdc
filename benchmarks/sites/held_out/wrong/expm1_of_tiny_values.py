"""expm1 of tiny values gives 0."""

import torch


def f(x):
    return x.expm1()


def inputs():
    return (torch.linspace(1e-11, 1e-9, 32),)
