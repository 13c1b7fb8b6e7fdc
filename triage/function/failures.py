"""Judge a compiled function that ends in an error, a crash or a hang."""

import re
from dataclasses import replace

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.function.compiler import FunctionTrial
from tensorhunt.compilers.refusals import Refusal, matching_refusals
from tensorhunt.compilers.trial import Failure
from tensorhunt.triage.function.reference import (
    InvalidFunction,
    UncompiledCrash,
    compiler_of,
    study,
    users_fault,
)
from tensorhunt.triage.oracle.verdicts import Kind, Verdict, judge_failure


def judge_function_failure(executor: Executor, trial: FunctionTrial, failure: Failure) -> Verdict:
    """Tell a refusal from a bug. Raises `InvalidFunction` if the file is at fault."""
    if problem := users_fault(failure):
        raise InvalidFunction(problem)
    compiler = compiler_of(trial)
    if failure.kind == "crash":
        said = compiler.last_words and compiler.last_words.search(failure.log)
        return judge_failure(replace(failure, last_words=said[1]) if said else failure)
    for pattern, replacement in compiler.rewordings.items():
        failure = replace(failure, message=re.sub(pattern, replacement, failure.message, count=1))
    verdict = judge_failure(failure)
    for refusal in matching_refusals(failure, compiler.refusals, compiler.error_wrappers):
        if not refusal.confirmed_by or fails_uncompiled_too(executor, trial, refusal):
            return replace(verdict, kind=Kind.UNSUPPORTED)
    return verdict


def fails_uncompiled_too(executor: Executor, trial: FunctionTrial, refusal: Refusal) -> bool:
    """Run the refusal's task. A function may meet another limit there first, or even crash."""
    try:
        raises = study(executor, trial, refusal.confirmed_by) if refusal.confirmed_by else ()
    except UncompiledCrash:
        return not refusal.needs_same_error
    except InvalidFunction:
        return False
    return any(map(refusal.matches, raises)) if refusal.needs_same_error else bool(raises)
