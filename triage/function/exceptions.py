"""Judge a function that raises without the compiler, since it must then raise with it too."""

import json
import re
from contextlib import suppress
from dataclasses import replace

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.function.compiler import FunctionTrial
from tensorhunt.functions.calling.observation import call_prefix
from tensorhunt.functions.calling.replies import Observed
from tensorhunt.functions.reference.notes import Raised
from tensorhunt.functions.tasks import FindException
from tensorhunt.triage.function.reference import (
    FaultyFile,
    InvalidFunction,
    compiler_of,
    study,
)
from tensorhunt.triage.oracle.verdicts import Kind, Verdict

_FIRST_CALL = "the call"


def judge_first_exception(
    executor: Executor, trial: FunctionTrial, problem: InvalidFunction
) -> Verdict | None:
    """Judge a function that has no reference, if that is because its first call raises.

    It is `wrong` if the compiled call returns, and `ok` if that raises alike. A generated function
    is only invalid then, since it keeps the arguments that must raise for a later call.
    """
    is_meant = isinstance(problem, FaultyFile) and not trial.case.is_generated
    raised = _exception(executor, trial) if is_meant else None
    if not raised or raised.call or raised.excuse:
        return None
    outcome = executor.sandbox(trial.target).run(compiler_of(trial).program_of(trial), {})
    error, types = raised.error, [raised.error.name, "RuntimeError"]  # a kernel has only the latter
    if failure := outcome.failure:
        is_alike = failure.raises and failure.raises[0].name in types
        return Verdict(Kind.OK, "it raises, as it does uncompiled") if is_alike else None
    place = f" in line {raised.line}" if raised.line and not trial.case.is_wrapper else ""
    message = " ".join(str(error).split())
    detail = f"the call returns, though uncompiled it raises{place} {message:.200}"
    demands = {_FIRST_CALL: {"text": "raises", "seen": "returns", "types": types}}
    return Verdict(
        Kind.WRONG,
        detail,
        mismatched=(_FIRST_CALL,),
        details=(detail,),
        aspect="exception",
        demands=json.dumps(demands),
    )


def loses_first_exception(verdict: Verdict) -> bool:
    return verdict.aspect == "exception" and verdict.mismatched[0] == _FIRST_CALL


def raises_alike(executor: Executor, trial: FunctionTrial, other: FunctionTrial) -> bool:
    """Tell whether the first calls of two functions raise the same error, but for its numbers."""
    found = (_exception(executor, each) for each in (trial, other))
    texts = [re.sub(r"-?\d[\d.e-]*", "", str(r.error)) for r in found if r and not r.call]
    return len(texts) == 2 and texts[0] == texts[1]


def excusing_later_exception(
    executor: Executor, trial: FunctionTrial, observed: Observed
) -> tuple[Observed, str]:
    """Count a later call as raising if a compiler may lose its exception, and say so."""
    raised = _exception(executor, trial)
    if not (raised and raised.excuse):
        return observed, ""
    entries = {**observed.entries, call_prefix(raised.call) + _FIRST_CALL: {"text": "raises"}}
    remark = f"call {raised.call + 1} raises only uncompiled, but {raised.excuse}"
    return replace(observed, entries=entries), f"not judged: {remark}"


def _exception(executor: Executor, trial: FunctionTrial) -> Raised | None:
    """Find the first exception of a function, if the compiler has to raise it too."""
    if "exceptions" in compiler_of(trial).preserves and trial.case.framework == "torch":
        with suppress(InvalidFunction):
            return next(iter(study(executor, trial, FindException)), None)
    return None
