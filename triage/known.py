"""Tell whether a failure is a known bug again: by removing that bug's cause, not by its looks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from compilers.trial import Trial
from graphs.cutting import Cutter
from graphs.graph import Node
from graphs.patterns import Pattern
from triage.bench import Bench
from triage.signatures import complaint, label
from triage.traits import needed_traits
from triage.verdicts import Verdict

_OCCURRENCES = 6  # of one pattern in one graph; each costs a run


@dataclass(frozen=True)
class Cause:
    """One way in which a bug shows."""

    target: str  # its label
    pattern: Pattern
    complaint: str
    culprit: tuple[str, ...]
    traits: tuple[str, ...]

    @staticmethod
    def of(
        trial: Trial, verdict: Verdict, culprit: tuple[str, ...], needs: tuple[str, ...]
    ) -> "Cause":
        pattern = Pattern.of(trial.case.graph.nodes, label)
        return Cause(trial.target.label, pattern, complaint(verdict), culprit, needs)

    def occurrences(self, trial: Trial) -> list[tuple[Node, ...]]:
        if trial.target.label != self.target:
            return []
        return list(islice(self.pattern.occurrences(trial.case.graph.nodes, label), _OCCURRENCES))

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"pattern": self.pattern.to_json()}

    @staticmethod
    def from_json(data: Mapping[str, Any]) -> "Cause":
        pattern = Pattern.from_json(data["pattern"])
        culprit, needs = tuple(data["culprit"]), tuple(data["traits"])
        return Cause(data["target"], pattern, data["complaint"], culprit, needs)


Known = Mapping[Cause, str]  # to the id of its bug


@dataclass(frozen=True)
class Recognition:
    duplicates: Mapping[str, tuple[Node, ...]]  # where each bug struck, by its id
    rest: tuple[Trial, Verdict] | None  # what still fails without their causes, and so is new


def recognize(bench: Bench, trial: Trial, verdict: Verdict, known: Known) -> Recognition:
    """A pattern counts where its nodes, cut out and run alone, fail as the known bug does."""
    duplicates: dict[str, tuple[Node, ...]] = {}
    labels = set(map(label, trial.case.graph.nodes))
    for cause, bug in ((c, b) for c, b in known.items() if labels.issuperset(c.pattern.labels)):
        while nodes := next(_struck(bench, cause, trial, verdict), None):
            duplicates.setdefault(bug, nodes)
            if cause.culprit:
                trial = trial.without(cause.culprit)
            elif rest := Cutter()(trial.case, {node.id for node in nodes}):
                trial = trial.on(rest)
            else:
                return Recognition(duplicates, None)
            if not (verdict := bench.judge(trial)).kind.is_bug:
                return Recognition(duplicates, None)
    return Recognition(duplicates, (trial, verdict))


def _struck(
    bench: Bench, cause: Cause, trial: Trial, verdict: Verdict
) -> Iterator[tuple[Node, ...]]:
    if not cause.culprit or not set(cause.culprit) <= set(trial.disabled):
        yield from (
            n for n in cause.occurrences(trial) if _strikes(bench, cause, trial, verdict, n)
        )


def _strikes(
    bench: Bench, cause: Cause, trial: Trial, verdict: Verdict, nodes: Sequence[Node]
) -> bool:
    others = {node.id for node in trial.case.graph.nodes} - {node.id for node in nodes}
    if others and not (alone := Cutter()(trial.case, others)):
        return False
    if others and alone:
        trial = trial.on(alone)
        verdict = bench.judge(trial)
    if not verdict.kind.is_bug or complaint(verdict) != cause.complaint:
        return False
    if needed_traits(bench, trial) != cause.traits:
        return False
    return not cause.culprit or not bench.judge(trial.without(cause.culprit)).kind.is_bug
