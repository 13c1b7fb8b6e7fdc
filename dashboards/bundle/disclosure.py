"""The record of what a bundle still holds of a user's own model or function."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Disclosure:
    """What a reader of a bundle learns of the user's own work. `bug.json` records it."""

    is_users: bool = False  # whether the case as found is a user's, or was made from one
    originals: Sequence[str] = ()  # phrases for the files, weights and inputs that are still in it
    names: Sequence[str] = ()  # some of the names that it keeps from the user's model

    @staticmethod
    def in_summary(summary: Mapping[str, Any]) -> "Disclosure":
        stored = summary["disclosure"]
        lists = ([*map(str, stored.get(key) or ())] for key in ("originals", "names"))
        return Disclosure(bool(stored.get("is_users")), *lists)

    @property
    def listing(self) -> str:
        """All that the bundle holds of the user's, in words. It is empty if there is nothing."""
        names = [f"names from your model, such as {', '.join(self.names)}"] if self.names else []
        return "; ".join([*self.originals, *names])

    @property
    def warning(self) -> str:
        """A warning for someone who is about to pass the bundle on, if there is a need for one."""
        held = self.listing
        return held and f"This bundle holds {held}. Pass on only what you may publish."
