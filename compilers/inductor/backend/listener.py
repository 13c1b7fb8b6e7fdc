"""Name the patterns and the fusions that Inductor has counted."""

from __future__ import annotations

from torch._dynamo.utils import counters


def fired() -> list[str]:
    return list(counters.pop("inductor", ()))
