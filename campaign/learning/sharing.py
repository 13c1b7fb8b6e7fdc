"""Collect what the workers learn, pass it on to them all, and begin with what is stored."""

from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from tensorhunt.campaign.config.schema import Config
from tensorhunt.campaign.learning.earlier_bugs import EarlierBug, earlier_bugs
from tensorhunt.campaign.learning.lessons import LessonFolder, Lessons
from tensorhunt.campaign.learning.news import NewsFeed
from tensorhunt.campaign.worker.stats import TargetStats
from tensorhunt.campaign.worker.tasks import (
    CaseNews,
    FeatureNews,
    FuzzResult,
    FuzzTask,
    KeptCase,
    Yield,
)
from tensorhunt.compilers.trial import Target
from tensorhunt.generators.registry import SWEEP
from tensorhunt.graphs.forms import origin_from


class SharedLearning:
    """The lessons of each target's release, the news for workers, and the cases to run first."""

    def __init__(self, config: Config, home: Path) -> None:
        self._config, self._home = config, home
        self._bugs = list(earlier_bugs(home))
        self._releases: dict[str, tuple[Target, str]] = {}  # by label, once a worker has told it
        self._lessons: dict[str, Lessons] = {}
        self._bugs_to_try: dict[str, deque[EarlierBug]] = defaultdict(deque)
        self._corpus_to_run: dict[str, deque[KeptCase]] = defaultdict(deque)
        self._features: set[FeatureNews] = set()
        self._lent: dict[str, list[int | None]] = defaultdict(list)  # stretches of the sweep
        self.news = NewsFeed()

    def waits_for_release(self, target: Target) -> bool:
        """Whether something is stored for the compiler, and its release must say what applies."""
        return target.label not in self._lessons and (
            LessonFolder(self._home, target).exists() or bool(self._bugs_of(target))
        )

    def yields(self, label: str) -> Mapping[str, Yield]:
        return dict(self._lessons[label].yields) if label in self._lessons else {}

    def next_stretch(self, label: str) -> int | None:
        """Find the first stretch of a target's sweep that is neither done nor lent to a worker."""
        if label not in self._lessons or SWEEP not in self._config.usable_generators:
            return None
        return self._lessons[label].sweep.first_open(self._lent[label])

    @contextmanager
    def lending(self, task: FuzzTask) -> Iterator[None]:
        """Keep a task's stretch from other workers. If the task is lost, it stays set aside."""
        self._lent[task.lead.label].append(task.stretch)
        yield
        self._lent[task.lead.label].remove(task.stretch)

    def add_stretch(self, task: FuzzTask, result: FuzzResult, totals: TargetStats) -> None:
        """Note that a task has run its stretch, if it has.

        After a fault the stretch is left to the next campaign, so that the sweep gets past it.
        """
        if task.stretch is not None and result.stretches:
            place = self._lessons[task.lead.label].sweep
            place.mark_done(task.stretch, result.stretches)
            totals.sweep_rounds = place.rounds
        elif result.fault:
            self._lent[task.lead.label].append(task.stretch)

    def take_replays(self, label: str, count: int, *, with_corpus: bool) -> list[KeptCase]:
        """Hand out the bugs of other releases, and then the corpus that reaches the most passes."""
        bugs, corpus = self._bugs_to_try[label], self._corpus_to_run[label]
        taken: list[KeptCase] = []
        while bugs and len(taken) < count:
            bug = bugs.popleft()
            self._lessons[label].tried.append(bug.folder.name)
            taken += filter(None, [bug.case()])
        while with_corpus and corpus and len(taken) < count:
            kept = corpus.popleft()
            case: Any = kept.case
            origin = origin_from("corpus", case)
            taken.append(replace(kept, case=replace(case, origin=origin, rules=())))
        return taken

    def add(self, target: Target, result: FuzzResult, totals: TargetStats) -> None:
        """Take in what a task has shown of one target. `totals` are the campaign's counts."""
        label, stats = target.label, result.stats[target.label]
        if label not in self._lessons:
            self._open(target, stats.version, totals)
        lessons = self._lessons[label]
        for generator in self._config.generators:
            reward = result.rewards[label].get(generator, 0)
            if seconds := stats.activities.get(generator, 0):  # or it has only followed
                lessons.add_yield(generator, reward, seconds)
        for item in (item for item in result.news if item.label == label):
            if isinstance(item, CaseNews):
                self.news.add([item] if lessons.keep(item.kept) else [])
            elif item not in self._features:
                self._add_feature(item)

    def save(self) -> None:
        for label, (target, version) in self._releases.items():
            LessonFolder(self._home, target).save(version, self._lessons[label])

    def _open(self, target: Target, version: str, totals: TargetStats) -> None:
        label, lessons = target.label, LessonFolder(self._home, target).load(version)
        self._releases[label], self._lessons[label] = (target, version), lessons
        self.news.add(FeatureNews(label, version, f, False, True) for f in lessons.unsupported)
        self.news.add(CaseNews(label, kept) for kept in lessons.cases)
        self._bugs_to_try[label] += (
            bug
            for bug in self._bugs_of(target)
            if bug.summary.get("version") != version and bug.folder.name not in lessons.tried
        )
        wanted = self._config.focus.names or totals.never_fired
        self._corpus_to_run[label] += lessons.covering(wanted)

    def _add_feature(self, item: FeatureNews) -> None:
        self._features.add(item)
        self.news.add([item])
        if item.version == self._releases[item.label][1]:
            unsupported = self._lessons[item.label].unsupported
            has_run = item._replace(ran=True) in self._features
            (unsupported.discard if has_run else unsupported.add)(item.feature)

    def _bugs_of(self, target: Target) -> Sequence[EarlierBug]:
        place = target.name, target.device
        return [b for b in self._bugs if (b.summary["compiler"], b.summary["device"]) == place]
