"""Doubt a finding before it is called a bug. Each check takes a bench, so it can run anywhere."""

from collections.abc import Mapping, Sequence

from compilers.registry import adapter_for
from compilers.sandbox import BrokenTarget
from compilers.trial import Target, Trial
from graphs.case import Case
from graphs.errors import MayTrap
from graphs.reference import evaluate
from triage.bench import Bench
from triage.signatures import same_complaint
from triage.verdicts import Kind, Verdict

_FLAKY_ATTEMPTS = 5


def reproduce(bench: Bench, trial: Trial, verdict: Verdict, *, fresh: bool) -> tuple[int, int]:
    """How often the failure recurs, and in how many runs. One is enough if it fails at once."""

    def recurs() -> bool:
        if fresh:
            bench.sandbox(trial.target).close()
        return same_complaint(verdict, bench.judge(trial))

    if recurs():
        return 1, 1
    return sum(recurs() for _ in range(_FLAKY_ATTEMPTS - 1)), _FLAKY_ATTEMPTS


def hear_witnesses(bench: Bench, case: Case, targets: Sequence[Target]) -> dict[str, str]:
    """The verdicts of other compilers on the same case."""
    verdicts = {}
    for target in targets:
        try:
            verdicts[target.label] = str(bench.judge(Trial(case, target)).kind)
        except BrokenTarget:
            continue  # hunting reports it
    return verdicts


def find_doubt(bench: Bench, trial: Trial, verdict: Verdict, witnesses: Mapping[str, str]) -> str:
    """Why the fault may be ours, if it may. `witnesses` must be other compilers."""
    if adapter_for(trial.target.name).baseline_defines_meaning:
        baseline = bench.judge(trial.choosing(optimize=False))
        if baseline.kind.is_bug or baseline.kind is Kind.UNSUPPORTED:
            return f"it fails uncompiled too: {baseline.detail}"
    alike = (Kind.WRONG, Kind.IMPRECISE) if verdict.kind.is_mismatch else (verdict.kind,)
    against = [label for label, kind in witnesses.items() if kind in alike]
    if len(against) > list(witnesses.values()).count(Kind.OK):
        return f"{' and '.join(against)} cannot satisfy the reference either"
    return ""


def is_disputed(bench: Bench, trial: Trial, verdict: Verdict) -> bool:
    """Whether only the strict oracle objects: ONNX leaves NaN and signed overflow open."""
    if not bench.strict or not verdict.kind.is_mismatch:
        return False
    try:
        return not bench.judge(trial, evaluate(trial.case)).kind.is_bug
    except MayTrap:
        return True
