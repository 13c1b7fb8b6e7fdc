"""Work in a forked process, since a guessed argument may crash PyTorch itself."""

from __future__ import annotations

import os
import pickle
import signal
import traceback
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, TypeVar

import torch

from .programs import _SECONDS, _limit_memory

T = TypeVar("T")
R = TypeVar("R")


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
