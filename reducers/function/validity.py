"""Tell whether a candidate of a reduction is still a valid function, without compiling it."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.function.compiler import FunctionTrial
from tensorhunt.functions.case import FunctionCase
from tensorhunt.functions.tasks import FindBrokenPromises
from tensorhunt.reducers.script.promises import may_promise
from tensorhunt.triage.function.exceptions import raises_alike
from tensorhunt.triage.function.reference import InvalidFunction, reference, study
from tensorhunt.triage.oracle.verdicts import Verdict

LayOut = Callable[[str], str]


def makes_promises(case: FunctionCase) -> bool:
    sources = (text for name, text in case.files.items() if name.endswith(".py"))
    return any(may_promise(text.decode(errors="replace")) for text in sources)


def loses_an_operator(original: FunctionCase, candidate: FunctionCase) -> bool:
    """Whether it calls an operator that it no longer defines. A warm process still knows that."""
    defined, still = ({*re.findall(r"(\w+)::(\w+)", c.source)} for c in (original, candidate))
    return any(f"ops.{space}.{name}" in candidate.source for space, name in defined - still)


def lying_operators(executor: Executor, trial: FunctionTrial) -> set[str]:
    """Name PyTorch's custom operators that do not do what the compiler is told, on these inputs."""
    if trial.case.framework != "torch" or not trial.case.may_define_operators:
        return set()
    with suppress(InvalidFunction):
        return set(study(executor, trial, FindBrokenPromises))
    return set()


def formatted_if_defined(
    executor: Executor, trial: FunctionTrial, original: Verdict, seconds: float, lay_out: LayOut
) -> str | None:
    """Lay out a candidate. Returns None if it does not run, or has new undefined behaviour."""
    trial = trial.on(replace(trial.case, source=lay_out(trial.case.source)))
    with suppress(InvalidFunction):
        undefined = reference(executor, trial, seconds=seconds).notes.undefined
        if _operators_of(undefined) <= _operators_of(original.undefined):
            return trial.case.source
    return None


def formatted_if_raising(
    executor: Executor, trial: FunctionTrial, original: FunctionTrial, lay_out: LayOut
) -> str | None:
    """Lay out a candidate. Returns None unless it raises what the original does uncompiled."""
    trial = trial.on(replace(trial.case, source=lay_out(trial.case.source)))
    return trial.case.source if raises_alike(executor, trial, original) else None


def _operators_of(reasons: Iterable[str]) -> set[str]:
    return {reason.split()[0].rstrip(":") for reason in reasons}
