"""Test edits side by side, each on the candidate that will probably be the best by then.

Invariant: `best` has passed the test, and only ever moves down the order of `size`. So a search
ends, and may be stopped at any moment.
"""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from tensorhunt.graphs.errors import InvalidNode, MayTrap

T = TypeVar("T")

# An edit is a function and not a result, so that it can be applied again to a later best.
Edit = Callable[[T], T | None]
_WORKS_AGAIN = 0.9  # the chance of an edit that has worked on an earlier best
_RECENT = 0.3  # the weight of the latest edit in the rate of success
_INVALID = (InvalidNode, MayTrap, SyntaxError, RecursionError)  # these reject a candidate


class OutOfTime(Exception):
    """Raised inside a reduction's search when it reaches its deadline."""


@dataclass(frozen=True)
class Problem(Generic[T]):
    """Tells a reduction's search how to test its candidates, and how to order them."""

    test: Callable[[T], Awaitable[bool]]  # whether a candidate still fails in the same way
    key: Callable[[T], Hashable]  # equal for candidates that need only one test
    size: Callable[[T], Any]  # the "simpler than" order
    width: Callable[[], int] = lambda: 1  # how many tests can run at once, just now
    on_improvement: Callable[[T], None] = lambda best: None


@dataclass(frozen=True)
class _Favourite(Generic[T]):
    """A candidate under test that will probably pass, so that the next edits are applied to it."""

    lineage: tuple[T, ...]  # the best of its time, the favourites that it builds on, and itself
    test: "asyncio.Future[bool]"


class Speculation(Generic[T]):
    """Keeps the smallest failing candidate, and has as many edits under test as there are lanes."""

    def __init__(self, problem: Problem[T], start: T, deadline: float = math.inf) -> None:
        """Begin at `start`. `deadline` is on the monotonic clock, and may be moved later."""
        self.problem, self.best, self.deadline = problem, start, deadline
        self.runs = 0
        self._tests: dict[Hashable, asyncio.Future[bool]] = {}
        self._favourite: _Favourite[T] | None = None
        self._ancestors: tuple[T, ...] = ()  # the candidates whose edits the best has too
        self._success_rate = 0.0  # the share of the latest edits that have worked
        self._attempts: set[asyncio.Task[None]] = set()
        self._waiting = 0  # how many attempts only wait for the test of another
        self._progress = asyncio.Event()

    async def start(
        self,
        edit: Edit[T],
        chance: float | None = None,
        on_result: Callable[[bool], None] = lambda has_worked: None,
    ) -> None:
        """Begin to test an edit, and return as soon as there is a lane for the next.

        `chance` is that of its success; by default the latest edits tell.
        """

        async def attempt() -> None:
            on_result(await self._attempt(edit, self._success_rate if chance is None else chance))

        self._attempts.add(task := asyncio.create_task(attempt()))
        task.add_done_callback(lambda _: self._progress.set())
        await asyncio.sleep(0)  # let it make its candidate the favourite first
        await self.wait_until(lambda: len(self._attempts) - self._waiting < self.problem.width())

    async def finish(self) -> None:
        """Wait for all edits that have been started."""
        await self.wait_until(lambda: not self._attempts)

    async def wait_until(self, condition: Callable[[], bool]) -> None:
        """Wait while edits are tested. If one raises, the others end before that is passed on."""
        try:
            while True:
                for task in [task for task in self._attempts if task.done()]:
                    self._attempts.remove(task)
                    task.result()
                if condition():
                    return
                self._progress.clear()
                await self._progress.wait()
        except BaseException as error:
            attempts, self._attempts = self._attempts, set()
            for task in () if isinstance(error, OutOfTime) else attempts:
                task.cancel()
            await asyncio.gather(*attempts, return_exceptions=True)
            raise

    async def _attempt(self, edit: Edit[T], chance: float) -> bool:
        """Adopt an edit if it works. If its base has not become the best, apply it anew."""
        has_worked = False
        while True:
            favourite = self._current_favourite()
            lineage = favourite.lineage if favourite else (self.best,)
            if (candidate := self._simpler(edit, lineage[-1])) is not None:
                runs, test = self.runs, self._test(candidate)
                is_anothers = self.runs == runs and not test.done()  # then it needs no lane
                if chance > 1 / 2 and not test.done():
                    self._favourite = _Favourite((*lineage, candidate), test)
                if await (self._wait_for(test) if is_anothers else test):
                    if any(self.best is earlier for earlier in lineage):
                        self.best, self._ancestors = candidate, lineage
                        self.problem.on_improvement(candidate)
                        return True
                    if any(candidate is earlier for earlier in self._ancestors):
                        return True  # an edit on top of it was quicker
                    has_worked, chance = True, _WORKS_AGAIN
                    continue
            if not favourite or await self._wait_for(favourite.test):
                return has_worked

    def _current_favourite(self) -> _Favourite[T] | None:
        """Return the favourite, unless its test has ended or another edit has overtaken it."""
        if (favourite := self._favourite) is None or favourite.test.done():
            return None
        return favourite if any(self.best is earlier for earlier in favourite.lineage) else None

    async def _wait_for(self, test: "asyncio.Future[bool]") -> bool:
        self._waiting += 1
        self._progress.set()
        try:
            return await test
        finally:
            self._waiting -= 1

    def _simpler(self, edit: Edit[T], base: T) -> T | None:
        with suppress(*_INVALID):
            candidate, size = edit(base), self.problem.size
            return candidate if candidate is not None and size(candidate) < size(base) else None
        return None

    def _test(self, candidate: T) -> "asyncio.Future[bool]":
        async def test() -> bool:
            passes = False
            with suppress(*_INVALID):
                passes = await self.problem.test(candidate)
            self._success_rate += _RECENT * (passes - self._success_rate)
            return passes

        if (key := self.problem.key(candidate)) not in self._tests:
            if time.monotonic() > self.deadline:
                raise OutOfTime
            self.runs += 1
            self._tests[key] = asyncio.create_task(test())
        return self._tests[key]
