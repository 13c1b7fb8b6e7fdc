"""Schedule a campaign so that its seed and its budget of cases decide all that it runs.

The tasks are fixed in advance, a worker starts each one afresh, and results count in the tasks'
order, whichever comes back first.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from tensorhunt.campaign.config.schema import Config
from tensorhunt.campaign.driver.schedule import Scheduler
from tensorhunt.campaign.driver.state import CampaignState
from tensorhunt.campaign.driver.workers import WorkerHandle
from tensorhunt.campaign.logs import log
from tensorhunt.campaign.worker.tasks import FuzzResult, FuzzTask
from tensorhunt.compilers.trial import Target

LISTING = "cases.txt"
_MOST_CASES = 64  # of one task
_LEAST_TASKS = 4  # for each target
_MOST_AHEAD = 10  # tasks for each worker, whose results may wait for an earlier one
_MOST_LOSSES = 3  # of workers to one task


class RepeatableScheduler(Scheduler):
    """Hands out fixed tasks, in which the targets take turns, and lists their programs."""

    def __init__(self, config: Config, state: CampaignState, targets: Sequence[Target]) -> None:
        super().__init__(config, state)
        self._targets, self._budget = targets, config.budget.cases or 0
        self._size = min(math.ceil(self._budget / len(targets) / _LEAST_TASKS), _MOST_CASES)
        self._total = math.ceil(self._budget / self._size)
        self._made = state.progress.tasks  # which counts the tasks whose results are in
        self._waiting: list[int] = []  # the numbers of tasks that no worker has
        self._results: dict[int, FuzzResult] = {}  # that wait for an earlier one
        self._losses: Counter[int] = Counter()
        self._listing = state.journal.folder / LISTING
        self._cut_listing()

    @property
    def is_done(self) -> bool:
        return self._state.progress.tasks >= self._total

    def next_task(self, worker: WorkerHandle, workers: Sequence[WorkerHandle]) -> FuzzTask | None:
        """Hand out the earliest task that this worker can run."""
        ahead = self._state.progress.tasks + _MOST_AHEAD * len(workers)
        while self._made < min(self._total, ahead):
            self._waiting.append(self._made)
            self._made += 1
        for number in sorted(self._waiting):
            lead = self._targets[number % len(self._targets)]
            is_hopeless = self._losses[number] >= _MOST_LOSSES or not _may_run(lead, workers)
            if lead in worker.targets or is_hopeless:
                self._waiting.remove(number)
                cases = 0 if is_hopeless else min(self._size, self._budget - number * self._size)
                lead = worker.targets[0] if is_hopeless else lead
                seed, builds = f"{self._config.seed}/{number}", self._other_builds(worker, lead)
                return FuzzTask(lead, builds, seed, math.inf, cases)
        return None

    @contextmanager
    def promising(self, task: FuzzTask) -> Iterator[None]:
        try:
            yield
        except Exception:
            self._losses[_number(task)] += 1
            self._waiting.append(_number(task))
            raise

    def add_result(
        self, worker: WorkerHandle, task: FuzzTask, result: FuzzResult
    ) -> list[FuzzResult]:
        """Hold a result back until all earlier ones are in. A task that was cut short is redone."""
        if result.setback or result.broken:
            self._waiting.append(_number(task))
            return []
        self._results[_number(task)] = result
        progress, released = self._state.progress, []
        while progress.tasks in self._results:
            released.append(next_result := self._results.pop(progress.tasks))
            self._count(next_result)
            self._add_to_listing(progress.tasks, next_result.listing)
            progress.tasks += 1
        return released

    def _add_to_listing(self, task: int, lines: Sequence[str]) -> None:
        try:
            with self._listing.open("a", encoding="utf-8") as file:
                file.writelines(f"{task} {line}\n" for line in lines)
        except OSError as error:
            log.warning("%s is incomplete: %s", self._listing, error.strerror)

    def _cut_listing(self) -> None:
        """Drop the lines of tasks that a resumed campaign runs again."""
        with suppress(OSError, ValueError), self._listing.open("r+b") as file:
            kept = (line for line in file if int(line.split()[0]) < self._made)
            file.truncate(sum(map(len, kept)))


def _number(task: FuzzTask) -> int:
    return int(task.seed.rpartition("/")[2])


def _may_run(target: Target, workers: Sequence[WorkerHandle]) -> bool:
    """Whether some worker has the target, or has yet to say."""
    return any(
        target in worker.targets
        if worker.state == "working"
        else worker.state != "retired" and not worker.has_no_room
        for worker in workers
    )
