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
        return compiler_of(trial).suspects(trace, stage)

    groups = await suspects()
    for _ in range(_MOST_STAND_INS):  # a disabled pattern may leave its match to a similar one
        if not groups[0] or await cures(tuple(groups[0])):
            break
        if not (new := [name for name in (await suspects(groups[0]))[0] if name not in groups[0]]):
            break
        groups[0] += new
    for group in filter(None, groups):
        result = await without(tuple(group))
        if is_cured(verdict, result):
            return await smallest_cure(pool, cures, tuple(group))
        if not same_complaint(verdict, result) and len(group) > 1:
            for name in group[:_MOST_ALONE]:
                if await cures((name,)):
                    return (name,)
    return ()
