"""Rows that are shifted down through a clone all become the first row."""

import torch


def f(history):
    history[1:] = history[:-1].clone()
    return history


def inputs():
    return (torch.randn(5, 32),)
