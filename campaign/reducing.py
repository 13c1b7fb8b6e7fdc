"""Reduce a user's case on this machine, without Ray."""

import asyncio
import signal
import time
from pathlib import Path

from campaign.checking import check
from campaign.pairing import equivalents
from compilers.registry import BUILT_IN, why_missing
from compilers.trial import Target, Trial
from dashboards.location import Location
from reducers.investigation import Investigation
from reducers.lab import LocalLab
from triage.findings import Bug, make_finding
from triage.verdicts import Verdict


def reduce_locally(
    trial: Trial, jobs: int, *, strict: bool, rewrite: bool
) -> tuple[Verdict, Bug | None]:
    """The bug, if there is one. Ctrl-C ends the reduction early, and keeps the best so far."""
    with LocalLab(jobs, strict=strict) as lab:
        return asyncio.run(_reduce(lab, trial, strict, rewrite))


async def _reduce(
    lab: LocalLab, trial: Trial, strict: bool, rewrite: bool
) -> tuple[Verdict, Bug | None]:
    trial, verdict = await lab.run(check, trial, rewrite=rewrite)
    if not verdict.kind.is_bug:
        return verdict, None
    investigation = Investigation(lab, await lab.run(make_finding, trial, verdict), strict=strict)
    loop = asyncio.get_running_loop()

    def wind_up() -> None:
        investigation.hurry(time.monotonic())
        loop.remove_signal_handler(signal.SIGINT)  # a second Ctrl-C quits

    loop.add_signal_handler(signal.SIGINT, wind_up)
    if await investigation.reduce():
        others = (Target.named(name) for name in BUILT_IN if name != trial.target.name)
        await investigation.scrutinize([target for target in others if not why_missing(target)])
        await investigation.pair(equivalents(investigation.bug.trial.case))
    return investigation.bug.verdict, investigation.bug


def track_bundle(bug: Bug, bundle: Path, location: Location) -> str:
    """Returns the id under which the store knows the bug."""
    from dashboards.tracking import BugStore, Experiment

    store = BugStore(Experiment(location, create=True))
    return store.save(bundle, bug.signatures, campaign="reduce", hits=1).id
