"""A multilabel margin loss counts the labels that come after the closing -1."""

import torch
import torch.nn.functional as F


def f(scores, labels):
    return F.multilabel_margin_loss(scores, labels)


def inputs():
    return (torch.randn(2, 4), torch.tensor([[2, -1, -1, -1], [3, 1, -1, -1]]))
