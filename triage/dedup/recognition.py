"""Tell whether a failure is a known bug again, by removing that bug's cause and running it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.trial import AnyTrial
from tensorhunt.graphs.forms import AnyCase, Operation
from tensorhunt.triage.dedup.index import BugIndex
from tensorhunt.triage.oracle.base import Judged
from tensorhunt.triage.oracle.verdicts import Verdict
from tensorhunt.triage.registry import form_of, judge


@dataclass(frozen=True)
class Recognition:
    """The known bugs that a failing trial has, and what still fails without them."""

    duplicates: Mapping[str, Sequence[Operation]]  # the operations in which each occurs, by its id
    rest: Judged[AnyCase] | None


def recognize(
    executor: Executor, trial: AnyTrial, verdict: Verdict, index: BugIndex
) -> Recognition:
    """Take the known causes out of a failing trial one by one, until it passes or none is left."""
    duplicates: dict[str, Sequence[Operation]] = {}
    form = form_of(trial.case)
    find = form.occurrence_finder(executor, trial, verdict)
    labels = {operation.label for operation in trial.case.operations}
    for cause, bug in index.causes.items():
        known = cause.fingerprint
        is_possible = (cause.target, known.form) == (trial.target.label, trial.case.form)
        if not (is_possible and labels.issuperset(known.operators.labels)):
            continue
        while not _is_disabled(known.culprit, trial) and (occurrence := find(known)):
            duplicates.setdefault(bug, occurrence)
            if known.culprit:
                trial = trial.without(known.culprit)
            elif rest := form.without_occurrence(trial.case, occurrence):
                trial = trial.on(rest)
            else:
                return Recognition(duplicates, None)
            if not (verdict := judge(executor, trial)).kind.is_bug:
                return Recognition(duplicates, None)
            find = form.occurrence_finder(executor, trial, verdict)
    return Recognition(duplicates, (trial, verdict))


def _is_disabled(culprit: Sequence[str], trial: AnyTrial) -> bool:
    return bool(culprit) and set(culprit) <= set(trial.disabled)
