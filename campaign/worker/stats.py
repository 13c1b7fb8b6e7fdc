"""The counters that workers send to the driver."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Annotated

from pydantic import PlainSerializer

from tensorhunt.campaign.worker.refusals import Refusals
from tensorhunt.graphs.forms import AnyCase
from tensorhunt.graphs.operators import OPERATORS
from tensorhunt.graphs.wording import counted
from tensorhunt.triage.oracle.verdicts import Kind, Verdict

Names = Annotated[set[str], PlainSerializer(sorted)]
_REACH = ("passes", "fired", "focus")
_AGAINST = ("new_refusals", "uncompared")


@dataclass
class TargetStats:
    """Counts of programs, verdicts and CPU time for one compiler target."""

    versions: Names = field(default_factory=set)  # several, where nodes differ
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
    passes: Names = field(default_factory=set)  # those that the compiler reports when they fire
    fired: Names = field(default_factory=set)
    focus: Counter[str] = field(default_factory=Counter)  # programs, by the name that they hit
    refusals: Refusals = field(default_factory=Refusals)
    # With `against`: the refusals of programs that the named build runs, and the symptoms of the
    # failures on whose cases that build gives no result to judge.
    new_refusals: Refusals = field(default_factory=Refusals)
    uncompared: Names = field(default_factory=set)
    lost_abilities: list[str] = field(default_factory=list)  # on this release; the driver asks
    swept_calls: int = 0
    sweep_rounds: float = 0  # done on this release, by earlier campaigns too; the driver knows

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

    @property
    def never_fired(self) -> list[str]:
        return sorted(self.passes - self.fired)

    @property
    def never_tried(self) -> list[str]:
        """The ONNX operators that no tested program has held."""
        return sorted(op for op in OPERATORS if not self.operators[op])

    @property
    def sweep_progress(self) -> str:
        """Say how far the sweep has got, or return "" if it has run no call in this campaign."""
        done, share = divmod(self.sweep_rounds, 1)
        where = f"{share:.1%} of round {done + 1:.0f} is done on this release"
        return f"{counted(self.swept_calls, 'call')}; {where}" if self.swept_calls else ""

    def count(self, case: AnyCase, verdict: Verdict) -> None:
        self.verdicts[str(verdict.kind)] += 1
        self.makers[case.maker] += 1
        if verdict.kind is Kind.UNSUPPORTED:
            self.refusals.count(verdict)
        elif verdict.kind is not Kind.UNDECIDED:
            self.rules.update(case.rules)
            self.operators.update({operation.op for operation in case.operations})

    def add(self, other: "TargetStats") -> None:
        self.seconds += other.seconds
        self.compiler_seconds += other.compiler_seconds
        self.cpu_seconds += other.cpu_seconds
        self.swept_calls += other.swept_calls
        counts = ("verdicts", "makers", "rules", "operators", "refusals")
        for name in ("versions", *counts, *_REACH, *_AGAINST):
            getattr(self, name).update(getattr(other, name))
        for activity, seconds in other.activities.items():
            self.activities[activity] = self.activities.get(activity, 0) + seconds
