"""An attention-like chain whose softmax is not over the last axis is fused as if it were."""

import torch


def f(query, key, value):
    scores = (query @ key.transpose(-2, -1)) / 3.0
    return scores.softmax(dim=1) @ value


def inputs():
    source = torch.Generator().manual_seed(5)
    return tuple(torch.randn(2, 3, 5, 4, generator=source) for _ in range(3))
