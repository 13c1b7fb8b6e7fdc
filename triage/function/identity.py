"""Tell the bugs of functions apart, and recognize a known one in a larger function."""

from collections import Counter
from collections.abc import Sequence

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.function.compiler import FunctionTrial
from tensorhunt.functions.case import FunctionCase
from tensorhunt.functions.constructs import CLASS_CHANGE, OWN_CALL
from tensorhunt.functions.statements import steps_behind, without_statements
from tensorhunt.functions.steps import Step
from tensorhunt.graphs.patterns import Pattern
from tensorhunt.triage.fingerprint import WRONG_ACCESS, Fingerprint
from tensorhunt.triage.function.oracle import FunctionOracle
from tensorhunt.triage.function.stages import first_failing_stage
from tensorhunt.triage.oracle.verdicts import MEMORY_ACCESS, Kind, Verdict

_ORACLE = FunctionOracle()
_SHARED, _NOT_SHARED = "shares memory that it should not", "does not share memory that it should"
# A reduced case may keep one of these only because it needs some computation at that place.
_FILLERS = {"add", "sub", "mul", "neg", "abs", "relu", "sin", "tanh", "exp", "clone", "contiguous"}
_FILLERS |= {OWN_CALL}
_LATER = "only in a later call"
_NAMED_IN_SYMPTOM = 3


def needed_traits(executor: Executor, trial: FunctionTrial, verdict: Verdict) -> tuple[str, ...]:
    """Say in what way the result is wrong. A function's traits take no experiment."""
    return _traits(verdict)


def pattern_of(case: FunctionCase, traits: Sequence[str], culprit: Sequence[str]) -> Pattern:
    """List what a larger function must hold to have the same bug, in any order.

    A particular operation that the bug needs twice, as in a slice of a slice, is listed twice.
    A stale cache entry needs none, and neither does a pass that aliases whatever it removes.
    """
    is_stale = any("cache" in name for name in culprit)
    if is_stale or (culprit and _SHARED in traits):
        return Pattern((), ())
    labels = {step.label for step in case.operations}
    if CLASS_CHANGE in labels:  # which member changes, and how it is used, does not matter
        return Pattern((CLASS_CHANGE,), ())
    counts = Counter(step.label for step in case.operations if step.label == step.op)
    twice = (label for label in labels - _FILLERS if counts[label] > 1)
    return Pattern(tuple(sorted([*(labels - _FILLERS or labels), *twice])), ())


def place_of_failure(case: FunctionCase, verdict: Verdict) -> str:
    """Name the last operations behind what is wrong. This takes no run."""
    steps = steps_behind(case, verdict.mismatched[0])
    return " > ".join(step.op for step in steps[-_NAMED_IN_SYMPTOM:])


def find_occurrence(
    executor: Executor, known: Fingerprint, trial: FunctionTrial, verdict: Verdict
) -> Sequence[Step]:
    """Find the operations in which a function has a known bug.

    It must fail in the same way, and be cured by the bug's culprit, or else by dropping them.
    """
    if not _fails_alike(known, verdict):
        return ()
    case = trial.case
    steps = steps_behind(case, verdict.mismatched[0]) if known.is_mismatch else case.operations
    latest_first = list(dict.fromkeys([*steps[::-1], *case.operations[::-1]]))
    if (found := next(known.operators.occurrences(latest_first), None)) is None:
        return ()
    occurrence = sorted(found, key=case.operations.index) or steps[-1:]
    if known.culprit:
        is_known = _is_cured(verdict, _ORACLE.judge(executor, trial.without(known.culprit)))
    else:
        is_known = not known.is_mismatch or _depends_on(executor, known, trial, verdict, occurrence)
    return occurrence if is_known else ()


def _fails_alike(known: Fingerprint, verdict: Verdict) -> bool:
    """Whether a failure looks like a known bug. One of the first call may show in a later one."""
    if known.is_mismatch:
        shown = set(_traits(verdict))
        return verdict.kind.is_mismatch and set(known.traits) in (shown, shown - {_LATER})
    is_same_site = verdict.kind is not Kind.ERROR or verdict.site == known.site
    return verdict.complaint == known.complaint and is_same_site


def _depends_on(
    executor: Executor,
    known: Fingerprint,
    trial: FunctionTrial,
    verdict: Verdict,
    occurrence: Sequence[Step],
) -> bool:
    """Whether a mismatch starts at a known bug's stage, and goes away with one of its operations.

    That must be a particular one, since most functions have some view and some write.
    """
    behind = steps_behind(trial.case, verdict.mismatched[0])
    particular = [step for step in occurrence if step.label == step.op.rstrip("_")]
    if not (particular and set(particular) <= set(behind)):
        return False
    if first_failing_stage(executor, trial, verdict) != known.stage:
        return False
    rest = without_statements(trial.case, particular[-1:])
    return not rest or not _ORACLE.judge(executor, trial.on(rest)).kind.is_bug


def _is_cured(verdict: Verdict, other: Verdict) -> bool:
    """Whether the failure is gone. One with another message or with other traits may remain."""
    if verdict.failure:
        return other.complaint != verdict.complaint
    return other.kind is Kind.OK or (other.kind.is_mismatch and _traits(other) != _traits(verdict))


def _traits(verdict: Verdict) -> tuple[str, ...]:
    """Say what stays the same among the wrong results of one cause, besides the stage."""
    if verdict.aspect == MEMORY_ACCESS:
        return (WRONG_ACCESS,)
    if verdict.aspect != "aliasing":
        aspect = [f"wrong {verdict.aspect}"] if verdict.aspect in ("dtype", "gradient") else []
        return (*aspect, _LATER) if verdict.needs_later_call else tuple(aspect)
    return (_SHARED if verdict.shares_more else _NOT_SHARED,)
