"""Work in a forked process, since a guessed argument may crash PyTorch itself."""

from __future__ import annotations

import os
import pickle
import resource
import signal
import traceback
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import torch

T = TypeVar("T")
R = TypeVar("R")

_SECONDS = 20  # for one item; a guess may make an operator run for ever
_BYTES = 2**30  # that a guess may allocate


def each_in_a_child(function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """Apply a function to each item. One that crashes or takes too long is left out."""
    results: list[R] = []
    while items:
        done = _until_a_crash(function, items)
        results, items = results + done, items[len(done) + 1 :]
    return results


def _until_a_crash(function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            with os.fdopen(writing, "wb") as pipe:
                _send_results(function, items, pipe)
        finally:
            os._exit(0)
    os.close(writing)
    results = []
    with os.fdopen(reading, "rb") as pipe, suppress(EOFError, pickle.UnpicklingError):
        while True:
            results.append(pickle.load(pipe))
    os.waitpid(child, 0)
    if results and isinstance(results[-1], RuntimeError):
        raise results[-1]
    return results


def _send_results(function: Callable[[T], R], items: Sequence[T], pipe: Any) -> None:
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)  # OpenMP's threads have not come along
    _limit_memory()
    try:
        for item in items:
            signal.alarm(_SECONDS)
            pickle.dump(function(item), pipe)
            pipe.flush()
    except Exception:
        pickle.dump(RuntimeError(traceback.format_exc()), pipe)


def _limit_memory() -> None:
    """Make a guess that needs gigabytes raise, before the sandbox is ended for it."""
    pages = int(Path("/proc/self/statm").read_text().split()[0])
    hard = resource.getrlimit(resource.RLIMIT_AS)[1]
    with suppress(ValueError):  # a lower limit is in force
        resource.setrlimit(resource.RLIMIT_AS, (pages * resource.getpagesize() + _BYTES, hard))
