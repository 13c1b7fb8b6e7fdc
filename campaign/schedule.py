"""Who hunts what next. Every target gets the same time, and workers share what they learn."""

import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from random import Random

from campaign.config import Config
from campaign.ledger import Ledger
from campaign.slices import Blame, Fact, Harvest, Slice
from campaign.staff import Seat

_SLICE_SECONDS = 2.0
_SLICES_PER_SECOND = 100  # on a large cluster slices are longer, so that no more come back
_COLD_SECONDS = 30  # expected of a first slice, so that not all workers warm up the same cache
_BARREN_SLICES = 5
_BUGS_TO_MUTATE = 3


class Schedule:
    def __init__(self, config: Config, ledger: Ledger) -> None:
        self._config, self._ledger = config, ledger
        self._facts: list[Fact] = []  # it only grows, so a worker is sent just the end of it
        self._held: set[Fact] = set()
        self._causes = 0  # of the ledger's, among the facts
        self._promised: dict[str, float] = defaultdict(float)  # seconds in slices under way
        self._promised_cases = 0.0

    def cost(self, label: str) -> float:
        """Seconds for one program; 0 before the first."""
        tally = self._ledger.progress.tallies[label]
        return tally.seconds / tally.programs if tally.programs else 0

    def next_slice(self, seat: Seat, workers: int) -> Slice | None:
        """For the target that has had the least time. Faster ones see its graphs as well."""
        progress, budget = self._ledger.progress, self._config.budget
        left = (budget.cases or math.inf) - progress.cases - self._promised_cases
        usual = max(_SLICE_SECONDS, workers / _SLICES_PER_SECOND)
        seconds = min(usual, (budget.time or math.inf) - progress.elapsed)
        if left <= 0 or seconds <= 0:
            return None
        lead = min(
            seat.hunts, key=lambda t: progress.tallies[t.label].seconds + self._promised[t.label]
        )
        followers = [t for t in seat.hunts if 0 < self.cost(t.label) < self.cost(lead.label)]
        progress.slices += 1
        turns = 2 * workers * len(seat.hunts)  # so that every target gets some cases
        cases = min(left, math.ceil(budget.cases / turns)) if budget.cases else left
        seed = f"{self._config.seed}/{progress.slices}"
        bugs = [bug.trial.case for bug in self._ledger.bugs.values()]
        bugs = Random(seed).sample(bugs, min(len(bugs), _BUGS_TO_MUTATE))
        return Slice(lead, followers, seed, seconds, cases, self._news(seat), bugs)

    @contextmanager
    def promising(self, work: Slice) -> Iterator[None]:
        """Count a slice against the budget while it is under way."""
        label, cases = work.lead.label, work.cases if math.isfinite(work.cases) else 0
        seconds = max(work.seconds, 3 * self.cost(label) or _COLD_SECONDS)
        self._promised[label] += seconds
        self._promised_cases += cases
        try:
            yield
        finally:
            self._promised[label] -= seconds
            self._promised_cases -= cases

    def gather(self, seat: Seat, work: Slice, harvest: Harvest) -> dict[str, str]:
        """Returns the targets that are of no use on this worker, and why."""
        progress, lead = self._ledger.progress, work.lead.label
        progress.cases += harvest.cases
        for label, tally in harvest.tallies.items():
            progress.tallies[label].add(tally)
            seat.versions |= dict.fromkeys([label], tally.version) if tally.versions else {}
        self._facts += (fact for fact in harvest.news if fact not in self._held)
        self._held.update(harvest.news)
        is_barren = not harvest.cases and not harvest.setback and work.seconds >= _SLICE_SECONDS
        seat.barren[lead] = seat.barren[lead] + 1 if is_barren else 0
        if seat.barren[lead] < _BARREN_SLICES or harvest.broken:
            return harvest.broken
        return {lead: f"{lead} supports no graph that the `graph` settings allow; widen them"}

    def _news(self, seat: Seat) -> list[Fact]:
        causes = self._ledger.causes
        if len(causes) > self._causes:
            self._facts += (Blame(*item) for item in islice(causes.items(), self._causes, None))
            self._causes = len(causes)
        news, seat.heard = self._facts[seat.heard :], len(self._facts)
        return news
