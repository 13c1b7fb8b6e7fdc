"""The argmax of a pooled, transposed tensor counts in the order of memory."""

import torch
import torch.nn.functional as F


def f(signal):
    return F.adaptive_avg_pool1d(signal, 2).argmax()


def inputs():
    signal = torch.rand(4, 5, 3)
    signal[1, 3, 0] = 9
    return (signal.transpose(0, 1),)
