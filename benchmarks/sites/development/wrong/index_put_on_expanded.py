"""An accumulating index_put into an expanded tensor adds each row to all of them."""

import torch


def f(row, columns, updates):
    table = (row + 1).expand(3, 4)
    return table.index_put((torch.arange(3)[:, None], columns), updates, accumulate=True)


def inputs():
    return (torch.randn(4), torch.tensor([1, 3]), torch.randn(3, 2))
