"""The driver hands out time: short slices of hunting, and workers for investigations."""

import asyncio
import math
import time
import traceback
from importlib.metadata import version

from campaign.casework import Casework
from campaign.config import Config
from campaign.ledger import Ledger
from campaign.schedule import Schedule
from campaign.slices import Harvest
from campaign.staff import NO_ROOM_SECONDS, Seat, Staff, WorkerLost
from triage.findings import Bug

_ROUND_SECONDS = 5  # between checkpoints, and between looks for room on the cluster
_START_SECONDS = 120  # for the first worker, where the cluster has a CPU free
_STUCK_SECONDS = 3600  # for one slice; every compile in it has a limit of its own
_MOST_FAILURES = 10  # of workers that had started; after these, none is replaced
_SETBACK_SECONDS = 5
_TICK_SECONDS = 0.1


def grace(budget: float) -> float:
    """How long reductions may go on once the budget is spent."""
    return min(max(budget / 5, 15), 120)


class Driver:
    def __init__(self, config: Config, ledger: Ledger, staff: Staff) -> None:
        self._config, self._ledger, self._staff = config, ledger, staff
        self.casework = Casework(config, ledger, staff.targets)
        self._schedule = Schedule(config, ledger)
        self.problems: dict[str, str] = {}  # why some worker cannot run a target, by label
        self.warnings: list[str] = []  # until someone has shown them
        self.unfinished: list[Bug] = []  # after an interruption
        self.has_started = self.interrupted = False
        self._release = version("tensorhunt")
        self._tasks: set[asyncio.Task[None]] = set()
        self._hunted = 0.0  # seconds, since this driver started
        self._failures = 0
        self._time_is_up = False

    def interrupt(self) -> None:
        self.interrupted = True

    @property
    def has_given_up(self) -> bool:
        return bool(self._failures) and not (self._time_is_up or self.interrupted)

    def why_idle(self, label: str) -> str:
        seats = [s for s in self._staff.seats if label in (t.label for t in s.pool.targets)]
        if label not in self.problems and all(seat.state == "starting" for seat in seats):
            return "Ray had no room for a worker; see `ray status`"
        faults = (trace.strip().splitlines()[-1] for trace in self._ledger.faults)
        return self.problems.get(label) or next(faults, "the budget ended first; raise it")

    async def run(self) -> None:
        try:
            await self._keep_time()
        finally:
            for task in self._tasks:
                task.cancel()
            self._ledger.checkpoint()  # first, since a stopped job has only seconds left
            if self.interrupted:
                self.unfinished = self.casework.suspend()
            else:
                self.casework.close()
                self._ledger.checkpoint()

    async def _keep_time(self) -> None:
        """The budget starts with the first worker. Nothing outlasts it by more than two graces."""
        now = next_round = time.monotonic()
        end = now + (_START_SECONDS if self._staff.cpus >= 1 else NO_ROOM_SECONDS)
        while not self.interrupted and now < end and not self._is_over():
            if now >= next_round:
                next_round = now + _ROUND_SECONDS
                self._ledger.checkpoint()
                self._hire()
                self._check_room()
            await asyncio.sleep(_TICK_SECONDS)
            for task in [task for task in self._tasks if task.done()]:
                self._tasks.remove(task)
                task.result()
            last, now = now, time.monotonic()
            if self.has_started:
                self._ledger.progress.elapsed += now - last
                end = end if self._time_is_up else self._end(now)

    def _end(self, now: float) -> float:
        progress, budget = self._ledger.progress, self._config.budget
        if progress.elapsed < (budget.time or math.inf) and progress.cases < (
            budget.cases or math.inf
        ):
            return math.inf
        self._time_is_up, allowed = True, grace(budget.time or math.inf)
        self.casework.hurry(now + allowed)
        return now + 2 * allowed

    def _is_over(self) -> bool:
        """A worker is not awaited once time is up, nor for ever where no other could test."""
        is_hopeless = not any(tally.tested for tally in self._ledger.progress.tallies.values())
        states = {s.state for s in self._staff.seats if not (is_hopeless and s.has_no_room)}
        return "working" not in states if self._time_is_up else states == {"retired"}

    def _hire(self) -> None:
        if not self._time_is_up:
            self._tasks |= {asyncio.create_task(self._serve(seat)) for seat in self._staff.hire()}

    def _check_room(self) -> None:
        for pool in self._staff.pools:
            if any(seat.has_no_room for seat in self._staff.seats if seat.pool.gpus == pool.gpus):
                labels = ", ".join(target.label for target in pool.targets)
                wanted = f"1 CPU and {pool.gpus:g} GPUs"
                self.warnings.append(f"{labels}: a worker waits for a node with {wanted} free")

    async def _serve(self, seat: Seat) -> None:
        try:
            await self._seat(seat)
            await self._keep_busy(seat)
        except WorkerLost:
            pass
        except Exception as error:  # one odd node must not end a night
            self._ledger.fault(traceback.format_exc())
            self.problems |= {t.label: f"a worker failed: {error}" for t in seat.pool.targets}
            self._failures += 1
            if seat.state == "working" and self._failures <= _MOST_FAILURES:
                seat.state = "lost"
        if seat.state == "lost":
            self.warnings.append("a worker was lost; another takes its place where there is room")
        else:
            seat.state = "retired"

    async def _keep_busy(self, seat: Seat) -> None:
        while seat.hunts and seat.state == "working":
            share, reducing = self._config.reduce.share, self.casework.seconds
            spare = share * (self._hunted + reducing) - reducing
            may_help = self._time_is_up or spare > self._config.reduce.time / 2
            if (self._time_is_up or spare >= 0) and await self.casework.employ(
                seat, self._schedule.cost, as_helper=may_help
            ):
                continue
            if self._time_is_up:
                return
            await self._hunt(seat)

    async def _seat(self, seat: Seat) -> None:
        """On a cluster, only the worker can say which compilers its machine has."""
        wanted = [target for target in self._staff.targets if target.gpus in (0, seat.pool.gpus)]
        try:
            missing = await seat.call("missing", wanted, self._release)
        except WorkerLost as lost:
            last_words = str(lost).strip().splitlines()[-1:]
            self.problems |= {t.label: f"a worker died on start: {last_words}" for t in wanted}
            raise
        self.problems |= missing
        seat.runs = [target for target in wanted if target.label not in missing]
        seat.hunts = [target for target in seat.runs if target in seat.pool.targets]
        seat.state, self.has_started = "working", True

    async def _hunt(self, seat: Seat) -> None:
        work = self._schedule.next_slice(seat, len(self._staff.seats))
        if work is None:
            await asyncio.sleep(_TICK_SECONDS)
            return
        start = time.monotonic()
        try:
            with self._schedule.promising(work):
                async with asyncio.timeout(_STUCK_SECONDS):
                    harvest = await seat.call("hunt", work)
        except TimeoutError:
            seat.state = "lost"
            return
        finally:
            self._hunted += time.monotonic() - start
        useless = self._schedule.gather(seat, work, harvest)
        self.problems |= useless
        for targets in (seat.hunts, seat.runs):
            targets[:] = [target for target in targets if target.label not in useless]
        self._take_findings(harvest)
        for label, tally in self._ledger.progress.tallies.items():
            if len(tally.versions) > 1:
                self.warnings.append(
                    f"the nodes differ in {label}: {tally.version}. All are hunted."
                )
        if harvest.setback:
            self.warnings.append(f"{harvest.setback}. The worker waits, and tries again.")
            await asyncio.sleep(_SETBACK_SECONDS)

    def _take_findings(self, harvest: Harvest) -> None:
        for (bug_id, release), makers in harvest.repeats.items():
            self._ledger.repeat(bug_id, release, makers)
        for symptom, finding in harvest.findings.items():
            self.casework.consider(finding, harvest.hits[symptom])
        for family in self._ledger.crowded:
            self.warnings.append(
                f"{family}: too many symptoms, so new ones are dropped; see `suppress`"
            )
        if harvest.fault:
            self._ledger.fault(harvest.fault)
