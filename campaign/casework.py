"""The findings that wait to be investigated, and the investigations under way."""

import asyncio
import math
import time
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from campaign.config import Config
from campaign.leases import Lease
from campaign.ledger import Entry, Ledger
from campaign.pairing import equivalents
from campaign.pools import Seat, WorkerLost
from compilers.sandbox import BrokenTarget
from reducers.investigation import Investigation, unconfirmed
from triage.findings import Bug, Finding
from triage.known import recognize

_WIDEST = 4  # workers for one reduction; more would mostly test candidates that are not needed
_SAMPLING = 4  # a symptom is looked into again whenever its hits have grown this many times


@dataclass(eq=False)
class _Job:
    number: int
    finding: Finding
    repeat: bool
    lease: Lease = field(default_factory=Lease)
    investigation: Investigation | None = None
    task: asyncio.Task[None] | None = None


class Casework:
    def __init__(self, config: Config, ledger: Ledger, announce: Callable[[Entry], None]) -> None:
        self._config, self._ledger, self._announce = config, ledger, announce
        self._jobs = [_Job(number, finding, False) for number, finding in ledger.open.items()]
        self._deadline = math.inf
        self._lent: dict[Seat, float] = {}  # since when
        self._spent = 0.0

    @property
    def waiting(self) -> int:
        return sum(job.task is None for job in self._jobs)

    @property
    def running(self) -> int:
        return len(self._jobs) - self.waiting

    @property
    def seconds(self) -> float:
        """Of workers' time."""
        return self._spent + sum(time.monotonic() - since for since in self._lent.values())

    def consider(self, finding: Finding) -> None:
        """Take up a new symptom, and now and then an old one: it may hide a new bug."""
        symptom = self._ledger.symptoms[finding.symptom]
        pending = any(job.finding.symptom == finding.symptom for job in self._jobs)
        if not symptom.samples or (not pending and symptom.hits >= _SAMPLING**symptom.samples / 2):
            repeat = symptom.samples > 0
            self._jobs.append(_Job(self._ledger.take_up(finding), finding, repeat))

    async def employ(self, seat: Seat, cost: Mapping[str, float], *, as_helper: bool) -> bool:
        """Lend the worker to a job that can use it, if there is one, until that is done with it."""
        labels = {target.label for target in seat.hunts}

        def can_use(job: _Job) -> bool:
            helps = as_helper and job.lease.is_wide and job.lease.width < _WIDEST
            return job.finding.trial.target.label in labels and (job.task is None or helps)

        def urgency(job: _Job) -> tuple[float, ...]:
            """Cheap and new ones first; a wrong result is worth several errors."""
            worth = 3 if job.finding.verdict.kind.is_mismatch else 1
            price = cost.get(job.finding.trial.target.label, 0) * (10 if job.repeat else 1) / worth
            return job.lease.width, price, job.number

        job = min(filter(can_use, self._jobs), key=urgency, default=None)
        if job is None or time.monotonic() > self._deadline:
            return False
        job.task = job.task or asyncio.create_task(self._investigate(job, seat))
        self._lent[seat] = time.monotonic()
        try:
            await job.lease.lend(seat)
        finally:
            self._spent += time.monotonic() - self._lent.pop(seat)
        return True

    def hurry(self, deadline: float) -> None:
        """No reduction starts or goes on after this time on the monotonic clock."""
        self._deadline = deadline
        for job in self._jobs:
            if job.investigation:
                job.investigation.hurry(deadline)

    def close(self) -> None:
        """Store whatever is unfinished, as far as it got."""
        for job in list(self._jobs):
            if job.task:
                job.task.cancel()
            self._settle(job)

    async def _investigate(self, job: _Job, seat: Seat) -> None:
        strays: list[Finding] = []
        duplicate = None
        try:
            duplicate = await self._recognize(job)
            if not duplicate:
                strays = await self._look_into(job, seat)
        except (WorkerLost, BrokenTarget):
            pass  # it is stored as far as it got, and hunting reports a target that broke
        except Exception:
            self._ledger.fault(traceback.format_exc())
        finally:
            job.lease.end()
        if duplicate:
            self._jobs.remove(job)
            self._ledger.dismiss(job.number, duplicate)
        else:
            self._settle(job)
        for stray in strays:
            if not self._ledger.symptoms[stray.symptom].samples:
                self._ledger.hit({stray.symptom: {stray.trial.case.maker: 1}})
                self.consider(stray)

    async def _recognize(self, job: _Job) -> str | None:
        """The id of its bug, if that has become known while the finding waited."""
        finding, known = job.finding, dict(self._ledger.causes)
        recognition = await job.lease.run(recognize, finding.trial, finding.verdict, known)
        return None if recognition.rest else next(iter(recognition.duplicates))

    async def _look_into(self, job: _Job, seat: Seat) -> list[Finding]:
        """Returns the other failures that it met."""
        deadline = min(self._deadline, time.monotonic() + self._config.reduce.time)
        investigation = job.investigation = Investigation(
            job.lease, job.finding, strict=self._config.oracle.strict, deadline=deadline
        )
        if not await investigation.recurs():
            return []
        await investigation.follow_upstream()
        await investigation.reduce(self._ledger.known)
        job.lease.narrow()
        if not self._ledger.known(investigation.bug):
            label = job.finding.trial.target.label
            await investigation.scrutinize([t for t in seat.runs if t.label != label])
            await investigation.explain()
            await investigation.pair(equivalents(investigation.bug.trial.case))
        return await investigation.strays()

    def _settle(self, job: _Job) -> None:
        strict = self._config.oracle.strict
        bug: Bug = (
            job.investigation.bug if job.investigation else unconfirmed(job.finding, strict=strict)
        )
        self._jobs.remove(job)
        entry = self._ledger.settle(job.number, bug)
        if entry.bug is bug:
            self._announce(entry)
