"""The pool of executors on which reductions run their candidates."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec, Protocol, cast

from typing_extensions import TypeVar

if TYPE_CHECKING:  # reducing a script must not wait for the compilers' imports
    from compilers.executor import Executor


class Stoppable(Protocol):
    """What an `ExecutorPool` needs of its executors: a way to interrupt and to close them."""

    def abandon(self) -> None: ...
    def close(self) -> None: ...


E = TypeVar("E", bound=Stoppable, default="Executor")
P = ParamSpec("P")
R = TypeVar("R")
# A lane calls `task(executor, *args, **kwargs)` with its own executor, wherever that is.
Lane = Callable[..., Awaitable[Any]]


class ExecutorPool(Generic[E]):
    """Runs each task on the next free executor, in a thread here or on a worker elsewhere."""

    def __init__(self, lanes: Iterable[Lane] = ()) -> None:
        self._lanes: list[Lane] = []
        self._free: asyncio.LifoQueue[Lane] = asyncio.LifoQueue()  # the warmest comes first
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
        """Run a task. It may be sent over a network, so it must not be a closure."""
        lane = await self._free.get()
        try:
            return cast("R", await lane(task, *args, **kwargs))
        finally:
            self._free.put_nowait(lane)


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
