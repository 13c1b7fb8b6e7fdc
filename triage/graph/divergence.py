"""Find the node at which a compiler first goes wrong."""

from compilers.executor import Executor
from compilers.trial import Trial
from graphs.case import Case
from graphs.editing.cutting import Cutter
from graphs.node import Node
from graphs.reference import evaluate
from triage.graph.oracle import judge_graph
from triage.oracle.base import Judged
from triage.oracle.contrast import Divergence
from triage.oracle.verdicts import Verdict, same_complaint

_MOST_UPSTREAM_NODES = 8  # each costs a run


def first_divergence(executor: Executor, trial: Trial, verdict: Verdict) -> Divergence | None:
    """Make every value an output to find it in one run, or walk back if that undoes a fusion."""
    case, graph, name = trial.case, trial.case.graph, verdict.mismatched[0]
    if name not in graph.producers:
        return None
    if len(graph.nodes) == 1 or verdict.baseline:  # below an opaque node, no value has bounds
        return _at(graph.producers[name], verdict.details[0], fused=False)
    needed, bounds = case.edited(outputs=[name]), evaluate(case, strict=trial.strict)
    exposed = judge_graph(executor, trial.on(needed.edited(outputs=needed.graph.producers)), bounds)
    if exposed.kind.is_mismatch:
        return _at(graph.producers[exposed.mismatched[0]], exposed.details[0], fused=False)
    detail, suspects = verdict.details[0], list(graph.producers[name].operands)
    while suspects:
        if (operand := suspects.pop()) in graph.producers:
            alone = judge_graph(executor, trial.on(case.edited(outputs=[operand])), bounds)
            if alone.kind.is_mismatch:
                name, detail = operand, alone.detail
                suspects = list(graph.producers[operand].operands)
    return _at(graph.producers[name], detail, fused=True)


def _at(node: Node, detail: str, *, fused: bool) -> Divergence:
    return Divergence(node.id, node.op, detail.removeprefix("output "), fused)


def upstream_failure(executor: Executor, trial: Trial, verdict: Verdict) -> Judged[Case] | None:
    """Find a start of a reduced case that fails in another way, and without which the rest passes.

    A node that returns the wrong dtype or shape makes its readers fail, each in its own way.
    """
    case = trial.case
    for node in case.graph.nodes[:-1] if len(case.graph.nodes) <= _MOST_UPSTREAM_NODES else ():
        start = trial.on(case.edited(outputs=node.outputs))
        other = judge_graph(executor, start)
        if other.kind.is_bug and not same_complaint(verdict, other):
            rest = Cutter()(case, {cut.id for cut in start.case.graph.nodes})
            if rest and not judge_graph(executor, trial.on(rest)).kind.is_bug:
                return start, other
    return None
