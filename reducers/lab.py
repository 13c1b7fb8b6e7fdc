"""A lab is the benches that a reduction may use: threads here, leased workers in a campaign."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from types import TracebackType
from typing import Concatenate, ParamSpec, Protocol, TypeVar

from triage.bench import Bench

P = ParamSpec("P")
R = TypeVar("R")


class Lab(Protocol):
    @property
    def width(self) -> int:
        """How many tasks can run at once."""

    async def run(
        self, task: Callable[Concatenate[Bench, P], R], /, *args: P.args, **kwargs: P.kwargs
    ) -> R:
        """Run the task on the next free bench. It may cross a network, so no closures."""


class LocalLab:
    """The compilers run in sandboxes, so threads are enough to keep several busy."""

    def __init__(self, width: int = 1, *, strict: bool = False) -> None:
        self.width = width
        self._benches = [Bench(strict=strict) for _ in range(width)]
        self._threads = ThreadPoolExecutor(width)
        self._free: asyncio.LifoQueue[Bench] = asyncio.LifoQueue()  # the warmest first
        for bench in self._benches:
            self._free.put_nowait(bench)

    def __enter__(self) -> "LocalLab":
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        for bench in self._benches:
            bench.abandon()
        self._threads.shutdown()
        for bench in self._benches:
            bench.close()

    async def run(
        self, task: Callable[Concatenate[Bench, P], R], /, *args: P.args, **kwargs: P.kwargs
    ) -> R:
        bench = await self._free.get()
        try:
            return await asyncio.wrap_future(self._threads.submit(task, bench, *args, **kwargs))
        finally:
            self._free.put_nowait(bench)
