"""Decide what each worker fuzzes next, and add up what comes back."""

import math
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from itertools import islice
from random import Random

from tensorhunt.campaign.config.schema import Config
from tensorhunt.campaign.driver.shares import CompilerShares
from tensorhunt.campaign.driver.state import CampaignState
from tensorhunt.campaign.driver.workers import WorkerHandle
from tensorhunt.campaign.learning.news import PickledNews
from tensorhunt.campaign.learning.sharing import SharedLearning
from tensorhunt.campaign.own_functions.judging import WINDOWS
from tensorhunt.campaign.worker.source import SOURCES, CaseSource
from tensorhunt.campaign.worker.tasks import CauseNews, FuzzResult, FuzzTask, KeptCase, SeedNews
from tensorhunt.compilers.choices import Choices
from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.trial import Target
from tensorhunt.functions.case import FunctionCase

_TASK_SECONDS = 2.0
_TASKS_PER_SECOND = 100  # on a large cluster tasks are longer, so that no more come back
_COLD_SECONDS = 30  # expected of a first task, so that not all workers warm up the same cache
_FIRST_CASES = 8  # of such a task, since its time is not counted
_HEAD_START_SECONDS, _OPENING_TASK_SECONDS = 6, 1
_MOST_EMPTY_TASKS = 5
_BUGS_TO_MUTATE = 3
_REPLAY_SECONDS, _REPLAYS = 10, range(4, 33)  # of one task
_REPLAY_SHARE = 0.25  # of a target's time, after which the stored corpus is run no further


class Scheduler(ABC):
    """Makes the fuzzing tasks of a campaign. A subclass says which comes next."""

    def __init__(self, config: Config, state: CampaignState) -> None:
        self._config, self._state = config, state
        self.is_winding_down = False

    @property
    def is_done(self) -> bool:
        """Whether the budget of cases is spent."""
        return self._state.progress.cases >= (self._config.budget.cases or math.inf)

    def cost(self, label: str) -> float:
        """Return the seconds that one program takes on a target, or 0 before the first."""
        stats = self._state.progress.stats[label]
        return stats.seconds / stats.programs if stats.programs else 0

    @abstractmethod
    def next_task(self, worker: WorkerHandle, workers: Sequence[WorkerHandle]) -> FuzzTask | None:
        """Return None if there is nothing for this worker just now."""

    @abstractmethod
    def promising(self, task: FuzzTask) -> AbstractContextManager[None]:
        """Mark the time for which a task is under way. It ends with an exception if it is lost."""

    @abstractmethod
    def add_result(
        self, worker: WorkerHandle, task: FuzzTask, result: FuzzResult
    ) -> list[FuzzResult]:
        """Count a result. Returns the results whose findings are to be taken up now."""

    def useless_targets(
        self, worker: WorkerHandle, task: FuzzTask, result: FuzzResult
    ) -> dict[str, str]:
        """Name the targets that a result shows to be of no use on this worker, and say why."""
        lead = task.lead.label
        if task.cases and not task.replays:
            is_empty = not result.cases and not result.setback and task.seconds >= _TASK_SECONDS
            worker.empty_tasks[lead] = worker.empty_tasks[lead] + 1 if is_empty else 0
        if worker.empty_tasks[lead] < _MOST_EMPTY_TASKS or result.broken:
            return result.broken
        return {lead: f"{lead} supports no case that `generators` and `graph` allow; widen them"}

    def add_windows(self, windows: Sequence[FunctionCase]) -> None:  # noqa: B027
        """Have windows of the user's functions run once on each target, and join the seeds."""

    def save(self) -> None:  # noqa: B027 (a repeatable campaign stores nothing)
        """Store what later campaigns are to start from."""

    def _count(self, result: FuzzResult) -> None:
        self._state.progress.cases += result.cases
        for label, stats in result.stats.items():
            self._state.progress.stats[label].add(stats)

    def _other_builds(self, worker: WorkerHandle, lead: Target) -> list[Target]:
        return [build for build in self._config.other_builds(lead) if build in worker.available]


