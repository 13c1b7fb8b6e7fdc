"""Take a failing case through the steps of an investigation that reduce and sign it."""

import asyncio

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.trial import Trial
from tensorhunt.reducers.investigation import Investigation
from tensorhunt.reducers.plan import Plan
from tensorhunt.reducers.pool import ExecutorPool, local_pool
from tensorhunt.triage.findings import make_finding
from tensorhunt.triage.registry import judge


class DidNotRecur(AssertionError):
    """The case does not fail again, so there is nothing to reduce."""


def investigate(case, target, jobs=1, strict=False, describe=False):
    """Return the reduced bug, and the other failures that were met."""

    async def run(pool):
        trial = Trial(case, target, strict=strict)
        for _ in range(20):
            if (verdict := await pool.run(judge, trial)).kind.is_bug:
                break
        investigation = Investigation(pool, await pool.run(make_finding, trial, verdict), Plan())
        if not await investigation.recurs():
            raise DidNotRecur
        await investigation.reduce()
        if describe:
            await investigation.describe_trigger()
        return investigation.bug, await investigation.strays()

    with local_pool(Executor, jobs) as pool:
        return asyncio.run(run(pool))


def pool_of(executor):
    """Make a pool of an executor that is warm already."""

    async def lane(task, *args, **kwargs):
        return task(executor, *args, **kwargs)

    return ExecutorPool([lane])
