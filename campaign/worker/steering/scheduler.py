"""Share one target's time between the generators and the other activities of a worker."""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from tensorhunt.campaign.worker.tasks import Yield
from tensorhunt.generators.registry import FUNCTION_GENERATORS

NEW_SYMPTOM = 20.0  # the reward for one
_MOST_TILT = 4  # rewards move a generator's share of time by at most this factor


class TimeSpent:
    """A worker's seconds on each generator and side activity for a target, to keep their shares."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self.seconds: dict[str, float] = defaultdict(float)
        self._parts: dict[str, float] = defaultdict(float)  # of those activities

    @contextmanager
    def activity(self, name: str) -> Iterator[None]:
        yield from self._timing(self.seconds, name)

    @contextmanager
    def part(self, name: str) -> Iterator[None]:
        yield from self._timing(self._parts, name)

    def is_within(self, share: float, part: str) -> bool:
        """Whether a side activity has had no more than this share of time.

        Functions have no side activities, so their time does not count.
        """
        spent = self._parts[part]
        whole = sum(s for name, s in self.seconds.items() if name not in FUNCTION_GENERATORS)
        return spent <= share * whole

    def share_of(self, part: str, activity: str) -> float:
        return self._parts[part] / (self.seconds[activity] or math.inf)

    def _timing(self, totals: dict[str, float], name: str) -> Iterator[None]:
        start = self._clock()
        try:
            yield
        finally:
            totals[name] += self._clock() - start


class GeneratorScheduler:
    """Picks the generator to run next, so that each gets its share of a worker's time."""

    def __init__(self, spent: TimeSpent) -> None:
        self._spent, self._batches = spent, 0

    def next(self, shares: Mapping[str, float]) -> str:
        """Pick the one that is furthest behind its share, counting half of its next batch."""
        seconds = self._spent.seconds
        half_batch = (sum(seconds[name] for name in shares) or 1) / (self._batches or 1) / 2
        self._batches += 1
        return min(shares, key=lambda name: (seconds[name] + half_batch) / shares[name])


def tilted(shares: Mapping[str, float], yields: Mapping[str, Yield]) -> dict[str, float]:
    """Move the config's shares towards the generators that earn the most rewards in their time."""
    own = {name: yields.get(name, Yield()) for name in shares}
    rewards, seconds = map(sum, zip(*own.values(), strict=True))
    usual_rate = (rewards + NEW_SYMPTOM) / (seconds + 1)

    def tilt(earned: Yield) -> float:
        ratio = (earned.reward + NEW_SYMPTOM) / (usual_rate * earned.seconds + NEW_SYMPTOM)
        return float(min(max(ratio, 1 / _MOST_TILT), _MOST_TILT))

    return {name: share * tilt(own[name]) for name, share in shares.items()}
