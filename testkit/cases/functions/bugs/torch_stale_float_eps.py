"""A Python float that changes between calls stays at an earlier value where it feeds a norm's eps."""

import torch
import torch.nn.functional as F


def f(rows, gain):
    return F.rms_norm(rows * gain, (3,), eps=gain + 0.5)


def inputs():
    return torch.arange(6.0).reshape(2, 3) / 8, 0.25


def more_inputs():
    return [(inputs()[0], gain) for gain in (0.75, 4.0, 9.0)]
