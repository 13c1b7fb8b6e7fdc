"""The search for a smaller failing value, which serves cases, scripts and sets of passes alike.

Invariant: `best` has passed the test, and only ever moves down the order of `size`. So a search
ends, and may be stopped at any moment.
"""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

T = TypeVar("T")
Item = TypeVar("Item", bound=Hashable)

# An edit is a function and not a result, so that those that succeed side by side can be merged.
Edit = Callable[[T], T | None]
Without = Callable[[T, frozenset[Item]], T | None]
_STILL_NEEDED = 0.9  # the chance that an item is needed again, if it once was


class OutOfTime(Exception):
    """Raised inside a reduction's search when it reaches its deadline."""


@dataclass(frozen=True)
class Problem(Generic[T]):
    """What a reduction's search must know of its candidates: how to test and to order them."""

    test: Callable[[T], Awaitable[bool]]  # whether a candidate still fails in the same way
    key: Callable[[T], Hashable]  # equal for candidates that need only one test
    size: Callable[[T], Any]  # the "simpler than" order
    width: Callable[[], int] = lambda: 1  # how many tests can run at once, just now
    on_improvement: Callable[[T], None] = lambda best: None


class Search(Generic[T]):
    """The engine of every reduction: it keeps the smallest failing candidate, and tests edits."""

    def __init__(self, problem: Problem[T], start: T, deadline: float = math.inf) -> None:
        """`deadline` is on the monotonic clock, and may be moved while the search runs."""
        self.problem, self.best, self.deadline = problem, start, deadline
        self.runs = 0
        self._once_needed: set[Hashable] = set()
        self._results: dict[Hashable, asyncio.Future[bool]] = {}

    async def settle(self, passes: Sequence[Callable[["Search[T]"], Awaitable[None]]]) -> bool:
        """Run the passes until none helps. Returns False if time ran out first."""
        with suppress(OutOfTime):
            while True:
                before = self.best
                for pass_ in passes:
                    await pass_(self)
                if self.best is before:
                    return True
        return False

    async def attempt(self, edits: Sequence[Edit[T]]) -> list[bool]:
        """Test the edits side by side, and adopt as many as work together. Tells which worked."""
        candidates = [self._simpler(edit) for edit in edits]
        passed = await self._test(candidates)
        winners = [
            (c, e)
            for c, e, ok in zip(candidates, edits, passed, strict=True)
            if ok and c is not None
        ]
        winners.sort(key=lambda winner: self.problem.size(winner[0]))
        if winners:
            self._adopt(winners[0][0])
        if len(winners) > 1:
            rest = [edit for _, edit in winners[1:]]
            if not any(await self.attempt([_chain(rest)])) and len(rest) > 1:
                await self.attempt(rest)
        return passed

    async def sweep(self, *proposers: Callable[[T], Iterable[Edit[T]]]) -> None:
        """Try each edit once, in order. Each proposer is asked about the best when its turn comes.

        No lane waits for another. A success that another has overtaken is tried again on top.
        """
        edits = (edit for propose in proposers for edit in list(propose(self.best)))

        async def lane() -> None:
            for edit in edits:
                while (candidate := self._simpler(edit)) is not None:
                    base = self.best
                    if not (await self._test([candidate]))[0]:
                        break
                    if self.best is base:
                        self._adopt(candidate)
                        break

        lanes = (lane() for _ in range(self.problem.width()))
        for result in await asyncio.gather(*lanes, return_exceptions=True):
            if result is not None:  # it is raised only now, so that no test is left running
                raise result

    async def truncate(self, items: Sequence[Item], without: Without[T, Item]) -> Sequence[Item]:
        """Keep the shortest start of `items` that still fails, by bisection, and return it."""
        enough, too_few = len(items), 0
        while enough - too_few > 1:
            parts = min(self.problem.width() + 1, enough - too_few)
            cuts = [too_few + (enough - too_few) * part // parts for part in range(1, parts)]
            edits = [_removal(without, frozenset(items[cut:])) for cut in cuts]
            passed = await self.attempt(edits)
            enough = min((cut for cut, ok in zip(cuts, passed, strict=True) if ok), default=enough)
            too_few = max((cut for cut in cuts if cut < enough), default=too_few)
        return items[:enough]

    async def remove(
        self,
        items: Callable[[T], Sequence[Item]],
        without: Without[T, Item],
        chances: Callable[[T], Mapping[Item, float]] | None = None,
    ) -> None:
        """Remove items by probabilistic delta debugging: try the subset that promises most.

        Each item has a chance of being needed, which the caller may know better than we do. A
        failed removal raises the chances of its items, until one that fails alone is certain.
        Repeat the call for a result that is 1-minimal: it tries those again, one by one.
        """
        start = items(self.best)
        needed = dict.fromkeys(start, min(0.3, 2 / max(len(start), 1)))
        needed |= chances(self.best) if chances else {}
        needed |= {item: _STILL_NEEDED for item in start if item in self._once_needed}
        while doubtful := [item for item in items(self.best) if needed.get(item, 1) < 1]:
            subsets = _best_subsets(doubtful, needed, self.problem.width())
            before = set(items(self.best))
            passed = await self.attempt([_removal(without, subset) for subset in subsets])
            remaining = set(items(self.best))
            for subset, ok in zip(subsets, passed, strict=True):
                if ok and remaining != before:
                    continue
                self._once_needed |= subset if len(subset) == 1 else set()
                all_spare = math.prod(1 - needed[item] for item in subset)
                for item in subset:
                    needed[item] = 1 if len(subset) == 1 else needed[item] / (1 - all_spare)

    def _adopt(self, candidate: T) -> None:
        self.best = candidate
        self.problem.on_improvement(candidate)

    def _simpler(self, edit: Edit[T]) -> T | None:
        candidate, size = edit(self.best), self.problem.size
        return candidate if candidate is not None and size(candidate) < size(self.best) else None

    async def _test(self, candidates: Sequence[T | None]) -> list[bool]:
        keys = [None if c is None else self.problem.key(c) for c in candidates]
        pairs = zip(keys, candidates, strict=True)
        new = {key: c for key, c in pairs if c is not None and key not in self._results}
        if new and time.monotonic() > self.deadline:
            raise OutOfTime
        self.runs += len(new)
        self._results |= {
            key: asyncio.ensure_future(self.problem.test(c)) for key, c in new.items()
        }
        return [key is not None and await self._results[key] for key in keys]


def _removal(without: Without[T, Item], subset: frozenset[Item]) -> Edit[T]:
    return lambda value: without(value, subset)


def sweeping(
    *proposers: Callable[[T], Iterable[Edit[T]]],
) -> Callable[[Search[T]], Awaitable[None]]:
    """Make a pass that tries each of the proposed edits once."""
    return lambda search: search.sweep(*proposers)


def _chain(edits: Sequence[Edit[T]]) -> Edit[T]:
    def chained(value: T) -> T:
        for edit in edits:
            value = result if (result := edit(value)) is not None else value
        return value

    return chained


def _best_subsets(
    items: Sequence[Item], needed: dict[Item, float], count: int
) -> list[frozenset[Item]]:
    """Choose disjoint subsets of the items least likely to be needed, neighbours together."""
    queue = sorted(items, key=needed.__getitem__)
    subsets: list[frozenset[Item]] = []
    while queue and len(subsets) < count:
        size = 1
        while size < len(queue) and (size + 1) * (1 - needed[queue[size]]) > size:
            size += 1
        subsets.append(frozenset(queue[:size]))
        queue = queue[size:]
    return subsets
