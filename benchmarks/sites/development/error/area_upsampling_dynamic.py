"""Compilation fails at an area interpolation with symbolic sizes."""

import torch
import torch.nn.functional as F

COMPILE = {"dynamic": True}


def f(image):
    return F.interpolate(image, scale_factor=2, mode="area")


def inputs():
    return (torch.randn(1, 2, 5, 7),)
