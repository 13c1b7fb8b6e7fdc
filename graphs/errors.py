"""The errors that every layer shares."""

import difflib
import shutil
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

_LEAST_FREE_BYTES = 2**24


class UserError(Exception):
    """Bad input or a broken set-up. The message names the cause and the way out."""


class InvalidNode(ValueError):
    """Raised when a node's operands or attributes do not fit its operator's type rule."""


class MayTrap(Exception):
    """Raised for a case that may crash a correct compiler, as by dividing by 0. It is not run."""


def require(condition: object, problem: str) -> None:
    """Raise `InvalidNode` unless the condition holds."""
    if not condition:
        raise InvalidNode(problem)


def why_full(folder: Path) -> str:
    """Say that a folder's disk has no room to work in, or else return nothing."""
    with suppress(OSError):
        if shutil.disk_usage(folder).free < _LEAST_FREE_BYTES:
            return f"the disk of {folder} is full"
    return ""


def suggestion(word: str, known: Collection[str]) -> str:
    """Tell the user what to write in place of an unknown name."""
    by_lower = {name.lower(): name for name in known}
    close = difflib.get_close_matches(word.lower(), by_lower, n=1)
    choices = ", ".join(sorted(known))
    return f"did you mean {by_lower[close[0]]}?" if close else f"choose from {choices}"
