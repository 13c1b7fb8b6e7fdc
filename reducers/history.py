"""Where in a list of releases a bug came in, and where it went. Few of them are tried."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise


@dataclass(frozen=True)
class History:
    tried: dict[int, bool | None]  # by position: whether it is bad; None where that cannot be told
    count: int

    @property
    def known(self) -> list[int]:
        return sorted(position for position, bad in self.tried.items() if bad is not None)

    @property
    def first_bad(self) -> int | None:
        return next((position for position in self.known if self.tried[position]), None)

    @property
    def first_fixed(self) -> int | None:
        turns = pairwise(self.known)
        return next((new for old, new in turns if self.tried[old] and not self.tried[new]), None)

    def state(self, position: int) -> str:
        """One that was not tried lies between two that agree."""
        if position in self.tried and self.tried[position] is None:
            return "skipped"
        nearest = max(known for known in self.known if known <= position)
        if self.tried[nearest]:
            return "bad"
        return "fixed" if self.first_bad is not None and self.first_bad < position else "good"

    def next(self) -> int | None:
        """The ends first. Between two good ends, any release may be the bad one."""
        left = [position for position in range(self.count) if position not in self.tried]
        known = self.known
        if outside := [p for p in left if not known or not known[0] < p < known[-1]]:
            return outside[0] if not known or outside[0] < known[0] else outside[-1]
        gaps: list[Sequence[int]] = [
            [position for position in left if old < position < new]
            for old, new in pairwise(known)
            if self.tried[old] != self.tried[new] or self.first_bad is None
        ]
        widest = max(gaps, key=len, default=())
        return widest[len(widest) // 2] if widest else None


def trace_history(count: int, is_bad: Callable[[int], bool | None]) -> History:
    history = History({}, count)
    while (position := history.next()) is not None:
        history.tried[position] = is_bad(position)
    return history
