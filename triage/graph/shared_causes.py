"""Tell by experiment whether a failure has a cause that lies outside its own operators."""

from collections.abc import Sequence
from contextlib import suppress

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.trial import Trial
from tensorhunt.graphs.errors import InvalidNode
from tensorhunt.triage.graph.oracle import GraphOracle
from tensorhunt.triage.graph.traits import EMPTY_CONSTANT, without_trait
from tensorhunt.triage.oracle.comparison import outside
from tensorhunt.triage.oracle.verdicts import Kind, Verdict

_ORACLE = GraphOracle()
_MOST_NODES = 8  # a larger case may hold several faults


def shared_cause(executor: Executor, trial: Trial, verdict: Verdict, traits: Sequence[str]) -> str:
    """Name a fault that shows in many operators, if the failure is due to one."""
    if EMPTY_CONSTANT in traits:  # which is misread before any operator sees it
        return EMPTY_CONSTANT
    if trial.case.length > _MOST_NODES:
        return ""
    if _needs_empty_constant(executor, trial, verdict):
        return EMPTY_CONSTANT
    has_wrong_values = (verdict.kind, verdict.aspect) == (Kind.WRONG, "value")
    if has_wrong_values and adapter_for(trial.target.name).shared_causes:
        return _compilers_own(executor, trial, verdict)
    return ""


def _needs_empty_constant(executor: Executor, trial: Trial, verdict: Verdict) -> bool:
    """Whether this failure goes if its empty constants are inputs, even if another one comes."""
    if not all(value.size for value in trial.case.graph.constants.values()):
        with suppress(InvalidNode):
            fed = _ORACLE.judge(executor, trial.on(without_trait(trial.case, EMPTY_CONSTANT)))
            return fed.kind is Kind.OK or (fed.kind.is_bug and fed.complaint != verdict.complaint)
    return False


def _compilers_own(executor: Executor, trial: Trial, verdict: Verdict) -> str:
    """Name the first of the adapter's shared causes that explains every wrong element."""
    name, actual, bounds = _ORACLE.wrong_output(executor, trial, verdict) or ("", None, None)
    if actual is None or bounds is None or actual.shape != bounds.shape:
        return ""
    wrong = outside(actual, bounds.lo, bounds.hi, bounds.free)
    for cause, explained in adapter_for(trial.target.name).shared_causes.items():
        if wrong.any() and explained(trial.case, name, actual, bounds)[wrong].all():
            return cause
    return ""
