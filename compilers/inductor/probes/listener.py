"""Inductor counts the patterns and the fusions that it applies."""

from torch._dynamo.utils import counters


def fired():
    return list(counters.pop("inductor", ()))
