"""Subtractions lose their alpha when an optional pass batches them."""

import torch

COMPILE = {"options": {"post_grad_fusion_options": {"batch_aten_sub": {}}}}


def f(lefts, rights):
    return [torch.sub(left, right, alpha=4) for left, right in zip(lefts, rights, strict=True)]


def inputs():
    return ([torch.randn(2, 3) for _ in range(5)], [torch.randn(2, 3) for _ in range(5)])
