"""Time the calls of a compiled program."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from typing import Any

_SECONDS, _LEAST_CALLS = 0.5, 3


def quickest_call(call: Callable[..., Any], arguments: Callable[[], Sequence[Any]]) -> float:
    """Return the seconds of the quickest call."""
    call(*arguments())  # this one may compile
    times: list[float] = []
    end = time.perf_counter() + _SECONDS
    while len(times) < _LEAST_CALLS or time.perf_counter() < end:
        given, start = arguments(), time.perf_counter()
        call(*given)
        times.append(time.perf_counter() - start)
    return min(times)
