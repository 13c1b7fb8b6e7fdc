"""The gradient of a ceil_mode average pool divides the overhanging window by the whole kernel size."""

import torch
import torch.nn.functional as F

GRAD = True


def f(image):
    return F.avg_pool2d(image, kernel_size=4, stride=3, ceil_mode=True)


def inputs():
    return (torch.arange(72.0).reshape(1, 1, 8, 9).requires_grad_(),)
