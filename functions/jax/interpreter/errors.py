"""The two ways in which the interpreter can fail: it lacks a rule, or it has a fault."""

from __future__ import annotations

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePath

import jax

from ...calling.loading import BadFunction


class NoRule(Exception):
    """Raised for a use of a primitive that no rule covers, so that JAX runs it instead."""


class OwnFault(Exception):
    """Raised for a fault in tensorhunt's own code, which is neither the user's nor XLA's."""


@contextmanager
def as_own_fault(what: str) -> Iterator[None]:
    """Turn an unexpected exception into an `OwnFault`."""
    try:
        yield
    except (BadFunction, NoRule, OwnFault):
        raise
    except Exception as error:
        raise own_fault(what, error) from error


def own_fault(what: str, error: Exception) -> OwnFault:
    """Make the exception that says what has failed, on which release of JAX, and in which line."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    cause = f"{type(error).__name__}: {error}".splitlines()[0]
    place = f"{PurePath(frame.filename).name}, line {frame.lineno}"
    return OwnFault(f"{what} fails on jax {jax.__version__}: {cause} ({place})")
