"""Writing through unfold windows that leave gaps sets the untouched elements of the base to zero."""

import torch


def f(signal):
    signal.unfold(0, 2, 4).mul_(3)
    return signal


def inputs():
    return (torch.arange(1.0, 12.0),)
