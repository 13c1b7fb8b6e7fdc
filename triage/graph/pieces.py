"""Judge a deep model piece by piece, since the bounds of the whole grow too wide to decide.

Each piece is compiled together with the nodes above it, so that the pieces overlap and no fusion is
split in all of them. Where that leaves its bounds too wide, it is judged with fewer of those nodes.
"""

import logging
from contextlib import suppress
from dataclasses import replace

import numpy as np

from tensorhunt.compilers.adapter import Unsupported
from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.trial import Trial
from tensorhunt.graphs.bounds import Bounds
from tensorhunt.graphs.case import Case
from tensorhunt.graphs.editing.context import DEEPEST
from tensorhunt.graphs.editing.pieces import Piece, is_sharp, pieces
from tensorhunt.graphs.errors import InvalidNode, MayTrap
from tensorhunt.graphs.onnx_io.unfolding import Unfolded
from tensorhunt.graphs.reference import evaluate
from tensorhunt.graphs.tensors import Array, TensorType, portable
from tensorhunt.triage.graph.oracle import judge_graph
from tensorhunt.triage.oracle.base import Judged
from tensorhunt.triage.oracle.comparison import outside
from tensorhunt.triage.oracle.verdicts import Kind, Verdict

steps = logging.getLogger("tensorhunt.steps")

_DEPTHS = (DEEPEST, 5, 2, 1, 0)
_LARGE = 2**15  # with this many elements in a piece's results, bounding its context is costly
_DRIFT = 2**-12  # the relative error that such results may gain from the compiled context


def judge_pieces(
    executor: Executor, trial: Trial, model: Unfolded
) -> tuple[Judged[Case] | None, set[str]]:
    """Return the first piece that shows a bug, and the values that were found to be right."""
    judged: set[str] = set()
    done, total = 0, len(model.case.graph.nodes)
    for piece in pieces(model.case, model.opaque, strict=trial.strict):
        steps.info("%s: judging piece by piece, at node %d of %d", trial.target.name, done, total)
        done += len(piece.nodes)
        tried, verdict = judge_piece(executor, trial, piece)
        if verdict.kind.is_bug:
            nodes = tried.case.graph.nodes
            where = f"in the piece from {nodes[0].id!r} to {nodes[-1].id!r}"
            return (tried, replace(verdict, detail=f"{where}: {verdict.detail}")), judged
        if verdict.kind is Kind.OK or verdict.results:
            judged |= piece.decided
    return None, judged


def judge_piece(executor: Executor, trial: Trial, piece: Piece) -> Judged[Case]:
    """Judge a piece with ever less context, until it fails or its bounds are as sharp as can be."""
    is_large = sum(bounds.type.size for bounds in piece.bounds.values()) >= _LARGE
    if is_large and _passes_quickly(executor, trial, piece):
        return trial, Verdict(Kind.OK)
    sharp = [name for name, bounds in piece.bounds.items() if is_sharp(bounds)]
    tried, verdict, sizes = trial, Verdict(Kind.UNDECIDED), set()
    for depth in _DEPTHS:
        with suppress(InvalidNode, MayTrap):
            if (case := piece.case(depth)).length in sizes:
                continue
            sizes.add(case.length)
            is_bare = case.length == len(piece.nodes) and len(case.outputs) == len(piece.bounds)
            bounds = piece.bounds
            if not (is_large and is_bare):
                bounds = evaluate(case, strict=trial.strict, outputs_only=is_large)
            for more in [list[str](), *(() if is_large else piece.exposures())]:
                tried = trial.on(case.edited(outputs=dict.fromkeys([*case.outputs, *more])))
                if (verdict := judge_graph(executor, tried, bounds)).kind.is_bug:
                    return tried, verdict
            if verdict.results and all(is_sharp(bounds[name]) for name in sharp):
                break
    return tried, verdict


def _passes_quickly(executor: Executor, trial: Trial, piece: Piece) -> bool:
    """Run a large piece with all its context, and hold it against its bounds without any."""
    with suppress(InvalidNode, Unsupported):
        outputs = executor.run(trial.on(piece.case(DEEPEST))).outputs
        return bool(outputs) and all(map(_is_near, outputs, piece.bounds.values()))
    return False


def _is_near(actual: Array | None, bounds: Bounds) -> bool:
    carrier = TensorType.of(portable(np.zeros((), bounds.dtype))).with_shape(bounds.shape)
    if actual is None or TensorType.of(actual) != carrier:
        return False
    off = outside(actual, bounds.lo, bounds.hi, bounds.free)
    if not (bounds.is_float and off.any()):
        return not off.any()
    drift = _DRIFT * np.maximum(bounds.magnitude[off], np.mean(bounds.magnitude) / 4)
    return not outside(actual[off], bounds.lo[off] - drift, bounds.hi[off] + drift, False).any()
