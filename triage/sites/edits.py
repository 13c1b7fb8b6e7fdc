"""Find the one edit of a graph whose omission cures a failure."""

from collections.abc import Sequence
from dataclasses import dataclass

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.trial import AnyTrial
from tensorhunt.runner.sites import Frame
from tensorhunt.triage.oracle.verdicts import Verdict, is_cured
from tensorhunt.triage.registry import judge

_MOST_TRIED = 6


@dataclass(frozen=True)
class Edit:
    """A line of a compiler that edits a graph."""

    frames: Sequence[Frame]  # that of the line, and then those of its callers
    is_general: bool  # whether it edits nodes of any operator, and so may have many faults

    @property
    def key(self) -> str:
        return self.frames[0].key


def find_edit(
    executor: Executor, trial: AnyTrial, verdict: Verdict, culprit: Sequence[str]
) -> Edit | None:
    """Leave out each edit that the culprit makes, or with no culprit each one that is made.

    Of those that cure it the last is blamed, since the others only lead up to it. A narrow culprit
    is a single edit already.
    """
    adapter = adapter_for(trial.target.name)
    if not adapter.own_code.edits or any(map(adapter.is_narrow, culprit)):
        return None
    made = executor.edits(trial)
    others = executor.edits(trial.without(culprit)) if made and culprit else {}
    suspects = [key for key in reversed(list(made)) if key not in others]
    cures = (key for key in suspects[:_MOST_TRIED] if omission_cures(executor, trial, verdict, key))
    if not (key := next(cures, "")):
        return None
    return Edit(made[key], adapter.own_code.is_general(made[key][0]))


def omission_cures(executor: Executor, trial: AnyTrial, verdict: Verdict, key: str) -> bool:
    return is_cured(verdict, judge(executor, trial.choosing(omitted=[key])))
