"""Remember which stretches of the sweep have been run on one release."""

from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import count


@dataclass
class SweepPlace:
    """The stretches that are done. Their numbers go on from one round to the next."""

    per_round: int = 0  # 0 until a worker has told it
    first: int = 0  # all before this one are done
    later: set[int] = field(default_factory=set)  # and these, since workers end in any order

    @property
    def rounds(self) -> float:
        return (self.first + len(self.later)) / self.per_round if self.per_round else 0

    def first_open(self, lent: Collection[int | None]) -> int:
        return next(n for n in count(self.first) if n not in self.later and n not in lent)

    def mark_done(self, stretch: int, per_round: int) -> None:
        """Note a stretch. If a round has another length now, the sweep has changed and restarts."""
        if per_round != self.per_round:
            self.per_round, self.first, self.later = per_round, 0, set()
        if stretch >= self.first:
            self.later.add(stretch)
        while self.first in self.later:
            self.later.remove(self.first)
            self.first += 1
