"""Judge a variant by its original where the bounds decide nothing: the two must agree.

That is only safe for variants whose rules move and select values without rounding them. Even so a
compiler may round the two otherwise, so only outputs that withstand a nudge of the inputs count.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.trial import Trial
from tensorhunt.graphs.bounds import Bounds
from tensorhunt.graphs.case import Case
from tensorhunt.graphs.editing.pieces import pieces
from tensorhunt.graphs.reference import evaluate
from tensorhunt.graphs.tensors import FLOATS, Array, dtype_of
from tensorhunt.triage.graph.tolerance import around, stable_outputs, tolerance
from tensorhunt.triage.oracle.comparison import outside

_NUDGE = 0.1  # inputs are nudged by this share of the tolerance


def agreed_bounds(executor: Executor, trial: Trial) -> dict[str, Bounds]:
    """Make loose bounds around the compiled results that the reference cannot decide."""
    case, graph = trial.case, trial.case.graph
    bounds = evaluate(case, strict=trial.strict, outputs_only=True)
    names = [name for name in stable_outputs(graph) if not _is_decided(bounds[name])]
    if not names or _has_undefined_values(case):
        return {}
    loose = around(graph, executor.run(trial).outputs, names)
    for sign in (1, -1):
        outputs = executor.run(trial.on(_nudged(case, sign * _NUDGE * tolerance(graph)))).outputs
        loose = {n: b for n, b in loose.items() if _fits(outputs, graph.outputs.index(n), b)}
    return loose


def _is_decided(bounds: Bounds) -> bool:
    return bool(bounds.decided.size and bounds.decided.all())


def _has_undefined_values(case: Case) -> bool:
    """Whether a node may return anything for some element, even if its operands are exact."""
    return any(bounds.undefined.any() for piece in pieces(case) for bounds in piece.bounds.values())


def _nudged(case: Case, share: float) -> Case:
    rng = np.random.default_rng(0)

    def nudged(x: Array) -> Array:
        factors = 1 + share * rng.uniform(-1, 1, x.shape)
        return np.asarray(x * factors, x.dtype) if dtype_of(x) in FLOATS else x

    return replace(case, inputs={name: nudged(x) for name, x in case.inputs.items()})


def _fits(outputs: Sequence[Array | None], position: int, bounds: Bounds) -> bool:
    value = outputs[position] if outputs else None
    if value is None or value.shape != bounds.shape:
        return False
    return not outside(value, bounds.lo, bounds.hi, bounds.free).any()
