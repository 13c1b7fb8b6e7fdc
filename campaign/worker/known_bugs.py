"""Recognize known bugs, and avoid those that are hit often, so that they cannot eat the budget."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from tensorhunt.campaign.worker.tasks import CauseNews
from tensorhunt.graphs.forms import AnyCase, Operation
from tensorhunt.graphs.patterns import Pattern
from tensorhunt.triage.dedup.index import BugIndex

_LEAST_HITS = 2
_LEAST_RATE = 0.2
_UNFILTERED_SHARE = 0.1  # of cases, since another bug may need the same nodes as a known one


@dataclass(frozen=True)
class KnownBugs:
    """The causes that a worker has been told of.

    A case that passes on the build that `against` names cannot have a bug that both builds share,
    however alike the two look. So it is held against the regressions alone.
    """

    all: BugIndex = field(default_factory=BugIndex)
    regressions: BugIndex = field(default_factory=BugIndex)

    def learn(self, news: CauseNews) -> None:
        (self.regressions if news.is_regression else self.all).add(news.bug, causes=[news.cause])


class KnownBugFilter:
    """Learns, on a worker, which patterns often hit a known bug, so that generators avoid them.

    The patterns name dtypes, so a bug of int32 costs no coverage of float32.
    """

    def __init__(self) -> None:
        self._runs: Counter[Pattern] = Counter()  # since its first hit
        self._hits: Counter[Pattern] = Counter()
        self._made: Counter[bool] = Counter()  # cases, by whether the filter was on

    @property
    def is_on(self) -> bool:
        """Whether to filter the next batch. Chance would not even out on a slow compiler."""
        return self._made[False] >= _UNFILTERED_SHARE * self._made.total()

    @property
    def avoided(self) -> frozenset[Pattern]:
        return frozenset(
            pattern
            for pattern, hits in self._hits.items()
            if hits >= max(_LEAST_HITS, _LEAST_RATE * self._runs[pattern])
        )

    def count_made(self, cases: int) -> None:
        self._made[self.is_on] += cases

    def count_run(self, case: AnyCase) -> None:
        possible = (pattern for pattern in self._hits if case.features.issuperset(pattern.labels))
        self._runs.update(p for p in possible if any(p.occurrences(case.operations, case.feature)))

    def count_hit(self, case: AnyCase, occurrence: Sequence[Operation]) -> None:
        if occurrence:  # a bug that is recognized by its edit has none
            self._hits[Pattern.of(occurrence, case.feature)] += 1
