"""Check one case on one compiler: whole, then in pieces, then in variants."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from random import Random

from compilers.registry import adapter_for
from compilers.trial import Trial
from graphs.pieces import partition, pieces
from rewriters import variants
from triage.bench import Bench
from triage.verdicts import Kind, Verdict

_REWRITE_ROUNDS = 3


def check(bench: Bench, trial: Trial, *, rewrite: bool) -> tuple[Trial, Verdict]:
    """The first trial that shows a bug, or else the one given and all that was decided of it."""
    whole = bench.judge(trial)
    if whole.kind.is_bug:
        return trial, whole
    parts = []
    for part, verdict in _in_pieces(bench, trial):
        if verdict.kind.is_bug:
            nodes = part.case.graph.nodes
            where = f"in the piece from {nodes[0].id!r} to {nodes[-1].id!r}"
            return part, replace(verdict, detail=f"{where}: {verdict.detail}")
        parts.append(verdict)
    # Variants rest on the shapes that opaque nodes declare, which only a whole run bears out.
    is_sound = whole.elements or not any(node.opaque for node in trial.case.graph.nodes)
    if rewrite and is_sound and (found := _worst_variant(bench, trial, whole)):
        variant, verdict = found
        how = f"in a variant made by {', '.join(variant.case.rules) or 'another schedule'}"
        return variant, replace(verdict, detail=f"{how}: {verdict.detail}")
    return trial, _summed_up(trial, whole, parts)


def _in_pieces(bench: Bench, trial: Trial) -> Iterator[tuple[Trial, Verdict]]:
    graph = trial.case.graph
    if any(len(piece) < len(graph.nodes) for piece in partition(graph)):
        for piece, bounds in pieces(trial.case, strict=bench.strict):
            yield trial.on(piece), bench.judge(trial.on(piece), bounds)


def _worst_variant(bench: Bench, trial: Trial, whole: Verdict) -> tuple[Trial, Verdict] | None:
    """Only a wrong result ends the search: an error in one variant must not hide it in the next.

    Where there are no bounds, a variant is held against the original's unoptimized run.
    """
    failing = []
    for variant in _variants(trial):
        verdict = bench.judge(variant, baseline=whole.baseline)
        failing += [(variant, verdict)] * verdict.kind.is_bug
        if verdict.kind is Kind.WRONG:
            break
    return min(failing, key=lambda found: found[1].kind.rank, default=None)


def _variants(trial: Trial) -> Iterator[Trial]:
    """Other schedules, where the compiler takes them; then other graphs."""
    adapter, seen = adapter_for(trial.target.name), set()
    for seed in range(_REWRITE_ROUNDS * (adapter.schedules - 1)):
        yield trial.choosing(**adapter.choose(trial.case, trial.target, Random(seed)))
    rounds = (variants(trial.case, Random(seed)) for seed in range(_REWRITE_ROUNDS))
    for case in chain.from_iterable(rounds):
        if case.graph_digest not in seen:
            seen.add(case.graph_digest)
            yield trial.on(case)


def _summed_up(trial: Trial, whole: Verdict, parts: list[Verdict]) -> Verdict:
    """Pieces cannot make a model `ok` that the compiler did not run as a whole."""
    if not parts:
        return whole
    decided, elements = sum(v.decided for v in parts), sum(v.elements for v in parts)
    judged = sum(verdict.kind is Kind.OK for verdict in parts)
    share = decided * 1000 // max(elements, 1) / 10
    detail = f"{whole.detail}; in pieces: {judged} of {len(parts)} judged"
    detail += f", {share}% of their elements decided"
    opaque = dict.fromkeys(node.op for node in trial.case.graph.nodes if node.opaque)
    detail += f"; not judged: {', '.join(opaque)}" if opaque and not whole.decided else ""
    ran = whole.kind is Kind.UNDECIDED and whole.elements > 0
    return replace(whole, kind=Kind.OK if ran and decided else whole.kind, detail=detail)
