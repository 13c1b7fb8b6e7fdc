"""Check a model: whole by its bounds, piece by piece, whole by rounding, and at a second size."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.trial import Trial
from tensorhunt.graphs.case import Case
from tensorhunt.graphs.editing.context import DEEPEST
from tensorhunt.graphs.editing.pieces import is_sharp
from tensorhunt.graphs.editing.retyping import in_float64
from tensorhunt.graphs.errors import InvalidNode, MayTrap
from tensorhunt.graphs.onnx_io.feeds import user_case
from tensorhunt.graphs.onnx_io.resizing import at_second_size
from tensorhunt.graphs.onnx_io.unfolding import Unfolded, with_noise_as_inputs
from tensorhunt.graphs.running import output_bounds
from tensorhunt.graphs.tensors import HALVES
from tensorhunt.graphs.wording import counted
from tensorhunt.triage.graph.coverage import coverage_of, described
from tensorhunt.triage.graph.disputed import check_beside_disputes
from tensorhunt.triage.graph.divergence import first_divergence
from tensorhunt.triage.graph.oracle import judge_graph
from tensorhunt.triage.graph.outputs import (
    Ranges,
    above_decided_outputs,
    named,
    strict_hint,
    unseen_outputs,
    way_out,
)
from tensorhunt.triage.graph.pieces import judge_pieces
from tensorhunt.triage.graph.rounding import (
    BY_ROUNDING,
    is_judged_by_rounding,
    judge_by_rounding,
    unfolded,
)
from tensorhunt.triage.oracle.base import Judged
from tensorhunt.triage.oracle.contrast import Divergence
from tensorhunt.triage.oracle.verdicts import Kind, Verdict, same_complaint

steps = logging.getLogger("tensorhunt.steps")

_SUMS = ("CumSum", "GlobalAveragePool", "ReduceL1", "ReduceMean", "ReduceSum", "ReduceSumSquare")


def check_model(executor: Executor, trial: Trial) -> Judged[Case]:
    """Return the whole or the part that shows a bug, or else the trial and what was judged."""
    tried, verdict = check_beside_disputes(check_at_its_size, executor, trial)
    if verdict.kind is not Kind.OK or not (second := at_second_size(trial.case)):
        return tried, verdict
    sizes, case = second
    steps.info("%s: running the model again with %s", trial.target.name, sizes)
    shapes = {name: list(value.shape) for name, value in trial.case.inputs.items()}
    quickly, resized = (
        partial(check_at_its_size, quick=True),
        trial.on(case).choosing(first_call=shapes),
    )
    tried, other = check_beside_disputes(quickly, executor, resized)
    if other.kind.is_bug or other.undefined:
        return tried, replace(other, detail=f"with {sizes}: {other.detail}")
    note = f"also right with {sizes}" if other.decided else f"nothing decided with {sizes}"
    return trial, replace(verdict, detail=f"{verdict.detail}; {note}")


def check_at_its_size(executor: Executor, trial: Trial, *, quick: bool = False) -> Judged[Case]:
    """With `quick`, the pieces are left out, and so are the counts of what was judged."""
    steps.info(
        "%s: compiling the model of %s", trial.target.name, counted(trial.case.length, "node")
    )
    try:
        bounds = output_bounds(trial.case, strict=trial.strict)
    except MayTrap as trap:
        return trial, Verdict(Kind.UNDECIDED, f"not run: {trap}; give other inputs with --inputs")
    whole = judge_graph(executor, trial, bounds)
    graph = trial.case.graph
    is_sharp_whole = all(is_sharp(bounds[name]) for name in graph.outputs)
    # Beside wide bounds even a gross error is only imprecise, so the pieces have their say first.
    if whole.kind.is_bug and (whole.kind is not Kind.IMPRECISE or is_sharp_whole or quick):
        return trial, whole
    model = unfolded(executor, trial)
    is_one_piece = len(graph.nodes) <= DEEPEST and not graph.opaque_nodes
    if whole.results and is_one_piece and is_sharp_whole:
        return trial, whole if quick else _summed_up(
            trial, whole, model, set(graph.types), [bounds]
        )
    failing, judged = (None, set[str]()) if quick else judge_pieces(executor, trial, model)
    if failing or whole.kind.is_bug:
        return failing or (trial, whole)
    held = [bounds, whole.ranges]
    if whole.results and not is_judged_by_rounding(trial):
        steps.info("%s: judging the outputs of the whole model", trial.target.name)
        tried, verdict = _judge_whole(executor, trial, whole, model)
        if verdict.kind.is_bug:
            return _located(executor, tried, verdict, model, judged)
        held.append(verdict.ranges)
        if verdict.decided > whole.decided:
            whole = replace(verdict, results=whole.results)
    return trial, whole if quick else _summed_up(trial, whole, model, judged, held)


def _judge_whole(executor: Executor, trial: Trial, whole: Verdict, model: Unfolded) -> Judged[Case]:
    """Judge the outputs by rounding. Random numbers are fed in, so that all runs have the same."""
    trial = trial.choosing(oracle=BY_ROUNDING)
    if not (fed := model.noise and with_noise_as_inputs(trial.case, model.noise)):
        return trial, judge_by_rounding(executor, trial, whole.results, model)
    trial = trial.on(user_case(fed, {**trial.case.inputs, **model.noise}))
    outputs = executor.run(trial).outputs
    return trial, judge_by_rounding(executor, trial, outputs, model) if outputs else whole


def _located(
    executor: Executor, trial: Trial, verdict: Verdict, model: Unfolded, judged: set[str]
) -> Judged[Case]:
    """Turn to the unfolded graph if it fails too, and follow the difference to its first node."""
    steps.info("%s: an output is off; looking for the first node that is", trial.target.name)
    if trial.case.graph.opaque_nodes:
        plain = judge_graph(executor, trial.on(model.case))
        trial, verdict = (
            (trial.on(model.case), plain) if same_complaint(verdict, plain) else (trial, verdict)
        )
    first = first_divergence(executor, trial, verdict)
    if first and first.node not in judged and _adds_up_in_16_bits(executor, trial, first):
        cause = f"the {first.op} that makes {first.node!r} may add up its many terms in 16 bits"
        detail = f"{verdict.detail}; but {cause}, so compute it in float32"
        return trial, Verdict(Kind.UNDECIDED, detail)
    where = f"; the first value that is off is {first.node!r}, from a {first.op}" if first else ""
    return trial, replace(verdict, detail=f"in the whole model: {verdict.detail}{where}")


def _adds_up_in_16_bits(executor: Executor, trial: Trial, first: Divergence) -> bool:
    """Tell whether a sum, which its bounds cannot decide, is off for want of a wider accumulator.

    ONNX demands none. That is the cause if it is off unoptimized too, and right in float64.
    """
    if first.op not in _SUMS or trial.case.graph.types[first.node].dtype not in HALVES:
        return False
    if not judge_graph(executor, trial.choosing(optimize=False)).kind.is_mismatch:
        return False
    with suppress(InvalidNode):
        return judge_graph(executor, trial.on(in_float64(trial.case))).kind is Kind.OK
    return False


def _summed_up(
    trial: Trial, whole: Verdict, model: Unfolded, judged: set[str], held: Sequence[Ranges]
) -> Verdict:
    """A model is `ok` if it ran as a whole, and every output and most nodes have been judged.

    `held` has the bounds of the outputs, and then any ranges from rounding.
    """
    coverage = coverage_of(model, judged)
    if not whole.results:
        return replace(whole, detail=f"{whole.detail}; {described(coverage)}", coverage=coverage)
    unseen = unseen_outputs(trial.case.outputs, held, judged)
    with_opaque = 2 * coverage.judged < coverage.nodes
    above = (above_decided_outputs(model, ranges, with_opaque=with_opaque) for ranges in held)
    coverage = coverage_of(model, judged.union(*above))
    kind, parts = Kind.OK, [whole.detail, described(coverage)]
    if unseen or 2 * coverage.judged < coverage.nodes:
        if not unseen and whole.decided == whole.elements:
            parts[0] = "its outputs agree with the compiler's unoptimized run, which is no proof"
        parts[0] = (
            f"{named(unseen) if unseen else 'most of the model'} could not be judged: {parts[0]}"
        )
        kind, parts = Kind.UNDECIDED, [*parts, way_out(trial, model, unseen, held[0])]
    elif whole.decided < whole.elements and len(trial.case.graph.nodes) <= DEEPEST:
        parts.append(strict_hint(trial, held[0]))
    return replace(whole, kind=kind, detail="; ".join(filter(None, parts)), coverage=coverage)
