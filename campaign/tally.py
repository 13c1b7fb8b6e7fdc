"""The counters of a campaign: all that workers send, besides findings."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from graphs.case import Case
from triage.verdicts import Kind

_COUNTERS = ("verdicts", "makers", "rules", "operators")


@dataclass
class Tally:
    """Of one target."""

    versions: set[str] = field(default_factory=set)  # several, where nodes differ
    seconds: float = 0  # of workers' time
    compiler_seconds: float = 0  # of those, in the sandbox
    cpu_seconds: float = 0  # of the workers and their sandboxes
    # Seconds of the slices that it led: by generator, and for rewriting and running variants.
    activities: dict[str, float] = field(default_factory=dict)
    # Programs: all by verdict and by maker; those that were tested also by what they hold.
    verdicts: Counter[str] = field(default_factory=Counter)
    makers: Counter[str] = field(default_factory=Counter)
    rules: Counter[str] = field(default_factory=Counter)
    operators: Counter[str] = field(default_factory=Counter)

    @property
    def version(self) -> str:
        return ", ".join(sorted(self.versions))

    @property
    def programs(self) -> int:
        return self.verdicts.total()

    @property
    def tested(self) -> int:
        """The programs that could have shown a bug."""
        return self.programs - self.verdicts["unsupported"] - self.verdicts["undecided"]

    def count(self, case: Case, kind: Kind) -> None:
        self.verdicts[str(kind)] += 1
        self.makers[case.maker] += 1
        if kind not in (Kind.UNSUPPORTED, Kind.UNDECIDED):
            self.rules.update(case.rules)
            self.operators.update({node.op for node in case.graph.nodes})

    def add(self, other: "Tally") -> None:
        self.versions |= other.versions
        self.seconds += other.seconds
        self.compiler_seconds += other.compiler_seconds
        self.cpu_seconds += other.cpu_seconds
        for name in _COUNTERS:
            getattr(self, name).update(getattr(other, name))
        for activity, seconds in other.activities.items():
            self.activities[activity] = self.activities.get(activity, 0) + seconds

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"versions": sorted(self.versions)}

    @staticmethod
    def from_json(data: Mapping[str, Any]) -> "Tally":
        counters = {name: Counter(data[name]) for name in _COUNTERS}
        return Tally(**{**data, **counters, "versions": set(data["versions"])})
