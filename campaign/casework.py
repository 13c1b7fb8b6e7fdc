"""The findings that wait to be investigated, and the investigations under way."""

import asyncio
import math
import time
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from campaign.config import Config
from campaign.leases import Lease
from campaign.ledger import Ledger
from campaign.pairing import equivalents
from campaign.staff import Seat, WorkerLost
from compilers.sandbox import BrokenTarget, GpuIsFull, Setback
from compilers.trial import Target
from reducers.investigation import Investigation, unconfirmed
from triage.bench import Bench
from triage.findings import Bug, Finding
from triage.known import recognize
from triage.scrutiny import WITNESSES

_WIDEST = 4  # workers for one reduction; more would mostly test candidates that are not needed
_SAMPLING = 4  # a symptom is looked into again whenever its hits have grown this many times
_MOST_WAITING = 500  # a symptom that finds no room is taken up at a later hit
_MOST_LOSSES = 3  # of workers or of their GPU memory, to one finding
_SETBACK_SECONDS = 5


@dataclass(eq=False)
class _Job:
    number: int
    finding: Finding
    repeat: bool
    lease: Lease = field(default_factory=Lease)
    investigation: Investigation | None = None
    task: asyncio.Task[None] | None = None
    losses: int = 0


class _OtherRelease(Exception):
    """The worker's machine has another release than the one that failed."""


class Casework:
    def __init__(self, config: Config, ledger: Ledger, targets: Sequence[Target]) -> None:
        self._config, self._ledger = config, ledger
        self._jobs = [_Job(n, _resumed(found, targets), False) for n, found in ledger.open.items()]
        self._deadline = math.inf
        self._lent: dict[Seat, float] = {}  # since when
        self._spent = 0.0
        self.new: list[Bug] = []  # until someone has announced them

    @property
    def waiting(self) -> int:
        return sum(job.task is None for job in self._jobs)

    @property
    def running(self) -> int:
        return len(self._jobs) - self.waiting

    @property
    def seconds(self) -> float:
        """Of workers' time."""
        return self._spent + len(self._lent) * time.monotonic() - sum(self._lent.values())

    def consider(self, finding: Finding, makers: Mapping[str, int]) -> None:
        """Count its hits. Take up a new symptom, and now and then an old one: it may hide a bug."""
        if self._config.suppress.hides_verdict(finding.verdict):
            self._ledger.progress.suppressed += sum(makers.values())
        elif self._ledger.hit(finding.symptom, makers) and len(self._jobs) < _MOST_WAITING:
            symptom = self._ledger.symptoms[finding.symptom]
            is_due = not symptom.samples or symptom.hits >= _SAMPLING**symptom.samples / 2
            # One from another release is no reason to wait: no worker may have that any more.
            waiting = {
                job.finding.symptom for job in self._jobs if job.finding.version == finding.version
            }
            if is_due and finding.symptom not in waiting:
                repeat = symptom.samples > 0
                self._jobs.append(_Job(self._ledger.take_up(finding), finding, repeat))

    async def employ(self, seat: Seat, cost: Callable[[str], float], *, as_helper: bool) -> bool:
        """Lend the worker to a job that can use it, if there is one, until that is done with it."""
        labels = {target.label for target in seat.hunts}

        def can_use(job: _Job) -> bool:
            label, version = job.finding.trial.target.label, job.finding.version
            if job.task is None:
                return label in labels and seat.versions.get(label, version) == version
            helps = as_helper and job.lease.is_wide and job.lease.width < _WIDEST
            return helps and label in labels and seat.versions.get(label) == version

        def urgency(job: _Job) -> tuple[float, ...]:
            """Cheap and new ones first; a wrong result is worth several errors."""
            worth = 3 if job.finding.verdict.kind.is_mismatch else 1
            price = cost(job.finding.trial.target.label) * (10 if job.repeat else 1) / worth
            return job.lease.width, price, job.number

        job = min(filter(can_use, self._jobs), key=urgency, default=None)
        if job is None or time.monotonic() > self._deadline:
            return False
        job.task = job.task or asyncio.create_task(self._investigate(job, seat))
        self._lent[seat] = time.monotonic()
        try:
            await job.lease.lend(seat)
        finally:
            spent = time.monotonic() - self._lent.pop(seat)
            self._spent += spent
            self._ledger.progress.reducing += spent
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
            self._settle(job, self._as_far_as_it_got(job))

    def suspend(self) -> list[Bug]:
        """Leave what is unfinished open, for a resumed campaign. Returns how far it got."""
        for job in self._jobs:
            if job.task:
                job.task.cancel()
        return [self._as_far_as_it_got(job) for job in self._jobs]

    async def _investigate(self, job: _Job, seat: Seat) -> None:
        strays: list[Finding] = []
        duplicate = None
        try:
            duplicate = await self._recognize(job, seat)
            if not duplicate:
                strays = await self._look_into(job, seat)
        except (_OtherRelease, Setback, WorkerLost) as error:
            await asyncio.sleep(_SETBACK_SECONDS * isinstance(error, Setback))
            job.losses += isinstance(error, WorkerLost | GpuIsFull)  # the finding may be why
            if job.losses < _MOST_LOSSES:
                self._jobs[self._jobs.index(job)] = replace(job, lease=Lease(), task=None)
                return
        except BrokenTarget:
            pass  # it is stored as far as it got, and hunting reports the target
        except Exception:
            self._ledger.fault(traceback.format_exc())
        finally:
            job.lease.end()
        if duplicate:
            self._jobs.remove(job)
            self._ledger.dismiss(job.number, duplicate)
        else:
            self._settle(job, self._as_far_as_it_got(job))
        for stray in strays:
            if stray.symptom not in self._ledger.symptoms:
                self.consider(stray, {stray.trial.case.maker: 1})

    async def _recognize(self, job: _Job, seat: Seat) -> str | None:
        """The id of its bug, if that has become known while the finding waited."""
        finding, target = job.finding, job.finding.trial.target
        seat.versions[target.label] = await job.lease.run(Bench.version, target)
        if seat.versions[target.label] != finding.version:
            raise _OtherRelease
        known = {c: bug for c, bug in self._ledger.causes.items() if c.target == target.label}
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
        await investigation.reduce(self._ledger.has_confirmed)
        job.lease.narrow()
        if not self._ledger.has_confirmed(investigation.bug):
            label = job.finding.trial.target.label
            await investigation.scrutinize([t for t in seat.runs if t.label != label][:WITNESSES])
            await investigation.explain()
            await investigation.pair(equivalents(investigation.bug.trial.case))
        return await investigation.strays()

    def _as_far_as_it_got(self, job: _Job) -> Bug:
        strict = self._config.oracle.strict
        bug = (
            job.investigation.bug if job.investigation else unconfirmed(job.finding, strict=strict)
        )
        if job.losses >= _MOST_LOSSES and bug.doubt:
            return replace(
                bug, doubt=f"{job.losses} times, a worker died or ran out of memory on it"
            )
        return bug

    def _settle(self, job: _Job, bug: Bug) -> None:
        self._jobs.remove(job)
        if news := self._ledger.settle(job.number, bug):
            self.new.append(news)


def _resumed(finding: Finding, targets: Sequence[Target]) -> Finding:
    """Overrides may have changed its target, and a worker has one sandbox for each label."""
    old = finding.trial.target
    now = next((t for t in targets if (t.name, t.label) == (old.name, old.label)), old)
    return replace(finding, trial=replace(finding.trial, target=replace(now, options=old.options)))
