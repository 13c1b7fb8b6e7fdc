"""Not a bug: Inductor has its own random stream, so the same seed gives other numbers than in eager."""

import torch


def f(base):
    return base + torch.rand_like(base)


def inputs():
    return (torch.zeros(7),)
