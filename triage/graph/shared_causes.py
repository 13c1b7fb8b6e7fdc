"""Tell by experiment whether a failure has a cause that lies outside its own operators."""

from contextlib import suppress
from functools import partial

import numpy as np

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.trial import Trial
from tensorhunt.graphs.case import Case
from tensorhunt.graphs.editing.retyping import retyped
from tensorhunt.graphs.errors import InvalidNode, MayTrap
from tensorhunt.graphs.reference import evaluate
from tensorhunt.graphs.tensors import Array, dtype_of
from tensorhunt.triage.graph.oracle import GraphOracle
from tensorhunt.triage.graph.traits import EMPTY_CONSTANT, without_trait
from tensorhunt.triage.oracle.comparison import outside
from tensorhunt.triage.oracle.verdicts import Kind, Verdict

_ORACLE = GraphOracle()
_MOST_NODES = 8  # a larger case may hold several faults
_FLOAT32_ERROR = 2.0**-22  # of the result, after a few roundings


def shared_cause(executor: Executor, trial: Trial, verdict: Verdict) -> str:
    """Name a fault that shows in many operators, if the failure is due to one."""
    if trial.case.length > _MOST_NODES:
        return ""
    if _needs_empty_constant(executor, trial, verdict):
        return EMPTY_CONSTANT
    has_wrong_values = (verdict.kind, verdict.aspect) == (Kind.WRONG, "value")
    if has_wrong_values and adapter_for(trial.target.name).widens_integers:
        return _widening(executor, trial, verdict)
    return ""


def _needs_empty_constant(executor: Executor, trial: Trial, verdict: Verdict) -> bool:
    """Whether this failure goes if its empty constants are inputs, even if another one comes."""
    if not all(value.size for value in trial.case.graph.constants.values()):
        with suppress(InvalidNode):
            fed = _ORACLE.judge(executor, trial.on(without_trait(trial.case, EMPTY_CONSTANT)))
            return fed.kind is Kind.OK or (fed.kind.is_bug and fed.complaint != verdict.complaint)
    return False


def _widening(executor: Executor, trial: Trial, verdict: Verdict) -> str:
    """Say which integers the compiler has held in another type, if that explains the result."""
    name, actual, bounds = _ORACLE.wrong_output(executor, trial, verdict) or ("", None, None)
    if actual is None or bounds is None or actual.shape != bounds.shape:
        return ""
    if not (wrong := outside(actual, bounds.lo, bounds.hi, bounds.free)).any():
        return ""
    if bounds.dtype == "int32" and _is_rounded(actual[wrong], bounds.lo[wrong]):
        return "int32 is rounded to float32"
    for dtype in ("uint8", "uint16"):
        if _depends_on_wrapping(trial.case, dtype, name, bounds.lo)[wrong].all():
            return f"{dtype} does not wrap around"
    return ""


def _is_rounded(actual: Array, expected: Array) -> bool:
    """The largest int32 rounds up to 2^31, which comes back as the lowest."""
    error = abs((actual - expected).astype(np.float64))  # the subtraction wraps around
    is_large = abs(expected.astype(np.float64)) > 2**24
    return bool((is_large & (error <= _FLOAT32_ERROR * abs(expected.astype(np.float64)))).all())


def _depends_on_wrapping(case: Case, dtype: str, output: str, expected: Array) -> Array:
    """Mark the elements of an output that change if a narrow dtype is replaced by a wide one."""
    changed = np.zeros(expected.shape, bool)
    narrow = {name: value for name, value in case.leaves.items() if dtype_of(value) == dtype}
    for wide in ("int32", "uint32"):
        with suppress(InvalidNode, MayTrap):
            leaves = {name: value.astype(wide) for name, value in narrow.items()}
            widened = case.with_leaves(leaves, partial(retyped, dtypes={dtype: wide}))
            changed |= evaluate(widened, outputs_only=True)[output].lo != expected
    return changed
