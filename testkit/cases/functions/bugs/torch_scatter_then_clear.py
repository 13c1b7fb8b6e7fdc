"""A slice_scatter result is built inside its input's buffer, and clearing that input afterwards wipes it."""

import torch


def f(table, patch):
    merged = table.slice_scatter(patch, dim=1, start=2, end=4)
    table.zero_()
    return merged


def inputs():
    return torch.arange(1.0, 16.0).reshape(3, 5), torch.full((3, 2), -7.0)
