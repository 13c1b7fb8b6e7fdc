"""With symbolic sizes, flipping a repeated, flattened tensor computes negative offsets and reads outside the input."""

import torch

COMPILE = {"dynamic": True}


def f(block):
    return (block * 5).flatten().repeat_interleave(2).flip(0)


def inputs():
    return (torch.arange(1.0, 10.0).reshape(3, 3),)
