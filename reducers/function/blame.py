"""Find what to disable in the compiler to cure a function's failure."""

from collections.abc import Sequence

from compilers.executor import Executor
from compilers.functions import FunctionTrial
from reducers.culprit import Passes, is_cured, smallest_cure
from reducers.pool import ExecutorPool
from triage.function.reference import compiler_of
from triage.oracle.verdicts import Verdict, same_complaint
from triage.registry import judge

_MOST_STAND_INS = 4
_MOST_ALONE = 24  # of a group that cannot be disabled as a whole


async def find_culprit(
    pool: ExecutorPool, trial: FunctionTrial, verdict: Verdict, stage: str
) -> Passes:
    """Return a minimal cure from the first group of the compiler's suspects that holds one."""

    results: dict[Passes, Verdict] = {}

    async def without(passes: Passes) -> Verdict:
        if passes not in results:
            results[passes] = await pool.run(judge, trial.without(passes))
        return results[passes]

    async def cures(passes: Passes) -> bool:
        return bool(passes) and is_cured(verdict, await without(passes))

    async def suspects(disabled: Sequence[str] = ()) -> list[list[str]]:
        trace = await pool.run(Executor.trace, trial.without(disabled))
        return compiler_of(trial).suspects(trial, trace, stage)

    for number, group in enumerate(await suspects()):
        if not group:
            continue
        # A disabled pattern may leave its match to a similar one.
        for _ in range(_MOST_STAND_INS if group[0].startswith("pattern ") else 0):
            if await cures(tuple(group)):
                break
            if not (new := [name for name in (await suspects(group))[number] if name not in group]):
                break
            group += new
        result = await without(tuple(group))
        if is_cured(verdict, result):
            return await smallest_cure(pool, cures, tuple(group))
        if not same_complaint(verdict, result) and len(group) > 1:
            for name in group[:_MOST_ALONE]:
                if await cures((name,)):
                    return (name,)
    return ()
