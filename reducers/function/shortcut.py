"""Find the cheapest way to compile a function that still shows its failure."""

import time
from collections.abc import Collection
from dataclasses import dataclass, replace

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.function.compiler import FunctionTrial
from tensorhunt.triage.function.reference import compiler_of
from tensorhunt.triage.oracle.verdicts import Kind, Verdict
from tensorhunt.triage.registry import judge

_SLACK, _LEAST_SECONDS = 10, 15  # a candidate that takes longer has made a pass loop


@dataclass(frozen=True)
class Shortcut:
    """A stage after which the compiler is cut short, and how a function then fails."""

    stage: str
    verdict: Verdict
    seconds: float  # that this took

    def taken_by(self, trial: FunctionTrial) -> FunctionTrial:
        """Cut a candidate's compile short, and give it a time limit that suits its original."""
        target = replace(trial.target, timeout=_LEAST_SECONDS + _SLACK * self.seconds)
        is_hang = self.verdict.kind is Kind.TIMEOUT
        return replace(trial, target=trial.target if is_hang else target).choosing(stage=self.stage)


def find_shortcut(
    executor: Executor, trial: FunctionTrial, verdict: Verdict, stage: str, useless: Collection[str]
) -> Shortcut | None:
    """Return the first shortcut that fails as the whole compiler does from `stage` on."""
    for cut in compiler_of(trial).shortcuts(stage):
        if cut not in useless:
            start = time.monotonic()
            own = judge(executor, trial.choosing(stage=cut))
            is_alike = own.kind.is_bug and own.kind.is_mismatch == verdict.kind.is_mismatch
            if is_alike and (cut == stage or own.complaint == verdict.complaint):
                return Shortcut(cut, own, time.monotonic() - start)
    return None
