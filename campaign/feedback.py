"""What a worker learns as it hunts: which cases are worth mutating, and which generators pay."""

import math
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from random import Random

from graphs.case import Case

NEW_SYMPTOM, _NEW_PASS, _NEW_PAIR = 20.0, 5.0, 1.0  # rewards
_CORPUS_SIZE = 400
_MOST_PAIRS = 200_000
_RARE_FIRINGS = 30
_SWING = 2  # pay moves a generator's share of time by at most this factor


class Corpus:
    """Seeds and known bugs stay. Other cases enter by merit, and push out random ones."""

    def __init__(self, rng: Random, seeds: Sequence[Case]) -> None:
        self._rng, self._seeds = rng, list(seeds)
        self._learned: list[Case] = []
        self._pairs: set[tuple[str, str, str, str]] = set()
        self._firings: Counter[tuple[str, str]] = Counter()

    def parents(self, bugs: Sequence[Case]) -> Sequence[Case]:
        """One of the three kinds, so that none drowns in another."""
        kinds = [kind for kind in (self._seeds, bugs, *[self._learned] * 3) if kind]
        return self._rng.choice(kinds) if kinds else ()

    def add(self, case: Case) -> None:
        if len(self._learned) < _CORPUS_SIZE:
            self._learned.append(case)
        else:
            self._learned[self._rng.randrange(_CORPUS_SIZE)] = case

    def is_rare(self, label: str, fired: Iterable[str]) -> bool:
        return any(self._firings[label, name] < _RARE_FIRINGS for name in fired)

    def appraise(self, label: str, case: Case, fired: Iterable[str]) -> float:
        """The reward for a new pass, or for a new pair of operators in a pass that seldom fires."""
        graph = case.graph
        sources = (
            (graph.producers.get(name), node) for node in graph.nodes for name in node.inputs
        )
        pairs = {(source.op, node.op) for source, node in sources if source}
        if len(self._pairs) > _MOST_PAIRS:
            self._pairs.clear()
        reward = 0.0
        for name in set(fired):
            self._firings[label, name] += 1
            firings, before = self._firings[label, name], len(self._pairs)
            if firings < 100:
                self._pairs.update((label, name, *pair) for pair in pairs)
            novel = _NEW_PAIR / firings * (len(self._pairs) > before)
            reward = max(reward, _NEW_PASS if firings == 1 else novel)
        if self._rng.random() < 10 * reward:
            self.add(case)
        return reward


class Allotment:
    """Splits one target's time between generators: by their shares, tilted by what they find."""

    def __init__(self, shares: Mapping[str, float]) -> None:
        self._shares = {name: share for name, share in shares.items() if share}
        self.seconds: dict[str, float] = defaultdict(float)
        self.rewards: dict[str, float] = defaultdict(float)
        self._parts: dict[str, float] = defaultdict(float)  # seconds within those above

    @contextmanager
    def part(self, name: str) -> Iterator[None]:
        start = time.monotonic()
        try:
            yield
        finally:
            self._parts[name] += time.monotonic() - start

    def is_within(self, share: float, *names: str) -> bool:
        """Whether these activities, or parts of them, have had no more than this share of time."""
        spent = sum(self.seconds.get(name, self._parts[name]) for name in names)
        return spent <= share * sum(self.seconds.values())

    def share_of(self, part: str, activity: str) -> float:
        return self._parts[part] / (self.seconds[activity] or math.inf)

    def next(self) -> str:
        total = sum(self.seconds[name] for name in self._shares)
        usual = (sum(self.rewards[name] for name in self._shares) + NEW_SYMPTOM) / (total + 1)

        def due(name: str) -> float:
            pay = (self.rewards[name] + NEW_SYMPTOM) / (usual * self.seconds[name] + NEW_SYMPTOM)
            return self.seconds[name] / (self._shares[name] * min(max(pay, 1 / _SWING), _SWING))

        return min(self._shares, key=due)
