"""Doubt a finding before it is called a bug. Each check takes a bench, so it can run anywhere."""

import time
from collections.abc import Mapping, Sequence

from compilers.registry import adapter_for
from compilers.sandbox import BrokenTarget
from compilers.trial import Target, Trial
from graphs.case import Case
from graphs.errors import MayTrap
from graphs.reference import evaluate
from triage.baseline import loosened, tolerance
from triage.bench import Bench
from triage.signatures import same_complaint
from triage.verdicts import Kind, Verdict

WITNESSES = 3  # at most; each further one is a cold start, and changes few majorities
_MOST_RUNS, _FLAKY_RUNS = 12, 5
_PATIENCE_SECONDS = 0.5  # for further runs of a failure that has recurred every time


def reproduce(
    bench: Bench, trial: Trial, verdict: Verdict, *, fresh: bool, flaky: bool = False
) -> tuple[int, int]:
    """How often the failure recurs, and in how many runs."""
    results: list[bool] = []
    patience = time.monotonic() + _PATIENCE_SECONDS
    while len(results) < _MOST_RUNS:
        if fresh:
            bench.sandbox(trial.target).close()
        results.append(same_complaint(verdict, bench.judge(trial)))
        steady = all(results) and not flaky
        if time.monotonic() >= patience and (steady or len(results) >= _FLAKY_RUNS):
            break
    return sum(results), len(results)


def hear_witnesses(
    bench: Bench, case: Case, targets: Sequence[Target], *, until_majority: bool = False
) -> dict[str, str]:
    """The verdicts of other compilers on the same case. A cold one can take half a minute."""
    verdicts: dict[str, str] = {}
    for target in targets:
        if until_majority and 2 * list(verdicts.values()).count(Kind.OK) >= len(targets):
            break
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
    if verdict.kind.is_mismatch and _may_be_fast_convolution(bench, trial):
        return "it is only just off, and a GPU may convolve by Winograd's method or by FFT"
    alike = (Kind.WRONG, Kind.IMPRECISE) if verdict.kind.is_mismatch else (verdict.kind,)
    against = [label for label, kind in witnesses.items() if kind in alike]
    passing = (Kind.OK,) if verdict.kind.is_mismatch else (Kind.OK, Kind.UNDECIDED)
    if len(against) > sum(kind in passing for kind in witnesses.values()):
        return f"{' and '.join(against)} cannot satisfy the reference either"
    return ""


def _may_be_fast_convolution(bench: Bench, trial: Trial) -> bool:
    """Those methods round where a direct sum is exact, and spread the error over a whole tile."""
    graph = trial.case.graph
    if trial.target.device != "cuda" or not any("Conv" in node.op for node in graph.nodes):
        return False
    bounds = evaluate(trial.case, outputs_only=True)
    loose = {name: loosened(bounds[name], tolerance(graph)) for name in graph.outputs}
    return not bench.judge(trial, loose).kind.is_bug


def is_disputed(bench: Bench, trial: Trial, verdict: Verdict) -> bool:
    """Whether only the strict oracle objects: ONNX leaves NaN and signed overflow open."""
    if not bench.strict or not verdict.kind.is_mismatch:
        return False
    try:
        return not bench.judge(trial, evaluate(trial.case)).kind.is_bug
    except MayTrap:
        return True
