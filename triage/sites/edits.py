"""Find the one edit of a graph whose omission cures a failure."""

from collections.abc import Sequence
from dataclasses import dataclass

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.trial import AnyTrial
from tensorhunt.runner.sites import Frame
from tensorhunt.triage.oracle.verdicts import Kind, Verdict, is_cured
from tensorhunt.triage.registry import form_of, judge

_MOST_TRIED = 6


@dataclass(frozen=True)
class Edit:
    """A line of a compiler that edits a graph."""

    frame: Frame
    is_general: bool  # whether it edits nodes of any operator, and so may have many faults

    @property
    def key(self) -> str:
        return self.frame.key


def find_edit(
    executor: Executor, trial: AnyTrial, verdict: Verdict, culprit: Sequence[str]
) -> Edit | None:
    """Leave out each edit that the culprit makes, or else each that an ordinary program lacks.

    Of those that cure it the last is blamed, since the others only lead up to it. A narrow culprit
    is a single edit already, and an error without a culprit has the frame that raised it.
    """
    adapter = adapter_for(trial.target.name)
    is_located = any(map(adapter.is_narrow, culprit)) or (verdict.failure and not culprit)
    if is_located or not adapter.own_code.edits or not (made := executor.edits(trial)):
        return None
    ordinary = form_of(trial.case).ordinary_case(trial.case)
    passing = trial.without(culprit) if culprit else ordinary and trial.on(ordinary)
    others = executor.edits(passing) if passing else {}
    for key in [key for key in reversed(list(made)) if key not in others][:_MOST_TRIED]:
        if omission_cures(executor, trial, verdict, key):
            return Edit(made[key], adapter.own_code.is_general(made[key]))
    return None


def omission_cures(executor: Executor, trial: AnyTrial, verdict: Verdict, key: str) -> bool:
    """Tell whether it passes without an edit. It is no cure if the compiler then declines it."""
    without = judge(executor, trial.choosing(omitted=[key]))
    return is_cured(verdict, without) and without.kind is not Kind.UNSUPPORTED
