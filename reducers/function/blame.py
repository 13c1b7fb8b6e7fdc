"""Find what to disable in the compiler to cure a function's failure."""

from compilers.executor import Executor
from compilers.functions import FunctionTrial
from reducers.culprit import Passes, is_cured, smallest_cure
from reducers.pool import ExecutorPool
from triage.function.reference import compiler_of
from triage.oracle.verdicts import Verdict, same_complaint
from triage.registry import judge

_MOST_ALONE = 24  # of a group that cannot be disabled as a whole


async def find_culprit(
    pool: ExecutorPool, trial: FunctionTrial, verdict: Verdict, stage: str
) -> Passes:
    """Return a minimal cure from the first group of the compiler's suspects that holds one."""

    async def cures(passes: Passes) -> bool:
        return bool(passes) and is_cured(verdict, await pool.run(judge, trial.without(passes)))

    trace = await pool.run(Executor.trace, trial)
    for group in filter(None, compiler_of(trial).suspects(trace, stage)):
        result = await pool.run(judge, trial.without(group))
        if is_cured(verdict, result):
            return await smallest_cure(pool, cures, tuple(group))
        if not same_complaint(verdict, result) and len(group) > 1:
            for name in group[:_MOST_ALONE]:
                if await cures((name,)):
                    return (name,)
    return ()
