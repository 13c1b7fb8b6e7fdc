"""Tell a model's failure that ONNX leaves open from a bug beside it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.trial import Trial
from tensorhunt.graphs.case import Case
from tensorhunt.graphs.editing.cutting import Cutter
from tensorhunt.graphs.errors import InvalidNode, MayTrap
from tensorhunt.graphs.reference import evaluate
from tensorhunt.graphs.running import run
from tensorhunt.triage.graph.oracle import judge_graph
from tensorhunt.triage.graph.rounding import unfolded
from tensorhunt.triage.graph.trigger.disputes import Dispute, find_disputes
from tensorhunt.triage.oracle.base import Judged
from tensorhunt.triage.oracle.verdicts import Kind, Verdict

Check = Callable[[Executor, Trial], Judged[Case]]


def check_beside_disputes(check: Check, executor: Executor, trial: Trial) -> Judged[Case]:
    """Check a model. If it fails only in results that are open, it is undecided.

    The rest of the model is then checked without the disputed nodes, so that they hide no bug.
    """
    tried, verdict = check(executor, trial)
    if not (found := _explaining(executor, tried, verdict)):
        return tried, verdict
    first, rest = found[0].node, _without_disputes(executor, trial, found)
    if rest:
        tried_rest, other = check_beside_disputes(check, executor, trial.on(rest))
        if other.kind.is_bug:
            detail = f"without the {first.op} {first.id!r}, whose result is open: {other.detail}"
            return tried_rest, replace(other, detail=detail)
    if verdict.kind.is_mismatch and (other := _judge_defined(executor, tried, found)).kind.is_bug:
        return tried, other
    if not tried.case.graph.below({d.node.id for d in found}).issuperset(verdict.mismatched):
        return tried, verdict
    detail = (
        f"the result of the {first.op} {first.id!r} is open, since {found[0].reason}: "
        f"{verdict.detail}; no other fault was found, and --strict counts this as a bug"
    )
    return trial, Verdict(Kind.UNDECIDED, detail, undefined=(found[0].reason,))


def _explaining(executor: Executor, trial: Trial, verdict: Verdict) -> list[Dispute]:
    """Return the disputes that may account for a failure. None does for a crash, or for a shape.

    A compiler that is handed PyTorch or JAX code has to follow that language, and not ONNX.
    """
    if trial.strict or not adapter_for(trial.target.name).reads_onnx:
        return []
    if verdict.kind is Kind.ERROR:
        found = [dispute for dispute in find_disputes(trial.case) if dispute.may_be_refused]
        return found if found and executor.run(trial.choosing(optimize=False)).failure else []
    if not verdict.kind.is_mismatch or verdict.aspect != "value":
        return []
    graph, found = trial.case.graph, find_disputes(trial.case)
    return [d for d in found if not graph.below({d.node.id}).isdisjoint(verdict.mismatched)]


def _without_disputes(executor: Executor, trial: Trial, found: Sequence[Dispute]) -> Case | None:
    """Cut the disputed nodes out of the whole model, and feed in their reference values."""
    model = unfolded(executor, trial)
    case, graph = model.case, model.case.graph
    every = (dispute.node.id for dispute in (*found, *find_disputes(case)))
    if not (ids := dict.fromkeys(name for name in every if name in graph.producers)):
        return None
    values, made = {}, [name for id_ in ids for name in graph.producers[id_].outputs]
    with suppress(InvalidNode, MayTrap):
        values = run(case.edited(outputs=made), model.opaque)
    return (Cutter(case, values) if len(values) == len(made) else Cutter())(case, ids)


def _judge_defined(executor: Executor, trial: Trial, found: Sequence[Dispute]) -> Verdict:
    """Judge only the elements that depend on no open one."""
    freed = {dispute.node.id: dispute.elements for dispute in found}
    with suppress(MayTrap):
        bounds = evaluate(trial.case, outputs_only=True, freed=freed)
        return judge_graph(executor, trial.choosing(oracle={}), bounds)
    return Verdict(Kind.UNDECIDED)
