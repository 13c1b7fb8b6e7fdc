"""The counters of a campaign: all that workers send, besides findings."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Tally:
    """Of one target."""

    version: str = ""
    cases: int = 0
    seconds: float = 0  # of workers' time
    cpu_seconds: float = 0  # of the workers and their sandboxes
    verdicts: Counter[str] = field(default_factory=Counter)
    # Seconds of the slices that it led: by generator, and for rewriting and running variants.
    activities: dict[str, float] = field(default_factory=dict)

    @property
    def programs(self) -> int:
        return sum(self.verdicts.values())

    @property
    def tested(self) -> int:
        """The programs that could have shown a bug."""
        return self.programs - self.verdicts["unsupported"] - self.verdicts["undecided"]

    def add(self, other: "Tally") -> None:
        self.version = other.version or self.version
        self.cases += other.cases
        self.seconds += other.seconds
        self.cpu_seconds += other.cpu_seconds
        self.verdicts += other.verdicts
        for activity, seconds in other.activities.items():
            self.activities[activity] = self.activities.get(activity, 0) + seconds

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"verdicts": dict(self.verdicts)}

    @staticmethod
    def from_json(data: Mapping[str, Any]) -> "Tally":
        return Tally(**{**data, "verdicts": Counter(data["verdicts"])})
