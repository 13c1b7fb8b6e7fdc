"""Share one target's time between the generators and the other activities of a worker."""

import math
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from generators import FUNCTION_GENERATORS

NEW_SYMPTOM = 20.0  # the reward for one
_MOST_TILT = 2  # rewards move a generator's share of time by at most this factor


class TimeSpent:
    """A worker's seconds on each generator and side activity for a target, to keep their shares."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = defaultdict(float)
        self._parts: dict[str, float] = defaultdict(float)  # of those activities

    @contextmanager
    def part(self, name: str) -> Iterator[None]:
        start = time.monotonic()
        try:
            yield
        finally:
            self._parts[name] += time.monotonic() - start

    def is_within(self, share: float, part: str) -> bool:
        """Whether a side activity has had no more than this share of time.

        Functions have no side activities, so their time does not count.
        """
        spent = self._parts[part]
        whole = sum(s for name, s in self.seconds.items() if name not in FUNCTION_GENERATORS)
        return spent <= share * whole

    def share_of(self, part: str, activity: str) -> float:
        return self._parts[part] / (self.seconds[activity] or math.inf)


class GeneratorScheduler:
    """Picks the generator to run next: by the config's shares, tilted towards those that find."""

    def __init__(self, shares: Mapping[str, float]) -> None:
        self.shares = {name: share for name, share in shares.items() if share}
        self.rewards: dict[str, float] = defaultdict(float)
        self._batches = 0

    def next(self, spent: TimeSpent) -> str:
        """Pick the one that is furthest behind its share, counting half of its next batch."""
        total = sum(spent.seconds[name] for name in self.shares)
        half_batch = (total or 1) / (self._batches or 1) / 2
        self._batches += 1
        usual_rate = (sum(self.rewards[name] for name in self.shares) + NEW_SYMPTOM) / (total + 1)

        def used(name: str) -> float:
            seconds = spent.seconds[name]
            tilt = (self.rewards[name] + NEW_SYMPTOM) / (usual_rate * seconds + NEW_SYMPTOM)
            share = self.shares[name] * min(max(tilt, 1 / _MOST_TILT), _MOST_TILT)
            return (seconds + half_batch) / share

        return min(self.shares, key=used)
