"""Look for a failure in a given case. Every command that takes a model starts with this step."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from random import Random

from compilers.executor import Executor
from compilers.registry import adapter_for
from compilers.trial import AnyTrial, Trial
from graphs.case import Case
from graphs.errors import UserError
from graphs.forms import AnyCase
from rewriters import variants
from triage.graph.oracle import GraphOracle
from triage.oracle.base import Judged
from triage.oracle.verdicts import Kind, Verdict
from triage.registry import form_of

_REWRITE_ROUNDS = 3


def check(
    executor: Executor, trial: AnyTrial, *, rewrite: bool = False, attempts: int = 1
) -> Judged[AnyCase]:
    """Return the whole, a part or a variant that fails, or else the trial and what was decided."""
    if rewrite and not isinstance(trial.case, Case):
        raise UserError("--rewrite applies only to ONNX models")
    for _ in range(attempts):
        tried, verdict = form_of(trial.case).check(executor, trial)
        if verdict.kind.is_bug:
            return tried, verdict
    if rewrite and isinstance(trial.case, Case):
        return _worst_variant(executor, trial.on(trial.case), verdict) or (trial, verdict)
    return trial, verdict


def _worst_variant(executor: Executor, trial: Trial, original: Verdict) -> Judged[Case] | None:
    """Try variants until one is wrong. An error in one must not hide a wrong result in the next."""
    # Variants rest on the shapes that opaque nodes declare, which only a whole run bears out.
    if not original.elements and any(node.opaque for node in trial.case.graph.nodes):
        return None
    oracle, failing = GraphOracle(baseline=original.baseline), []
    for variant in _variants(trial):
        if (verdict := oracle.judge(executor, variant)).kind.is_bug:
            how = f"in a variant made by {', '.join(variant.case.rules) or 'another schedule'}"
            failing.append((variant, replace(verdict, detail=f"{how}: {verdict.detail}")))
        if verdict.kind is Kind.WRONG:
            break
    return min(failing, key=lambda found: found[1].kind.rank, default=None)


def _variants(trial: Trial) -> Iterator[Trial]:
    """Yield other schedules, if the compiler takes them, and then other graphs."""
    adapter, seen = adapter_for(trial.target.name), set()
    for seed in range(_REWRITE_ROUNDS * (adapter.schedules - 1)):
        yield trial.choosing(**adapter.choose(trial.case, trial.target, Random(seed)))
    rounds = (variants(trial.case, Random(seed)) for seed in range(_REWRITE_ROUNDS))
    for case in chain.from_iterable(rounds):
        if case.program_digest not in seen:
            seen.add(case.program_digest)
            yield trial.on(case)
