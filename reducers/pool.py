"""The pool of executors on which reductions run their candidates."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec, Protocol, cast

from typing_extensions import TypeVar

if TYPE_CHECKING:  # reducing a script must not wait for the compilers' imports
    from tensorhunt.compilers.executor import Executor


class Stoppable(Protocol):
    """An executor that an `ExecutorPool` can interrupt and close."""

    def abandon(self) -> None: ...
    def close(self) -> None: ...


E = TypeVar("E", bound=Stoppable, default="Executor")
P = ParamSpec("P")
R = TypeVar("R")
T = TypeVar("T")
# A lane calls `task(executor, *args, **kwargs)` with its own executor, wherever that is.
Lane = Callable[..., Awaitable[Any]]


class ExecutorPool(Generic[E]):
    """Runs each task on the next free executor, in a thread here or on a worker elsewhere."""

    def __init__(self, lanes: Iterable[Lane] = ()) -> None:
        self._lanes: list[Lane] = []
        self._free: asyncio.LifoQueue[Lane] = asyncio.LifoQueue()  # the warmest comes first
        self._running: set[asyncio.Future[Any]] = set()
        for lane in lanes:
            self.add(lane)

    @property
    def width(self) -> int:
        """How many tasks can run at once."""
        return len(self._lanes)

    def add(self, lane: Lane) -> None:
        self._lanes.append(lane)
        self._free.put_nowait(lane)

    async def run(
        self, task: Callable[Concatenate[E, P], R], /, *args: P.args, **kwargs: P.kwargs
    ) -> R:
        """Run a task. It may be sent over a network, so it must not be a closure.

        If the caller is cancelled, a task that has begun runs on: to stop it would cost a sandbox.
        """
        running = self._begin(await self._free.get(), task, args, kwargs)
        return cast("R", await asyncio.shield(running))

    def warm_up(
        self, task: Callable[Concatenate[E, P], object], /, *args: P.args, **kwargs: P.kwargs
    ) -> None:
        """Begin a task on every free executor and drop its result, so that later tasks are fast."""
        while not self._free.empty():
            self._begin(self._free.get_nowait(), task, args, kwargs)

    async def first(self, items: Iterable[T], test: Callable[[T], Awaitable[object]]) -> T | None:
        """Return the first item that passes a test. Free lanes test the next ones meanwhile."""
        started: deque[tuple[T, asyncio.Future[object]]] = deque()
        waiting = iter(items)
        try:
            while True:
                open_ = [future for _, future in started if not future.done()]
                has_passed = any(f.done() and f.result() for _, f in started)
                for item in () if has_passed else islice(waiting, max(self.width - len(open_), 0)):
                    started.append((item, asyncio.ensure_future(test(item))))
                    open_.append(started[-1][1])
                if not started:
                    return None
                await asyncio.wait(open_ or [started[0][1]], return_when=asyncio.FIRST_COMPLETED)
                while started and started[0][1].done():
                    item, future = started.popleft()
                    if future.result():
                        return item
        finally:
            for _, future in started:
                future.cancel()

    async def each(self, steps: Iterable[Callable[[], Awaitable[None]]]) -> None:
        """Take independent steps in order, as many at a time as there are lanes."""
        await self.first(steps, lambda step: step())

    def _begin(
        self, lane: Lane, task: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any]
    ) -> "asyncio.Future[Any]":
        def release(ended: "asyncio.Future[Any]") -> None:
            self._running.remove(ended)
            if not ended.cancelled():
                ended.exception()  # mark it as seen, since its caller may have been cancelled
            if lane in self._lanes:
                self._free.put_nowait(lane)

        self._running.add(running := asyncio.ensure_future(lane(task, *args, **kwargs)))
        running.add_done_callback(release)
        return running


@contextmanager
def local_pool(make_executor: Callable[[], E], width: int = 1) -> Iterator[ExecutorPool[E]]:
    """Make a pool on this machine. Executors wait for other processes, so threads are enough."""
    executors, threads = [make_executor() for _ in range(width)], ThreadPoolExecutor(width)

    async def lane(executor: E, task: Callable[..., R], /, *args: Any, **kwargs: Any) -> R:
        return await asyncio.wrap_future(threads.submit(task, executor, *args, **kwargs))

    try:
        yield ExecutorPool(partial(lane, executor) for executor in executors)
    finally:
        for executor in executors:
            executor.abandon()
        threads.shutdown()
        for executor in executors:
            executor.close()
