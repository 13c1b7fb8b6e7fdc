"""Run a stored bug again, on another release of its compiler."""

from dataclasses import dataclass

from campaign.checking import check
from campaign.models import Subject
from compilers.trial import Trial
from triage.bench import Bench
from triage.verdicts import Kind, Verdict

_FLAKY_TURNS = 5  # times the runs that its rate was measured in


@dataclass(frozen=True)
class Retest:
    version: str
    verdict: Verdict
    is_bad: bool | None  # None: this release cannot tell


def retest(bench: Bench, subject: Subject, trial: Trial) -> Retest:
    """A release that fails in another way is no evidence for the bug, nor against it."""
    hits, runs = subject.bug["reproduced"] if subject.bug else (0, 0)
    for _ in range(1 if hits == runs else _FLAKY_TURNS * runs):
        if (verdict := check(bench, trial, rewrite=False)[1]).kind.is_bug:
            break
    stored = Kind(subject.bug["verdict"]) if subject.bug else None
    is_bad: bool | None = None
    if verdict.kind.is_bug:
        is_bad = stored is None or stored.is_mismatch == verdict.kind.is_mismatch or None
    elif verdict.kind is Kind.OK or (stored and not stored.is_mismatch and verdict.elements):
        is_bad = False
    return Retest(bench.version(trial.target), verdict, is_bad)
