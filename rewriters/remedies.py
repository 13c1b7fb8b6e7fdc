"""The order in which one workaround is simpler than another, for graphs and functions alike."""

from enum import IntEnum
from typing import NamedTuple

_MOST_ADDED = 8  # operations; a layer norm that is spelled out adds as many


class Remedy(IntEnum):
    """What a rule does to avoid a bug, the plainest first.

    A rule without a remedy is *contrived*: it finds bugs, but no person would write its result.
    """

    COPY = 0  # such as `x.clone()`
    CAST = 1  # to a wider dtype, and back
    SPELLING = 2  # another usual way to write the operation
    BARRIER = 3  # it keeps the compiler from optimizing, which costs run time


class Simplicity(NamedTuple):
    """The sort key of a rewrite: the smaller key belongs to the simpler one."""

    grows: bool
    remedy: Remedy
    added: int  # operations, less those that it removes


def simplicity(remedy: Remedy | None, added: int) -> Simplicity | None:
    """Rank a rewrite. Returns None if it is contrived, or too long for a person to write."""
    if remedy is None or added > _MOST_ADDED:
        return None
    return Simplicity(added > 0, remedy, added)
