"""Find the earliest value that a compiler gets wrong."""

from collections.abc import Mapping
from dataclasses import dataclass

from compilers.trial import Trial
from graphs.bounds import Bounds
from graphs.graph import Node
from triage.bench import Bench
from triage.verdicts import Verdict


@dataclass(frozen=True)
class Divergence:
    node: str  # the name of its first result
    op: str
    detail: str
    fused: bool  # making the values before it outputs cures it, so it takes several nodes


def first_divergence(
    bench: Bench, trial: Trial, verdict: Verdict, bounds: Mapping[str, Bounds]
) -> Divergence | None:
    """For a mismatch. Exposing every value finds it in one run, unless that undoes a fusion."""
    case, graph = trial.case, trial.case.graph
    name = verdict.mismatched[0]
    if name not in graph.producers:
        return None
    if len(graph.nodes) == 1 or verdict.baseline:  # below an opaque node, no value has bounds
        return _at(graph.producers[name], verdict.details[0], fused=False)
    needed = case.edited(outputs=[name])
    exposed = bench.judge(trial.on(needed.edited(outputs=needed.graph.producers)), bounds)
    if exposed.kind.is_mismatch:
        return _at(graph.producers[exposed.mismatched[0]], exposed.details[0], fused=False)
    detail, suspects = verdict.details[0], list(graph.producers[name].operands)
    while suspects:
        operand = suspects.pop()
        if operand in graph.producers:
            alone = bench.judge(trial.on(case.edited(outputs=[operand])), bounds)
            if alone.kind.is_mismatch:
                name, detail, suspects = (
                    operand,
                    alone.detail,
                    list(graph.producers[operand].operands),
                )
    return _at(graph.producers[name], detail, fused=True)


def _at(node: Node, detail: str, *, fused: bool) -> Divergence:
    return Divergence(node.id, node.op, detail.removeprefix("output "), fused)
