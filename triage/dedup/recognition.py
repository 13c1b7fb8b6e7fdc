"""Tell whether a failure is a known bug again, by removing that bug's cause and running it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.trial import AnyTrial
from tensorhunt.graphs.forms import AnyCase, Operation
from tensorhunt.triage.dedup.index import BugIndex
from tensorhunt.triage.fingerprint import Fingerprint
from tensorhunt.triage.oracle.base import Judged
from tensorhunt.triage.oracle.verdicts import Verdict
from tensorhunt.triage.registry import form_of, judge
from tensorhunt.triage.sites.edits import omission_cures


@dataclass(frozen=True)
class Recognition:
    """The known bugs that a failing trial has, and what still fails without them."""

    duplicates: Mapping[
        str, Sequence[Operation]
    ]  # by id, with the operations that have it, if known
    rest: Judged[AnyCase] | None


def recognize(
    executor: Executor, trial: AnyTrial, verdict: Verdict, index: BugIndex
) -> Recognition:
    """Take the known causes out of a failing trial one by one, until it passes or none is left."""
    duplicates: dict[str, Sequence[Operation]] = {}
    form = form_of(trial.case)
    find = form.occurrence_finder(executor, trial, verdict)
    labels = {operation.label for operation in trial.case.operations}
    here = trial.target.label, trial.case.form
    causes = {
        c.fingerprint: bug
        for c, bug in index.causes.items()
        if (c.target, c.fingerprint.form) == here
    }
    for known, bug in causes.items():
        if not labels.issuperset(known.operators.labels):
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
    if by_edit := _by_edit(executor, trial, verdict, causes):
        return Recognition({by_edit: (), **duplicates}, None)
    return Recognition(duplicates, (trial, verdict))


def _by_edit(
    executor: Executor, trial: AnyTrial, verdict: Verdict, causes: Mapping[Fingerprint, str]
) -> str | None:
    """Find the known bug whose edit the compiler makes here too, and whose omission cures this."""
    bugs = {known.own_edit: bug for known, bug in causes.items() if known.own_edit}
    made = (key for key in (executor.edits(trial) if bugs else ()) if key in bugs)
    return next((bugs[key] for key in made if omission_cures(executor, trial, verdict, key)), None)


def _is_disabled(culprit: Sequence[str], trial: AnyTrial) -> bool:
    return bool(culprit) and set(culprit) <= set(trial.disabled)
