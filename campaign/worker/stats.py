"""The counters that workers send to the driver."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Annotated

from pydantic import PlainSerializer

from graphs.forms import AnyCase
from triage.oracle.verdicts import Kind

Versions = Annotated[set[str], PlainSerializer(sorted)]


@dataclass
class TargetStats:
    """Counts of programs, verdicts and CPU time for one compiler target."""

    versions: Versions = field(default_factory=set)  # several, where nodes differ
    seconds: float = 0  # of workers' time
    compiler_seconds: float = 0  # the part of that in the sandbox
    cpu_seconds: float = 0  # of the workers and their sandboxes
    # Seconds of the tasks that it led: by generator, and for rewriting and running variants.
    activities: dict[str, float] = field(default_factory=dict)
    # All programs are counted by verdict and maker, and tested ones also by rule and operator.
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
        """The number of programs that could have shown a bug."""
        return self.programs - self.verdicts["unsupported"] - self.verdicts["undecided"]

    def count(self, case: AnyCase, kind: Kind) -> None:
        self.verdicts[str(kind)] += 1
        self.makers[case.maker] += 1
        if kind not in (Kind.UNSUPPORTED, Kind.UNDECIDED):
            self.rules.update(case.rules)
            self.operators.update({operation.op for operation in case.operations})

    def add(self, other: "TargetStats") -> None:
        self.seconds += other.seconds
        self.compiler_seconds += other.compiler_seconds
        self.cpu_seconds += other.cpu_seconds
        for name in ("versions", "verdicts", "makers", "rules", "operators"):
            getattr(self, name).update(getattr(other, name))
        for activity, seconds in other.activities.items():
            self.activities[activity] = self.activities.get(activity, 0) + seconds
