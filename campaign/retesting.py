"""Run a stored bug again, on another release of its compiler."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from campaign.checking import check
from campaign.models import Subject
from compilers.trial import Trial
from triage.bench import Bench
from triage.signatures import complaint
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
        tried, verdict = check(bench, trial, rewrite=False)
        if verdict.kind.is_bug:
            break
    stored = Kind(subject.bug["verdict"]) if subject.bug else None
    is_bad: bool | None = None
    if verdict.kind.is_bug:
        is_bad = not subject.bug or _is_the_same(bench, subject.bug, tried, verdict) or None
    elif verdict.kind is Kind.OK or (stored and not stored.is_mismatch and verdict.elements):
        is_bad = False
    return Retest(bench.version(trial.target), verdict, is_bad)


def _is_the_same(bench: Bench, bug: Mapping[str, Any], trial: Trial, verdict: Verdict) -> bool:
    """Releases word an error differently, so it also counts if the stored culprit is behind it."""
    if Kind(bug["verdict"]).is_mismatch or verdict.kind.is_mismatch:
        return Kind(bug["verdict"]).is_mismatch == verdict.kind.is_mismatch
    if complaint(verdict).startswith(bug.get("complaint", bug["verdict"])):
        return True
    return bool(bug["culprit"]) and not bench.judge(trial.without(bug["culprit"])).kind.is_bug
