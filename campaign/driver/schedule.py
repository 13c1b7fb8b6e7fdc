"""Decide what each worker fuzzes next, and pass on what the others have learned."""

import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from random import Random

from campaign.config.schema import Config
from campaign.driver.state import CampaignState
from campaign.driver.workers import WorkerHandle
from campaign.worker.tasks import CauseNews, FuzzResult, FuzzTask, News
from compilers.registry import adapter_for
from compilers.trial import Target

_TASK_SECONDS = 2.0
_TASKS_PER_SECOND = 100  # on a large cluster tasks are longer, so that no more come back
_COLD_SECONDS = 30  # expected of a first task, so that not all workers warm up the same cache
_MOST_EMPTY_TASKS = 5
_BUGS_TO_MUTATE = 3


class TaskScheduler:
    """Makes the fuzzing tasks, so that every target gets the same time, and adds up the results."""

    def __init__(self, config: Config, state: CampaignState) -> None:
        self._config, self._state = config, state
        self._news: list[News] = []  # it only grows, so a worker is sent just the end of it
        self._listed: set[News] = set()
        self._causes = 0  # how many of the index's causes are in the news
        self._promised: dict[str, float] = defaultdict(float)  # seconds in tasks under way
        self._promised_cases = 0.0
        self._start_up: dict[str, float] = defaultdict(float)  # overruns of workers' first tasks

    def cost(self, label: str) -> float:
        """Return the seconds that one program takes on a target, or 0 before the first."""
        stats = self._state.progress.stats[label]
        return stats.seconds / stats.programs if stats.programs else 0

    def next_task(self, worker: WorkerHandle, workers: int) -> FuzzTask | None:
        """Make a task for the target that has had the least time. Faster ones run its cases too."""
        progress, budget = self._state.progress, self._config.budget
        left = (budget.cases or math.inf) - progress.cases - self._promised_cases
        usual = max(_TASK_SECONDS, workers / _TASKS_PER_SECOND)
        seconds = min(usual, (budget.time or math.inf) - progress.elapsed)
        if left <= 0 or seconds <= 0:
            return None
        lead = min(worker.targets, key=lambda target: self._time_had(target.label))
        faster = (t for t in worker.targets if 0 < self.cost(t.label) < self.cost(lead.label))
        followers = [target for target in faster if not self._has_own_generator(target)]
        progress.tasks += 1
        turns = 2 * workers * len(worker.targets)  # so that every target gets some cases
        cases = min(left, math.ceil(budget.cases / turns)) if budget.cases else left
        seed = f"{self._config.seed}/{progress.tasks}"
        bugs = [bug.trial.case for bug in self._state.bugs.values()]
        bugs = Random(seed).sample(bugs, min(len(bugs), _BUGS_TO_MUTATE))
        return FuzzTask(lead, followers, seed, seconds, cases, self._unsent_news(worker), bugs)

    @contextmanager
    def promising(self, task: FuzzTask) -> Iterator[None]:
        """Count a task against the budget while it is under way."""
        label, cases = task.lead.label, task.cases if math.isfinite(task.cases) else 0
        seconds = max(task.seconds, 3 * self.cost(label) or _COLD_SECONDS)
        self._promised[label] += seconds
        self._promised_cases += cases
        try:
            yield
        finally:
            self._promised[label] -= seconds
            self._promised_cases -= cases

    def add_result(
        self, worker: WorkerHandle, task: FuzzTask, result: FuzzResult
    ) -> dict[str, str]:
        """Count a result. Returns the targets that are of no use on this worker, and why."""
        progress, lead = self._state.progress, task.lead.label
        progress.cases += result.cases
        if lead in result.stats and lead not in worker.empty_tasks:  # it has not led here before
            self._start_up[lead] += max(result.stats[lead].seconds - task.seconds, 0)
        for label, stats in result.stats.items():
            progress.stats[label].add(stats)
            if stats.versions:
                worker.versions[label] = stats.version
        self._news += (item for item in result.news if item not in self._listed)
        self._listed.update(result.news)
        is_empty = not result.cases and not result.setback and task.seconds >= _TASK_SECONDS
        worker.empty_tasks[lead] = worker.empty_tasks[lead] + 1 if is_empty else 0
        if worker.empty_tasks[lead] < _MOST_EMPTY_TASKS or result.broken:
            return result.broken
        return {lead: f"{lead} supports no case that `generators` and `graph` allow; widen them"}

    def _has_own_generator(self, target: Target) -> bool:
        """Whether it gets functions, whose share of its time the graphs of others would take."""
        functions = adapter_for(target.name).functions
        return bool(functions and self._config.generators.get(functions.framework))

    def _time_had(self, label: str) -> float:
        """Count the tasks under way, but not the start-up: it could use up a short campaign."""
        seconds = self._state.progress.stats[label].seconds + self._promised[label]
        return seconds - self._start_up[label]

    def _unsent_news(self, worker: WorkerHandle) -> list[News]:
        causes = self._state.index.causes
        if len(causes) > self._causes:
            self._news += (CauseNews(*item) for item in islice(causes.items(), self._causes, None))
            self._causes = len(causes)
        news, worker.news_sent = self._news[worker.news_sent :], len(self._news)
        return news
