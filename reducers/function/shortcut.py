"""Find the cheapest way to compile a function that still shows its failure."""

from collections.abc import Collection
from dataclasses import dataclass

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.function.compiler import FunctionTrial
from tensorhunt.triage.function.reference import compiler_of
from tensorhunt.triage.oracle.verdicts import Verdict
from tensorhunt.triage.registry import judge


@dataclass(frozen=True)
class Shortcut:
    """A stage after which the compiler is cut short, and how a function then fails."""

    stage: str
    verdict: Verdict


def find_shortcut(
    executor: Executor, trial: FunctionTrial, verdict: Verdict, stage: str, useless: Collection[str]
) -> Shortcut | None:
    """Return the first shortcut that fails as the whole compiler does from `stage` on."""
    for cut in compiler_of(trial).shortcuts(stage):
        if cut not in useless:
            own = judge(executor, trial.choosing(stage=cut))
            is_alike = own.kind.is_bug and own.kind.is_mismatch == verdict.kind.is_mismatch
            if is_alike and (cut == stage or own.complaint == verdict.complaint):
                return Shortcut(cut, own)
    return None
