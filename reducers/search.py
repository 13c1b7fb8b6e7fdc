"""The search for a smaller failing value, which serves cases, scripts and sets of passes alike.

A pass starts edits and does not wait for the last of them, so that no lane is idle between passes.
"""

import math
from collections.abc import Awaitable, Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import cycle
from typing import TypeVar

from tensorhunt.reducers.speculation import Edit, OutOfTime, Problem, Speculation

__all__ = ["Edit", "OutOfTime", "Problem", "Search", "Without", "sweeping"]

T = TypeVar("T")
Item = TypeVar("Item", bound=Hashable)
Without = Callable[[T, frozenset[Item]], T | None]
_STILL_NEEDED = 0.9  # the chance that an item is needed again, if it once was


class Search(Speculation[T]):
    """The engine of every reduction: it runs passes, which sweep, bisect or remove items."""

    def __init__(self, problem: Problem[T], start: T, deadline: float = math.inf) -> None:
        super().__init__(problem, start, deadline)
        self._once_needed: set[Hashable] = set()

    async def run(self, *passes: Callable[["Search[T]"], Awaitable[None]]) -> None:
        """Run each pass once, to its end. Raises `OutOfTime`."""
        for pass_ in passes:
            await pass_(self)
        await self.finish()

    async def settle(self, passes: Sequence[Callable[["Search[T]"], Awaitable[None]]]) -> bool:
        """Run the passes in turn until none helps. Returns False if time ran out first."""
        seen, in_vain = self.best, 0
        with suppress(OutOfTime):
            for pass_ in cycle(passes):
                await pass_(self)
                if self.best is seen and in_vain == len(passes) - 1:
                    await self.finish()
                seen, in_vain = self.best, in_vain + 1 if self.best is seen else 0
                if in_vain == len(passes):
                    return True
        return False

    async def sweep(self, *proposers: Callable[[T], Iterable[Edit[T]]]) -> None:
        """Try each proposed edit once, in order. Each proposer sees the best candidate by then."""
        for propose in proposers:
            for edit in list(propose(self.best)):
                await self.start(edit)

    async def truncate(self, items: Sequence[Item], without: Without[T, Item]) -> Sequence[Item]:
        """Keep the shortest start of `items` that still fails, by bisection, and return it."""
        enough, too_few, worked = len(items), 0, dict[int, bool]()
        while enough - too_few > 1:
            parts = min(self.problem.width() + 1, enough - too_few)
            cuts = [too_few + (enough - too_few) * part // parts for part in range(1, parts)]
            for cut in cuts:
                edit = _removal(without, frozenset(items[cut:]))
                await self.start(edit, 0, partial(worked.__setitem__, cut))
            await self.finish()
            enough = min((cut for cut in cuts if worked[cut]), default=enough)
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
        under_test: set[frozenset[Item]] = set()

        def learn(subset: frozenset[Item], all_spare: float, has_worked: bool) -> None:
            under_test.remove(subset)
            if not has_worked or subset.issubset(items(self.best)):
                self._once_needed |= subset if len(subset) == 1 else set()
                for item in subset:
                    needed[item] = 1 if len(subset) == 1 else needed[item] / (1 - all_spare)

        while True:
            taken = frozenset[Item]().union(*under_test)
            if doubtful := [i for i in items(self.best) if needed.get(i, 1) < 1 and i not in taken]:
                under_test.add(subset := _best_subset(doubtful, needed))
                chance = math.prod(1 - needed[item] for item in subset)
                await self.start(_removal(without, subset), chance, partial(learn, subset, chance))
            elif len(taken) > len(under_test):  # if a subset of several fails, its parts are next
                await self.wait_until(partial(under_test.__ne__, set(under_test)))
            else:
                return


def _removal(without: Without[T, Item], subset: frozenset[Item]) -> Edit[T]:
    return lambda value: without(value, subset)


def all_except(items: tuple[Item, ...], gone: frozenset[Item]) -> tuple[Item, ...]:
    """Leave items out of a tuple. This is the removal for a search whose candidates are tuples."""
    return tuple(item for item in items if item not in gone)


def sweeping(
    *proposers: Callable[[T], Iterable[Edit[T]]],
) -> Callable[[Search[T]], Awaitable[None]]:
    """Make a pass that tries each of the proposed edits once."""
    return lambda search: search.sweep(*proposers)


def _best_subset(items: Sequence[Item], needed: dict[Item, float]) -> frozenset[Item]:
    """Choose the items that are least likely to be needed, neighbours together."""
    queue, size = sorted(items, key=needed.__getitem__), 1
    while size < len(queue) and (size + 1) * (1 - needed[queue[size]]) > size:
        size += 1
    return frozenset(queue[:size])
