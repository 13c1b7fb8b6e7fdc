"""Call the compiled function again on other values, which costs far less than a compile."""

from __future__ import annotations

import re

from .builder import Builder

_SEED = re.compile(r"(?<=default_rng\()\d+")


def add_later_calls(b: Builder, count: int) -> None:
    """Keep the shapes, the dtypes and the bounds of loops, and draw all other values anew."""
    first = b.outline.inputs
    for _ in range(count):
        call = {name: _redrawn(b, name, code) for name, code in first.items()}
        if call not in (first, *b.outline.later_calls):
            b.outline.later_calls.append(call)


def _redrawn(b: Builder, name: str, code: str) -> str:
    redraw = b.redraws.get(name)
    return redraw() if redraw else _SEED.sub(str(b.rng.randrange(100)), code)
