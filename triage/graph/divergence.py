"""Find the node at which a compiler first goes wrong."""

from bisect import bisect_left
from functools import cache

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.trial import Trial
from tensorhunt.graphs.case import Case
from tensorhunt.graphs.editing.cutting import Cutter
from tensorhunt.graphs.graph import Graph
from tensorhunt.graphs.node import Node
from tensorhunt.triage.graph.oracle import judge_graph
from tensorhunt.triage.graph.rounding import is_judged_by_rounding
from tensorhunt.triage.oracle.base import Judged
from tensorhunt.triage.oracle.contrast import Divergence
from tensorhunt.triage.oracle.verdicts import Verdict, same_complaint

_MOST_UPSTREAM_NODES = 8  # each costs a run


def first_divergence(executor: Executor, trial: Trial, verdict: Verdict) -> Divergence | None:
    """Find the first node whose result is wrong.

    One run with every value as an output shows it. If that undoes a fusion, and so cures the
    failure, the search walks back from the wrong output, one value at a time.
    """
    case, graph, name = trial.case, trial.case.graph, verdict.mismatched[0]
    if name not in graph.producers:
        return None
    if len(graph.nodes) == 1:
        return _at(graph.producers[name], verdict.details[0], fused=False)
    needed, detail = case.edited(outputs=[name]), verdict.details[0]

    @cache
    def alone(value: str) -> Verdict:
        return judge_graph(executor, trial.on(case.edited(outputs=[value])))

    by_rounding = bool(verdict.ranges) and is_judged_by_rounding(trial)
    if by_rounding:  # the model may be too large to return all its values
        chain = _longest_chain(needed.graph, name)
        first = bisect_left(chain, True, hi=len(chain) - 1, key=lambda v: alone(v).kind.is_mismatch)
        name, detail = chain[first], detail if chain[first] == name else alone(chain[first]).detail
    else:
        exposed = judge_graph(executor, trial.on(needed.edited(outputs=needed.graph.producers)))
        if exposed.kind.is_mismatch:
            return _at(graph.producers[exposed.mismatched[0]], exposed.details[0], fused=False)
    pending = list(graph.producers[name].operands)
    while pending:
        if (operand := pending.pop()) in graph.producers and alone(operand).kind.is_mismatch:
            name, detail = operand, alone(operand).detail
            pending = list(graph.producers[operand].operands)
    return _at(graph.producers[name], detail, fused=not by_rounding)


def _longest_chain(graph: Graph, last: str) -> list[str]:
    """List the computed values on the longest path that ends in `last`."""
    depths, chain = graph.depths, [last]
    while operands := [name for name in graph.producers[chain[-1]].operands if name in depths]:
        chain.append(max(operands, key=depths.__getitem__))
    return chain[::-1]


def _at(node: Node, detail: str, *, fused: bool) -> Divergence:
    return Divergence(node.id, node.op, detail.removeprefix("output "), fused)


def upstream_failure(executor: Executor, trial: Trial, verdict: Verdict) -> Judged[Case] | None:
    """Find first nodes of a reduced case that fail in another way, and without which it passes.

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
