"""Bisects a list of releases to find where a bug appeared and where it was fixed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise


@dataclass(frozen=True)
class History:
    """Which compiler releases `bisect` has found bad or good so far, by position, oldest first."""

    tried: dict[int, bool | None]  # whether each release has the bug; None if it cannot tell
    count: int

    @property
    def known(self) -> list[int]:
        """List the releases that were tried and found to be good or bad."""
        return sorted(position for position, bad in self.tried.items() if bad is not None)

    @property
    def first_bad(self) -> int | None:
        return next((position for position in self.known if self.tried[position]), None)

    @property
    def first_fixed(self) -> int | None:
        pairs = pairwise(self.known)
        return next((new for old, new in pairs if self.tried[old] and not self.tried[new]), None)

    def state(self, position: int) -> str:
        """Call a release good, bad, fixed or skipped. An untried one is like those around it."""
        if position in self.tried and self.tried[position] is None:
            return "skipped"
        nearest = max(known for known in self.known if known <= position)
        if self.tried[nearest]:
            return "bad"
        return "fixed" if self.first_bad is not None and self.first_bad < position else "good"

    def next_to_try(self) -> int | None:
        """Choose the next release: each end, then the middle of the widest gap with a change.

        Until a bad release is found, any gap may hide one.
        """
        untried = [position for position in range(self.count) if position not in self.tried]
        known = self.known
        if outside := [p for p in untried if not known or not known[0] < p < known[-1]]:
            return outside[0] if not known or outside[0] < known[0] else outside[-1]
        gaps: list[Sequence[int]] = [
            [position for position in untried if old < position < new]
            for old, new in pairwise(known)
            if self.tried[old] != self.tried[new] or self.first_bad is None
        ]
        widest = max(gaps, key=len, default=())
        return widest[len(widest) // 2] if widest else None


def trace_history(count: int, is_bad: Callable[[int], bool | None]) -> History:
    history = History({}, count)
    while (position := history.next_to_try()) is not None:
        history.tried[position] = is_bad(position)
    return history
