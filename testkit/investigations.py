"""Take a failing case through an investigation."""

import asyncio

from compilers.trial import Trial
from reducers.investigation import Investigation
from reducers.lab import LocalLab
from triage.bench import Bench
from triage.findings import make_finding


def investigate(case, target, jobs=1, strict=False):
    """The reduced bug, and the other failures that were met."""

    async def run(lab):
        trial = Trial(case, target)
        for _ in range(20):
            if (verdict := await lab.run(Bench.judge, trial)).kind.is_bug:
                break
        finding = await lab.run(make_finding, trial, verdict)
        investigation = Investigation(lab, finding, strict=strict)
        assert await investigation.recurs()
        await investigation.reduce()
        return investigation.bug, await investigation.strays()

    with LocalLab(jobs, strict=strict) as lab:
        return asyncio.run(run(lab))
