"""Judge a deep model piece by piece, since the bounds of the whole grow too wide to decide."""

from dataclasses import replace

from compilers.executor import Executor
from compilers.trial import Trial
from graphs.case import Case
from graphs.editing.pieces import partition, pieces
from triage.graph.oracle import judge_graph
from triage.oracle.base import Judged
from triage.oracle.verdicts import Kind, Verdict


def check_in_pieces(executor: Executor, trial: Trial) -> Judged[Case]:
    """Return the whole or the first piece that shows a bug, or else all that was decided."""
    whole, graph = judge_graph(executor, trial), trial.case.graph
    if whole.kind.is_bug or all(len(piece) == len(graph.nodes) for piece in partition(graph)):
        return trial, whole
    parts = []
    for piece, bounds in pieces(trial.case, strict=trial.strict):
        verdict = judge_graph(executor, trial.on(piece), bounds)
        if verdict.kind.is_bug:
            where = f"in the piece from {piece.graph.nodes[0].id!r} to {piece.graph.nodes[-1].id!r}"
            return trial.on(piece), replace(verdict, detail=f"{where}: {verdict.detail}")
        parts.append(verdict)
    return trial, _summed_up(trial, whole, parts) if parts else whole


def _summed_up(trial: Trial, whole: Verdict, parts: list[Verdict]) -> Verdict:
    """Combine the verdicts. Pieces cannot make a model `ok` that did not run as a whole."""
    decided, elements = sum(v.decided for v in parts), sum(v.elements for v in parts)
    judged = sum(verdict.kind is Kind.OK for verdict in parts)
    share = decided * 1000 // max(elements, 1) / 10
    detail = f"{whole.detail}; in pieces: {judged} of {len(parts)} judged"
    detail += f", {share}% of their elements decided"
    opaque = dict.fromkeys(node.op for node in trial.case.graph.nodes if node.opaque)
    detail += f"; not judged: {', '.join(opaque)}" if opaque and not whole.decided else ""
    ran = whole.kind is Kind.UNDECIDED and whole.elements > 0
    return replace(whole, kind=Kind.OK if ran and decided else whole.kind, detail=detail)
