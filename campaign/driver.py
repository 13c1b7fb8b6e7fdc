"""The driver hands out time: short slices of hunting, and workers for investigations."""

import asyncio
import math
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from random import Random

from campaign.casework import Casework
from campaign.config import Config
from campaign.ledger import Entry, Ledger
from campaign.pools import Pool, Remote, Seat, WorkerLost
from campaign.slices import Harvest, Slice

SLICE_SECONDS = 2.0
_CHECKPOINT_SECONDS = 10
_START_SECONDS = 120  # for the first worker
_COLD_SECONDS = 30  # expected of a first slice, so that not all workers warm up the same cache
_TICK_SECONDS = 0.1
_BARREN_SLICES = 5


def grace(budget: float) -> float:
    """How long reductions may go on once the budget is spent."""
    return min(max(budget / 5, 15), 120)


class Driver:
    def __init__(
        self,
        config: Config,
        ledger: Ledger,
        workers: Sequence[tuple[Pool, Remote]],
        announce: Callable[[Entry], None],
    ) -> None:
        self._config, self._ledger, self._workers = config, ledger, workers
        self.casework = Casework(config, ledger, announce)
        self.seats: list[Seat] = []
        self.problems: dict[str, str] = {}  # why some worker cannot run a target, by label
        self.interrupted = False
        self._targets = list({t.label: t for pool, _ in workers for t in pool.targets}.values())
        self._declined: dict[str, set[str]] = defaultdict(set)
        self._supported: dict[str, set[str]] = defaultdict(set)
        self._promised: dict[str, float] = defaultdict(float)  # seconds in slices under way
        self._barren: dict[str, int] = defaultdict(int)
        self._promised_cases = 0.0
        self._hunted = 0.0  # seconds, since this driver started
        self._time_is_up = False

    def interrupt(self) -> None:
        self.interrupted = True

    async def run(self) -> None:
        tasks = [asyncio.create_task(self._serve(*worker)) for worker in self._workers]
        try:
            await self._keep_time(tasks)
        finally:
            for task in tasks:
                task.cancel()
            self.casework.close()
            self._ledger.checkpoint()

    async def _keep_time(self, tasks: Sequence[asyncio.Task[None]]) -> None:
        """The budget starts with the first worker. Nothing outlasts it by more than two graces."""
        progress, budget = self._ledger.progress, self._config.budget
        now = checkpointed = time.monotonic()
        end = now + _START_SECONDS
        pending = set(tasks)
        while pending and not self.interrupted and now < end:
            done, pending = await asyncio.wait(pending, timeout=_TICK_SECONDS)
            for task in done:
                task.result()
            last, now = now, time.monotonic()
            if not self.seats:
                continue
            progress.elapsed += now - last
            if not self._time_is_up:
                end = math.inf
                if progress.elapsed >= (budget.time or math.inf) or progress.cases >= (
                    budget.cases or math.inf
                ):
                    self._time_is_up = True
                    allowed = grace(budget.time or math.inf)
                    self.casework.hurry(now + allowed)
                    end = now + 2 * allowed
            elif all(seat.retired for seat in self.seats):
                return  # workers without resources are not awaited
            if now - checkpointed > _CHECKPOINT_SECONDS:
                self._ledger.checkpoint()
                checkpointed = now

    async def _serve(self, pool: Pool, remote: Remote) -> None:
        seat = await self._seat(pool, remote)
        while seat.hunts:
            share = self._config.reduce.share
            spare = share * (self._hunted + self.casework.seconds) - self.casework.seconds
            costs = {label: self._cost(label) for label in self._ledger.progress.tallies}
            may_help = self._time_is_up or spare > self._config.reduce.time / 2
            if (self._time_is_up or spare >= 0) and await self.casework.employ(
                seat, costs, as_helper=may_help
            ):
                continue
            if self._time_is_up:
                break
            await self._hunt(seat)
        seat.retired = True

    async def _seat(self, pool: Pool, remote: Remote) -> Seat:
        """On a cluster, only the worker can say which compilers its machine has."""
        wanted = [target for target in self._targets if target.gpus in (0, pool.gpus)]
        while True:
            try:
                missing = await remote.call("missing", wanted)
                break
            except WorkerLost as lost:
                self.problems |= {
                    t.label: f"its workers die on start: {lost}" for t in pool.targets
                }
                await asyncio.sleep(1)
        self.problems |= missing
        runs = [target for target in wanted if target.label not in missing]
        self.seats.append(Seat(remote, [target for target in runs if target in pool.targets], runs))
        return self.seats[-1]

    async def _hunt(self, seat: Seat) -> None:
        work = self._next_slice(seat)
        if work is None:
            await asyncio.sleep(_TICK_SECONDS)
            return
        label, start = work.lead.label, time.monotonic()
        cases = work.cases if math.isfinite(work.cases) else 0
        promise = max(work.seconds, 3 * self._cost(label) or _COLD_SECONDS)
        self._promised[label] += promise
        self._promised_cases += cases
        try:
            self._gather(seat, work, await seat.remote.call("hunt", work))
        except WorkerLost:
            await asyncio.sleep(1)  # Ray restarts it; the next slice has other cases
        finally:
            self._promised[label] -= promise
            self._promised_cases -= cases
            self._hunted += time.monotonic() - start

    def _next_slice(self, seat: Seat) -> Slice | None:
        """For the target that has had the least time. Faster ones see its graphs as well."""
        progress, budget = self._ledger.progress, self._config.budget
        left = (budget.cases or math.inf) - progress.cases - self._promised_cases
        seconds = min(SLICE_SECONDS, (budget.time or math.inf) - progress.elapsed)
        if left <= 0 or seconds <= 0:
            return None
        lead = min(
            seat.hunts, key=lambda t: progress.tallies[t.label].seconds + self._promised[t.label]
        )
        followers = [t for t in seat.hunts if 0 < self._cost(t.label) < self._cost(lead.label)]
        unsupported = {
            target.label: frozenset(self._declined[target.label] - self._supported[target.label])
            for target in (lead, *followers)
        }
        progress.slices += 1
        turns = 2 * len(self._workers) * len(seat.hunts)  # so that every target gets some cases
        cases = min(left, math.ceil(budget.cases / turns)) if budget.cases else left
        seed = f"{self._config.seed}/{progress.slices}"
        known, entries = dict(self._ledger.causes), list(self._ledger.entries.values())
        bugs = [
            entry.bug.trial.case for entry in Random(seed).sample(entries, min(len(entries), 3))
        ]
        return Slice(lead, followers, seed, seconds, cases, unsupported, known, bugs)

    def _cost(self, label: str) -> float:
        """Seconds for one program; 0 before the first."""
        tally = self._ledger.progress.tallies[label]
        return tally.seconds / tally.programs if tally.programs else 0

    def _gather(self, seat: Seat, work: Slice, harvest: Harvest) -> None:
        progress = self._ledger.progress
        progress.cases += harvest.cases
        for label, tally in harvest.tallies.items():
            progress.tallies[label].add(tally)
            self._declined[label] |= harvest.declined[label]
        for label, supported in harvest.supported.items():
            self._supported[label] |= supported
        self._ledger.hit(harvest.hits)
        for finding in harvest.findings.values():
            self.casework.consider(finding)
        if harvest.fault:
            self._ledger.fault(harvest.fault)
        lead = work.lead.label
        self._barren[lead] = 0 if harvest.cases else self._barren[lead] + 1
        if self._barren[lead] >= _BARREN_SLICES:
            harvest.broken[lead] = (
                f"{lead} supports no graph that the `graph` settings allow; widen them"
            )
        self.problems |= harvest.broken
        for targets in (seat.hunts, seat.runs):
            targets[:] = [target for target in targets if target.label not in harvest.broken]
