"""Reduce or explain a user's case on this machine, without Ray."""

import asyncio
import math
import signal
import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from campaign.checking import check
from campaign.pairing import equivalents, rewritten_back
from compilers.registry import default_targets, why_missing
from compilers.trial import Trial
from dashboards.location import Location
from reducers.investigation import Investigation
from reducers.lab import LocalLab
from triage.findings import Bug, Finding, make_finding
from triage.known import recognize
from triage.scrutiny import WITNESSES
from triage.verdicts import Verdict


@dataclass(frozen=True)
class Result:
    verdict: Verdict
    bugs: Sequence[Bug] = ()  # the case's own, then the others that its reduction met


def explain_locally(trial: Trial, jobs: int, *, strict: bool) -> Result:
    """The case stays as it is, so that the explanation speaks of the user's own nodes."""

    async def explained(lab: LocalLab) -> Result:
        failing, verdict = await lab.run(check, trial, rewrite=False)
        if not verdict.kind.is_bug:
            return Result(verdict)
        finding = await lab.run(make_finding, failing, verdict)
        investigation = Investigation(lab, finding, strict=strict)
        if await investigation.recurs():
            await investigation.identify()
            await investigation.scrutinize([])
            await investigation.explain()
        return Result(verdict, [investigation.bug])

    with LocalLab(jobs, strict=strict) as lab:
        return asyncio.run(explained(lab))


def reduce_locally(
    trial: Trial, jobs: int, *, strict: bool, rewrite: bool, seconds: float = math.inf
) -> Result:
    """Ctrl-C ends the reduction early, as `seconds` do, and keeps the best so far."""
    with LocalLab(jobs, strict=strict) as lab:
        reducer = _Reducer(lab, strict, time.monotonic() + seconds)
        return asyncio.run(reducer.run(trial, rewrite))


class _Reducer:
    def __init__(self, lab: LocalLab, strict: bool, deadline: float) -> None:
        self._lab, self._strict, self._deadline = lab, strict, deadline
        self._investigations: list[Investigation] = []

    async def run(self, trial: Trial, rewrite: bool) -> Result:
        lab = self._lab
        trial, verdict = await lab.run(check, trial, rewrite=rewrite)
        if not verdict.kind.is_bug:
            return Result(verdict)
        asyncio.get_running_loop().add_signal_handler(signal.SIGINT, self._wind_up)
        finding = await lab.run(make_finding, trial, verdict)
        bugs = [await self._investigate(finding)]
        if trial.case.rules and not bugs[0].equivalent:  # it has shrunk past what rewriting showed
            pair = await self._investigate(finding, as_pair=True)
            bugs = [pair, *bugs] if pair.equivalent else bugs
        for stray in await self._investigations[0].strays():
            known = {cause: bug.id for bug in bugs for cause in bug.causes}
            if (await lab.run(recognize, stray.trial, stray.verdict, known)).rest:
                other = await self._investigate(stray)
                bugs += [other] * all(set(other.signatures).isdisjoint(b.signatures) for b in bugs)
        return Result(bugs[0].verdict, bugs)

    async def _investigate(self, finding: Finding, *, as_pair: bool = False) -> Bug:
        investigation = Investigation(
            self._lab, finding, strict=self._strict, deadline=self._deadline
        )
        self._investigations.append(investigation)
        if not await investigation.recurs():
            return investigation.bug
        if not as_pair:
            await investigation.reduce()
            await investigation.pair(equivalents(investigation.bug.trial.case))
        elif not await investigation.reduce_as_pair(rewritten_back):
            return investigation.bug
        others = (t for t in default_targets() if t.name != finding.trial.target.name)
        installed = list(islice((t for t in others if not why_missing(t)), WITNESSES))
        await investigation.scrutinize(installed, until_majority=True)
        await investigation.explain()
        return investigation.bug

    def _wind_up(self) -> None:
        self._deadline = time.monotonic()
        for investigation in self._investigations:
            investigation.hurry(self._deadline)
        asyncio.get_running_loop().remove_signal_handler(signal.SIGINT)  # a second Ctrl-C quits


def track_bundle(bug: Bug, bundle: Path, location: Location) -> str:
    """Returns the id under which the store knows the bug."""
    from dashboards.tracking import BugStore, Experiment, Sighting

    store = BugStore(Experiment(location, create=True))
    causes = [cause.to_json() for cause in bug.causes]
    occasion = f"reduce-{time.strftime('%Y%m%d-%H%M%S')}"
    row = store.save(bundle, Sighting(occasion, 1, bug.signatures, [bug.finding.version], causes))
    return row.id if row else bug.id
