"""Judge the outputs of a whole model, for which bounds are too wide, by how rounding moves them.

A witness runs the unfolded model unoptimized: once as it is, and a few times with every rounded
result nudged. A result that is far outside the spread of those runs is held against a float64 run
too, and is only wrong if it is as far from that.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from tensorhunt.compilers.adapter import Unsupported
from tensorhunt.compilers.choices import Choices
from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.sandbox import BrokenTarget
from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.graphs.bounds import Bounds
from tensorhunt.graphs.bounds.floats import composite_error
from tensorhunt.graphs.bounds.ranges import hull
from tensorhunt.graphs.case import Case
from tensorhunt.graphs.editing.nudging import nudgeable
from tensorhunt.graphs.editing.pieces import pieces
from tensorhunt.graphs.errors import InvalidNode, MayTrap
from tensorhunt.graphs.onnx_io.opaque import below_random_nodes
from tensorhunt.graphs.onnx_io.unfolding import Unfolded, unfold
from tensorhunt.graphs.reference import evaluate
from tensorhunt.graphs.running import run
from tensorhunt.graphs.tensors import HALVES, UNKNOWN, Array, TensorType
from tensorhunt.triage.oracle.base import BoundsByName
from tensorhunt.triage.oracle.comparison import outside
from tensorhunt.triage.oracle.verdicts import Verdict, judge_outputs

Results = Mapping[str, Array | None]

# A trial with this oracle is judged here. Reduction drops it once the bounds show the failure.
BY_ROUNDING = {"ranges": "rounding"}

_NUDGES = ((1, 1), (1, -1), (2, 1), (2, -1))  # each a seed and a sign
_MARGIN, _MARGIN_OF_HALVES = 32, 8  # the half-width of a range, in units of the spread


def is_judged_by_rounding(trial: Trial) -> bool:
    return bool(trial.choices.oracle)


def unfolded(executor: Executor, trial: Trial) -> Unfolded:
    return unfold(trial.case, partial(_run_part, executor, trial.target))


def judge_by_rounding(
    executor: Executor, trial: Trial, outputs: Sequence[Array | None], model: Unfolded
) -> Verdict:
    """Hold the outputs that a trial has given against ranges, which the verdict keeps."""
    names, nothing = trial.case.outputs, Bounds.unknown(UNKNOWN)
    runs = _witnessed(executor, trial.target, model)
    if any(_changes_between(runs, name) for name in model.decisions):
        runs = []  # rounding may change a size or a branch, and so the whole result
    types, random = model.case.graph.types, below_random_nodes(trial.case.graph)
    ranges = dict.fromkeys(names, nothing)
    for name in (name for name in names if runs and name not in random):
        if (first := runs[0].get(name)) is not None and types[name] != UNKNOWN:
            ranges[name] = _around(first, [results[name] for results in runs], types[name])
    if (verdict := judge_outputs(outputs, ranges)).kind.is_bug:
        precise = {}
        with suppress(MayTrap):
            precise = run(model.case, model.opaque)
        given = dict(zip(names, outputs, strict=False))
        for name in verdict.mismatched:
            if name in precise and ranges[name].shape == precise[name].shape:
                other = _around(precise[name], [results[name] for results in runs], types[name])
                ranges[name] = _sparing_overflow(hull(ranges[name], other), given.get(name), model)
            else:
                ranges[name] = nothing
        verdict = judge_outputs(outputs, ranges)
    return replace(verdict, ranges=ranges)


def narrowed(trial: Trial, outputs: Sequence[Array | None], bounds: BoundsByName) -> Verdict:
    """Judge the elements that are outside their bounds again, by how far rounding moves them.

    Bounds widen with every node, so a gross error deep in a graph may be only just outside them.
    The nudged runs are the reference's own, since the compiler's may have the fault too.
    """
    ranges = {name: bounds[name] for name in trial.case.outputs}
    with suppress(InvalidNode, MayTrap):
        nudged = nudgeable(trial.case)
        cases = (replace(nudged.case, inputs=nudged.inputs(*nudge)) for nudge in _NUDGES)
        runs = [run(case, {}) for case in (nudged.case, *cases)]
        for (name, wide), actual in zip(list(ranges.items()), outputs, strict=True):
            if wide.is_float and all(name in results for results in runs):
                close = _around(runs[0][name], [results[name] for results in runs], wide.type)
                is_off = outside(actual, wide.lo, wide.hi, wide.free)
                lo, hi = np.maximum(close.lo, wide.lo), np.minimum(close.hi, wide.hi)
                taken = is_off & ~close.free & (lo <= hi)
                lo, hi = np.where(taken, lo, wide.lo), np.where(taken, hi, wide.hi)
                ranges[name] = Bounds(wide.dtype, lo, hi, wide.free)
    return replace(judge_outputs(outputs, ranges), ranges=ranges)


def _sparing_overflow(ranges: Bounds, actual: Array | None, model: Unfolded) -> Bounds:
    """Free the infinities and NaNs in a result, if the model may overflow in some other order.

    Nudged runs keep the order of a product's factors, and a compiler need not.
    """
    if actual is None or actual.shape != ranges.shape or np.isfinite(actual).all():
        return ranges
    with suppress(InvalidNode, MayTrap):
        for piece in pieces(model.case, model.opaque):
            results = evaluate(piece.case(depth=1), outputs_only=True).values()
            if any(x.is_float and x.undefined.any() for x in results):
                return ranges.freed(~np.isfinite(actual))
    return ranges


def _witnesses(target: Target, *, own_first: bool) -> list[Target]:
    """List the compiler itself and ONNX Runtime, which starts quickly and knows most operators."""
    if target.name == "onnxruntime":
        return [target]
    limits = {"timeout": target.timeout, "memory": target.memory}
    other = replace(Target.named("onnxruntime", **limits), label="onnxruntime as the reference")
    return [target, other] if own_first else [other, target]


def _unoptimized(
    executor: Executor, targets: Sequence[Target], case: Case
) -> Iterator[tuple[Target, Sequence[Array | None]]]:
    for target in targets:
        with suppress(Unsupported, BrokenTarget):
            if outputs := executor.run(Trial(case, target, Choices(optimize=False))).outputs:
                yield target, outputs


def _run_part(executor: Executor, target: Target, part: Case) -> Sequence[Array | None]:
    runs = _unoptimized(executor, _witnesses(target, own_first=False), part)
    return next((outputs for _, outputs in runs), ())


def _witnessed(executor: Executor, target: Target, model: Unfolded) -> list[Results]:
    """Return a witness's plain run and its nudged ones, or nothing if no compiler can run them.

    What an operator without a rule should give, only the compiler itself can say.
    """
    try:
        nudged = nudgeable(model.case)
    except InvalidNode:
        return []
    has_opaque = bool(model.case.graph.opaque_nodes)
    for witness, first in _unoptimized(
        executor, _witnesses(target, own_first=has_opaque), nudged.case
    ):
        runs = [first]
        for seed, sign in _NUDGES:
            runs.append(executor.sandbox(witness).rerun(nudged.inputs(seed, sign)).outputs)
            if not runs[-1]:
                return []
        return [dict(zip(nudged.case.outputs, outputs, strict=False)) for outputs in runs]
    return []


def _changes_between(runs: Sequence[Results], name: str) -> bool:
    return any(not np.array_equal(np.asarray(runs[0][name]), np.asarray(r[name])) for r in runs)


def _around(centre: Array, runs: Sequence[Array | None], type_: TensorType) -> Bounds:
    """Make a range that is wider than the runs' spread, in each element and on the average."""
    found = [x for x in runs if x is not None and x.shape == type_.shape]
    if len(found) < len(runs):
        return Bounds.unknown(UNKNOWN)
    if not type_.is_float:
        moved = np.any([x != found[0] for x in found], 0)
        # Where many elements flip, another run flips others.
        free = moved | (np.mean(moved) > 1e-3 if moved.size else False)
        return Bounds.of(centre.astype(type_.dtype)).freed(free)
    with np.errstate(all="ignore"):
        middle, first = centre.astype(np.float64), found[0].astype(np.float64)
        spread = np.max([np.abs(x - first) for x in found[1:]], 0)
        free = ~np.isfinite(spread + middle)
        spread = np.where(
            free, 0, np.maximum(spread, composite_error(type_.dtype) / 4 * abs(middle))
        )
        spread = np.maximum(spread, np.sqrt(np.sum(spread**2) / max(spread.size, 1)))
        allowed = spread * (_MARGIN_OF_HALVES if type_.dtype in HALVES else _MARGIN)
        return Bounds.between(type_.dtype, middle - allowed, middle + allowed, free)
