"""Tell whether a failure is a known bug again, by removing that bug's cause and running it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.trial import AnyTrial
from tensorhunt.graphs.forms import AnyCase, Operation
from tensorhunt.triage.cause import Cause
from tensorhunt.triage.dedup.index import BugIndex
from tensorhunt.triage.oracle.base import Judged
from tensorhunt.triage.oracle.verdicts import Kind, Verdict
from tensorhunt.triage.registry import form_of, judge


@dataclass(frozen=True)
class Recognition:
    """The known bugs that a failing trial triggers, and what still fails without them."""

    duplicates: Mapping[str, Sequence[Operation]]  # the operations that trigger each, by its id
    rest: Judged[AnyCase] | None


def recognize(
    executor: Executor, trial: AnyTrial, verdict: Verdict, index: BugIndex
) -> Recognition:
    """Take the known causes out of a failing trial one by one, until it passes or none is left."""
    duplicates: dict[str, Sequence[Operation]] = {}
    form = form_of(trial.case)
    find_trigger = form.trigger_finder(executor, trial, verdict)
    labels = {operation.label for operation in trial.case.operations}
    for cause, bug in index.causes.items():
        is_possible = (cause.target, cause.form) == (trial.target.label, trial.case.form)
        if not (is_possible and labels.issuperset(cause.pattern.labels)):
            continue
        while not _is_disabled(cause, trial) and (trigger := find_trigger(cause)):
            duplicates.setdefault(bug, trigger)
            if cause.culprit:
                trial = trial.without(cause.culprit)
            elif rest := form.without_trigger(trial.case, trigger):
                trial = trial.on(rest)
            else:
                return Recognition(duplicates, None)
            if not (verdict := judge(executor, trial)).kind.is_bug:
                return Recognition(duplicates, None)
            find_trigger = form.trigger_finder(executor, trial, verdict)
    return Recognition(duplicates, (trial, verdict))


def _is_disabled(cause: Cause, trial: AnyTrial) -> bool:
    return bool(cause.culprit) and set(cause.culprit) <= set(trial.disabled)


def is_same_bug(
    executor: Executor, trial: AnyTrial, verdict: Verdict, complaint: str, culprit: Sequence[str]
) -> bool:
    """Whether a stored bug's own case, run on another release, fails for the stored reason.

    Releases word an error differently, so it also counts if the stored culprit is behind it.
    """
    was_mismatch = complaint.startswith((Kind.WRONG, Kind.IMPRECISE))
    if was_mismatch or verdict.kind.is_mismatch:
        return was_mismatch == verdict.kind.is_mismatch
    if verdict.complaint.startswith(complaint):
        return True
    return bool(culprit) and not judge(executor, trial.without(culprit)).kind.is_bug
