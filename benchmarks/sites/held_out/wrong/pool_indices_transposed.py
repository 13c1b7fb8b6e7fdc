"""The indices of a maximum pool over a transposed image point at other elements."""

import torch
import torch.nn.functional as F


def f(image):
    return F.max_pool2d(image, 6, return_indices=True)


def inputs():
    return (torch.randn(1, 2, 12, 12).transpose(2, 3),)
