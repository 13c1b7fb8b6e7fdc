"""Tell the bugs of functions apart, and recognize a known one in a larger function."""

import re
from collections import Counter
from collections.abc import Sequence

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.functions import FunctionTrial
from tensorhunt.functions.case import FunctionCase
from tensorhunt.functions.statements import steps_behind, without_statements
from tensorhunt.functions.steps import Step
from tensorhunt.graphs.patterns import Pattern
from tensorhunt.triage.cause import Cause
from tensorhunt.triage.function.oracle import FunctionOracle
from tensorhunt.triage.function.stages import first_failing_stage
from tensorhunt.triage.oracle.messages import LAST_WORDS
from tensorhunt.triage.oracle.verdicts import Kind, Verdict

_ORACLE = FunctionOracle()
_SHARED, _NOT_SHARED = "shares memory that it should not", "does not share memory that it should"
_INNERMOST_FRAME = re.compile(r'(?m)^  File ".*", line \d+, in (\w+)')
# A reduced case may keep one of these only because it needs some computation at that place.
_FILLERS = {"add", "sub", "mul", "neg", "abs", "relu", "sin", "tanh", "exp", "clone", "contiguous"}
_LATER = "only in a later call"
_NAMED_IN_SYMPTOM = 3


def needed_traits(executor: Executor, trial: FunctionTrial) -> tuple[str, ...]:
    verdict = _ORACLE.judge(executor, trial)
    return (f"stage {first_failing_stage(executor, trial, verdict)}", *_manner(verdict))


def broader_cause(
    case: FunctionCase, traits: Sequence[str], culprit: Sequence[str], complaint: str
) -> list[str]:
    """Describe a cause without the operations that any others could stand in for.

    An error or an abort is told by its message and its place. A pass that gets aliasing wrong does
    so for whatever it removes, and so do the optional passes of one table.
    """
    if not complaint.startswith(Kind.WRONG):
        return [complaint, *traits] if len(traits) > 1 or LAST_WORDS in complaint else []
    labels = tuple(dict.fromkeys(pattern_of(case, traits, culprit).labels))
    labels = tuple(label for label in labels if label != "constant") or labels
    tables = [name.partition(".")[0] for name in case.options if "_options." in name]
    return [Kind.WRONG, *traits, *(tables[:1] if tables and not labels else culprit), *labels]


def pattern_of(case: FunctionCase, traits: Sequence[str], culprit: Sequence[str]) -> Pattern:
    """List what a larger function must hold to have the same bug, in any order.

    A particular operation that the bug needs twice, as in a slice of a slice, is listed twice.
    """
    is_stale = any("cache" in name for name in culprit)  # whatever the entry computes
    if is_stale or (culprit and _SHARED in traits):
        return Pattern((), ())
    labels = {step.label for step in case.operations}
    counts = Counter(step.label for step in case.operations if step.label == step.op)
    twice = (label for label in labels - _FILLERS if counts[label] > 1)
    return Pattern(tuple(sorted([*(labels - _FILLERS or labels), *twice])), ())


def place_of_failure(case: FunctionCase, verdict: Verdict) -> str:
    """Name the last operations behind what is wrong. This takes no run."""
    steps = steps_behind(case, verdict.mismatched[0])
    return " > ".join(step.op for step in steps[-_NAMED_IN_SYMPTOM:])


def find_trigger(
    executor: Executor, cause: Cause, trial: FunctionTrial, verdict: Verdict
) -> Sequence[Step]:
    """Find the operations by which a function has a known bug.

    It must fail in the same manner, and be cured by the bug's culprit, or else by dropping them.
    """
    case, is_mismatch = trial.case, cause.complaint.startswith((Kind.WRONG, Kind.IMPRECISE))
    is_alike = verdict.kind.is_mismatch if is_mismatch else verdict.complaint == cause.complaint
    needed, shown = set(cause.traits[1:]), set(_manner(verdict))
    if not is_alike or needed not in (shown, shown - {_LATER}):
        return ()
    steps = steps_behind(case, verdict.mismatched[0]) if is_mismatch else case.operations
    latest_first = list(dict.fromkeys([*steps[::-1], *case.operations[::-1]]))
    if (found := next(cause.pattern.occurrences(latest_first), None)) is None:
        return ()
    trigger = sorted(found, key=case.operations.index) or steps[-1:]
    if not cause.culprit:
        is_known = not is_mismatch or _depends_on(executor, cause, trial, verdict, trigger)
        return trigger if is_known else ()
    cured = _ORACLE.judge(executor, trial.without(cause.culprit))
    return trigger if _is_cured(verdict, cured) else ()


def _depends_on(
    executor: Executor,
    cause: Cause,
    trial: FunctionTrial,
    verdict: Verdict,
    trigger: Sequence[Step],
) -> bool:
    """Whether a mismatch starts at a cause's stage, and goes away with one of its operations.

    That must be a particular one, since most functions have some view and some write.
    """
    behind = steps_behind(trial.case, verdict.mismatched[0])
    particular = [step for step in trigger if step.label == step.op.rstrip("_")]
    if not (particular and set(particular) <= set(behind)):
        return False
    if f"stage {first_failing_stage(executor, trial, verdict)}" != cause.traits[0]:
        return False
    rest = without_statements(trial.case, particular[-1:])
    return not rest or not _ORACLE.judge(executor, trial.on(rest)).kind.is_bug


def _is_cured(verdict: Verdict, other: Verdict) -> bool:
    """Whether the failure is gone. One with another message or of another manner may remain."""
    if verdict.failure:
        return other.complaint != verdict.complaint
    return other.kind is Kind.OK or (other.kind.is_mismatch and _manner(other) != _manner(verdict))


def _manner(verdict: Verdict) -> tuple[str, ...]:
    """Say what stays the same among the failures of one cause, besides the stage."""
    if verdict.failure:
        frames = _INNERMOST_FRAME.findall(verdict.failure.log)[-1:]
        return tuple(f"raised in {name}" for name in frames)
    if verdict.aspect != "aliasing":
        later = [_LATER] if all(name.startswith("call ") for name in verdict.mismatched) else []
        is_special = verdict.aspect in ("dtype", "gradient")
        return (f"wrong {verdict.aspect}", *later) if is_special else tuple(later)
    seen, expected = verdict.details[0].partition("'s memory is ")[2].split(", expected ")
    sharing, due = (set(text.removeprefix("shared with ").split(", ")) for text in (seen, expected))
    return (_SHARED if sharing - due - {"its own"} else _NOT_SHARED,)
