"""pixel_unshuffle puts the channels in another order."""

import torch
import torch.nn.functional as F


def f(image):
    return F.pixel_unshuffle(image, 2)


def inputs():
    return (torch.randn(1, 2, 4, 4),)
