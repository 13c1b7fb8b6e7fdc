"""The optional matmul decomposition pass forgets addmm's alpha and beta."""

import torch

COMPILE = {"options": {"post_grad_fusion_options": {"decompose_mm_pass": {}}}}


def f(bias, row, matrix):
    return torch.addmm(bias, row, matrix, beta=3, alpha=0.5)


def inputs():
    return torch.arange(24.0), torch.ones(1, 40), torch.ones(40, 24)
