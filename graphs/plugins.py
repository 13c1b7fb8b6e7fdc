"""Load what other distributions add through entry points."""

from collections.abc import Callable, Collection
from importlib.metadata import entry_points
from typing import Any, TypeVar

from tensorhunt.graphs.errors import UserError

T = TypeVar("T")


def load_plugins(kind: str, taken: Collection[str], accept: Callable[[Any], T]) -> dict[str, T]:
    """Load the entry points of the group `tensorhunt.KIND`. `accept` raises on an unfit one."""
    found: dict[str, T] = {}
    for point in entry_points(group=f"tensorhunt.{kind}"):
        name = point.name.lower()
        try:
            if name in taken or name in found:
                raise ValueError("its name is taken")
            found[name] = accept(point.load())
        except Exception as error:  # a plug-in may raise anything
            owner = point.dist.name if point.dist else point.value
            raise UserError(
                f"the plug-in {point.name!r} of tensorhunt.{kind} does not load "
                f"({type(error).__name__}: {error}); fix or uninstall {owner}"
            ) from error
    return found