class TaskScheduler(Scheduler):
    """Gives every target its share of time, and tells each worker what the others have learned."""

    def __init__(self, config: Config, state: CampaignState) -> None:
        super().__init__(config, state)
        self._learning = SharedLearning(config, state.journal.home)
        self._causes = 0  # how many of the index's causes are in the news
        self._regressions: set[CauseNews] = set()  # likewise
        self._promised: dict[str, float] = defaultdict(float)  # seconds in tasks under way
        self._promised_cases = 0.0
        self._shares = CompilerShares(state.bugs)
        self._start_up: dict[str, float] = defaultdict(float)  # overruns of workers' first tasks
        self._started: set[tuple[WorkerHandle, str]] = set()
        self._windows: dict[str, list[FunctionCase]] = defaultdict(list)  # by framework
        stats = state.progress.stats.items()  # a resumed campaign skips as many as it has run
        self._windows_run = Counter({label: own.makers[WINDOWS] for label, own in stats})

    def next_task(self, worker: WorkerHandle, workers: Sequence[WorkerHandle]) -> FuzzTask | None:
        """Make a task for the target that is most behind. Faster ones run its cases too."""
        progress, budget = self._state.progress, self._config.budget
        left = (budget.cases or math.inf) - progress.cases - self._promised_cases
        usual = max(_TASK_SECONDS, len(workers) / _TASKS_PER_SECOND)
        seconds = min(usual, (budget.time or math.inf) - progress.elapsed)
        if left <= 0 or seconds <= 0:
            return None
        lead = self._next_lead(worker)
        if self._learning.waits_for_release(lead):
            return FuzzTask(lead, (), "", seconds=0, cases=0)  # this only starts the compiler
        progress.tasks += 1
        if is_opening := self._shares.charged[lead.label] < self._head_start_of(lead, worker):
            seconds = min(seconds, _OPENING_TASK_SECONDS)
        turns = 2 * len(workers) * len(worker.targets)  # so that every target gets some cases
        cases = min(left, math.ceil(budget.cases / turns)) if budget.cases else left
        if (worker, lead.label) not in self._started:
            cases = min(cases, _FIRST_CASES)
        seed, news = f"{self._config.seed}/{progress.tasks}", self._unsent_news(worker)
        task = FuzzTask(lead, (), seed, seconds, cases, news)
        if replays := self._replays(lead, cases, len(worker.targets)):
            return replace(task, replays=replays)
        found = (bug.trial.case for bug in self._state.bugs.values())
        bugs = [case for case in found if SOURCES.get(case.form, CaseSource).mutates_bugs]
        return replace(
            task,
            followers=self._followers(worker, lead),
            bugs=Random(seed).sample(bugs, min(len(bugs), _BUGS_TO_MUTATE)),
            yields=self._learning.yields(lead.label),
            is_opening=is_opening,
            stretch=self._learning.next_stretch(lead.label),
        )

    @contextmanager
    def promising(self, task: FuzzTask) -> Iterator[None]:
        """Count a task against the budget while it is under way."""
        label, cases = task.lead.label, task.cases if math.isfinite(task.cases) else 0
        seconds = max(task.seconds, 3 * self.cost(label) or _COLD_SECONDS)
        self._promised[label] += seconds
        self._promised_cases += cases
        try:
            with self._learning.lending(task):
                yield
        finally:
            self._promised[label] -= seconds
            self._promised_cases -= cases

    def add_result(
        self, worker: WorkerHandle, task: FuzzTask, result: FuzzResult
    ) -> list[FuzzResult]:
        lead = task.lead.label
        seconds = {label: stats.seconds for label, stats in result.stats.items()}
        if lead in seconds and (worker, lead) not in self._started:
            self._start_up[lead] += max(seconds[lead] - task.seconds, 0)
            seconds[lead] = min(seconds[lead], task.seconds)  # it could use up a short campaign
            self._started |= {(worker, lead)} if task.cases else set()
        for label, spent in seconds.items():
            self._shares.charge(label, spent)
        self._count(result)
        for target in (task.lead, *task.followers):
            if target.label in result.stats and result.stats[target.label].versions:
                self._learning.add(target, result, self._state.progress.stats[target.label])
        self._learning.add_stretch(task, result, self._state.progress.stats[lead])
        return [result]

    def add_windows(self, windows: Sequence[FunctionCase]) -> None:
        self._learning.news.add(map(SeedNews, windows))
        for window in windows:
            self._windows[window.framework].append(window)

    def save(self) -> None:
        self._learning.save()

    def _followers(self, worker: WorkerHandle, lead: Target) -> list[Target]:
        """List the other builds, and the faster targets unless the cases are aimed at the lead."""
        builds = self._other_builds(worker, lead)
        faster = (t for t in worker.targets if 0 < self.cost(t.label) < self.cost(lead.label))
        others = (
            t for t in faster if not self._has_own_generator(t) and t not in self._config.builds
        )
        return builds if self._config.focus.passes else [*builds, *others]

    def _has_own_generator(self, target: Target) -> bool:
        """Whether it gets functions, whose share of its time the graphs of others would take."""
        return bool(self._config.function_generators(adapter_for(target.name)))

    def _replays(self, lead: Target, cases: float, targets: int) -> list[KeptCase]:
        cost, stats = self.cost(lead.label), self._state.progress.stats[lead.label]
        count = min(max(int(_REPLAY_SECONDS / cost) if cost else 0, _REPLAYS[0]), _REPLAYS[-1])
        allowed = _REPLAY_SHARE * (self._config.budget.time or math.inf) / targets
        has_time = stats.activities.get("replaying", 0) - self._start_up[lead.label] < allowed
        count = int(min(count, cases))
        stored = self._learning.take_replays(lead.label, count, with_corpus=has_time)
        return stored or self._take_windows(lead, count)

    def _take_windows(self, lead: Target, count: int) -> list[KeptCase]:
        """Hand out windows that the target has not run, unless they have had their share."""
        start, stats = self._windows_run[lead.label], self._state.progress.stats[lead.label]
        if start > _REPLAY_SHARE * stats.programs:
            return []
        framework = getattr(adapter_for(lead.name), "framework", "")
        windows = self._windows[framework][start : start + count]
        self._windows_run[lead.label] += len(windows)
        return [KeptCase(window, Choices()) for window in windows]

    def _next_lead(self, worker: WorkerHandle) -> Target:
        """Pick the target that has had the least of its share, counting the tasks under way."""
        if self.is_winding_down and all(self.cost(target.label) for target in worker.targets):
            return min(worker.targets, key=lambda target: self.cost(target.label))

        def time_had(target: Target) -> float:
            had = self._shares.charged[target.label] + self._promised[target.label]
            return had - self._head_start_of(target, worker)

        return min(worker.targets, key=time_had)

    def _head_start_of(self, target: Target, worker: WorkerHandle) -> float:
        """Return a target's head start in seconds. The first gets one, so that bugs come early."""
        budget = self._config.budget.time or 0
        return min(budget / 50, _HEAD_START_SECONDS) if target is worker.targets[0] else 0

    def _unsent_news(self, worker: WorkerHandle) -> PickledNews:
        news, causes, against = self._learning.news, self._state.index.causes, self._config.against
        news.add(CauseNews(*item) for item in islice(causes.items(), self._causes, None))
        self._causes = len(causes)
        if against:
            items = self._state.regressions(against).causes.items()
            regressions = {CauseNews(cause, bug, is_regression=True) for cause, bug in items}
            news.add(regressions - self._regressions)
            self._regressions |= regressions
        unsent, worker.news_position = news.since(worker.news_position)
        return unsent
