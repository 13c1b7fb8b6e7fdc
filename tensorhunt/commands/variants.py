"""Look for a failure in the equivalent variants of a user's case, for `--rewrite`."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from random import Random

from tensorhunt.campaign.logs import log
from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.function.compiler import FunctionTrial
from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.trial import AnyTrial, Trial
from tensorhunt.functions.case import FunctionCase
from tensorhunt.graphs.case import Case
from tensorhunt.graphs.errors import MayTrap, UserError
from tensorhunt.graphs.forms import AnyCase
from tensorhunt.graphs.reference import evaluate
from tensorhunt.rewriters import variants
from tensorhunt.rewriters.function.variants import function_variants
from tensorhunt.rewriters.rules import exact_rules
from tensorhunt.rewriters.soundness import may_agree, unsound_rule_warning
from tensorhunt.triage.function.equivalence import difference
from tensorhunt.triage.function.facts import find_facts
from tensorhunt.triage.function.reference import InvalidFunction
from tensorhunt.triage.graph.agreement import agreed_bounds
from tensorhunt.triage.graph.disputed import check_beside_disputes
from tensorhunt.triage.graph.rounding import BY_ROUNDING
from tensorhunt.triage.oracle.base import Judged
from tensorhunt.triage.oracle.verdicts import Kind, Verdict, judge_outputs
from tensorhunt.triage.registry import judge

_ROUNDS = 3  # of saturating a graph
_FUNCTION_VARIANTS = 6


def require_rewritable(case: AnyCase) -> None:
    if not (isinstance(case, Case) or (isinstance(case, FunctionCase) and not case.is_wrapper)):
        raise UserError("--rewrite needs an ONNX model or the Python source of a function")


def check_variants(executor: Executor, trial: AnyTrial, original: Verdict) -> Judged[AnyCase]:
    """Try variants until one is wrong. An error in one must not hide a wrong result in the next."""
    judged: Iterator[Judged[AnyCase]]
    if isinstance(trial.case, FunctionCase):
        judged = _function_variants(executor, trial.on(trial.case))
    else:
        assert isinstance(trial.case, Case)
        judged = _graph_variants(executor, trial.on(trial.case), original)
    failing, passed = [], 0
    for variant, verdict in judged:
        passed += verdict.kind is Kind.OK
        if verdict.kind.is_bug:
            how = f"in a variant made by {', '.join(variant.case.rules) or 'another schedule'}"
            failing.append((variant, replace(verdict, detail=f"{how}: {verdict.detail}")))
        if verdict.kind is Kind.WRONG:
            break
    unharmed = trial, replace(original, detail=f"{original.detail}; variants that passed: {passed}")
    return min(failing, key=lambda found: found[1].kind.rank, default=unharmed)


def _function_variants(executor: Executor, trial: FunctionTrial) -> Iterator[Judged[AnyCase]]:
    facts = find_facts(executor, trial)
    for case in function_variants(trial.case, facts, Random(0), _FUNCTION_VARIANTS):
        try:
            if difference(executor, trial, case):
                continue
        except InvalidFunction:
            continue
        yield trial.on(case), judge(executor, trial.on(case))


def _graph_variants(
    executor: Executor, trial: Trial, original: Verdict
) -> Iterator[Judged[AnyCase]]:
    # Variants rest on the shapes that opaque nodes declare, which only a whole run bears out.
    has_opaque = bool(trial.case.graph.opaque_nodes)
    if has_opaque and not judge(executor, trial).elements:
        return
    adapter = adapter_for(trial.target.name)
    closely = trial.choosing(oracle=BY_ROUNDING) if has_opaque else trial
    for seed in range(_ROUNDS * (adapter.schedules - 1)):
        drawn = adapter.choose(trial.case, trial.target, Random(seed))
        scheduled = trial.choosing(**drawn.changed())
        yield scheduled, judge(executor, scheduled)
    with suppress(MayTrap):
        for case in _sound_variants(trial.case):
            yield check_beside_disputes(_judged, executor, closely.on(case))
    if original.elements and (agreed := agreed_bounds(executor, trial)):
        for case in variants(trial.case, Random(0), rules=exact_rules(), random=_ROUNDS):
            if outputs := executor.run(trial.on(case)).outputs:
                results = dict(zip(case.outputs, outputs, strict=False))
                verdict = judge_outputs([results.get(name) for name in agreed], agreed)
                note = "no bounds decide this, so the original's result stands in for them"
                yield trial.on(case), replace(verdict, detail=f"{verdict.detail}; {note}")


def _judged(executor: Executor, trial: Trial) -> Judged[Case]:
    return trial, judge(executor, trial)


def _sound_variants(case: Case) -> Iterator[Case]:
    rounds = (variants(case, Random(seed)) for seed in range(_ROUNDS))
    distinct = {variant.program_digest: variant for variant in chain.from_iterable(rounds)}
    bounds = evaluate(case, outputs_only=True)
    for variant in distinct.values():
        with suppress(MayTrap):
            if may_agree(case, bounds, evaluate(variant, outputs_only=True)):
                yield variant
            else:
                log.warning(unsound_rule_warning(case, variant))
