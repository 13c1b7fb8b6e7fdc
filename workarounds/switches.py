"""Find the setting of a compiler that avoids a failure, for those who would rather not edit."""

from typing import Any

from tensorhunt.compilers.function.compiler import FunctionCompiler
from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.trial import Trial
from tensorhunt.functions.case import FunctionCase
from tensorhunt.reducers.culprit import Passes, find_cures, smallest_cure
from tensorhunt.reducers.pool import ExecutorPool
from tensorhunt.triage.oracle.verdicts import Kind
from tensorhunt.triage.registry import form_of

_MOST_BUGS = 3  # in one case, each with a switch of its own


async def find_switch(pool: ExecutorPool, trial: Trial[Any]) -> str:
    """Say what to set so that the whole case passes, or return "" if nothing does that."""
    adapter, check = adapter_for(trial.target.name), form_of(trial.case).check

    async def cures(passes: Passes) -> bool:
        return (await pool.run(check, trial.without(passes)))[1].kind is Kind.OK

    if isinstance(adapter, FunctionCompiler) and isinstance(trial.case, FunctionCase):
        switches = tuple(adapter.switches)
        cure = await smallest_cure(pool, cures, switches) if await cures(switches) else ()
        return adapter.switch(cure) if cure else ""
    disabled: Passes = ()
    for _ in range(_MOST_BUGS + 1):
        tried, verdict = await pool.run(check, trial.without(disabled))
        if verdict.kind is Kind.OK and disabled:
            return adapter.switch(disabled)
        if not (verdict.kind.is_bug and (found := await find_cures(pool, tried, verdict))):
            break
        disabled += found[0]
    return ""
