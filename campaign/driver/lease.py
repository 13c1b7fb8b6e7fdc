"""Lend workers to an investigation. They stay with it, so no step waits for a fuzzing task."""

import asyncio

from tensorhunt.campaign.driver.workers import WorkerHandle
from tensorhunt.reducers.pool import ExecutorPool


class Lease(ExecutorPool):
    """The workers on loan to one investigation. The first stays; others help with the reduction."""

    def __init__(self) -> None:
        super().__init__()
        self._reduced, self._ended = asyncio.Event(), asyncio.Event()

    @property
    def takes_helpers(self) -> bool:
        return not self._reduced.is_set()

    async def lend(self, worker: WorkerHandle) -> None:
        """Add a worker, and wait until it is no longer needed."""
        until = self._reduced if self.width else self._ended
        self.add(worker.perform)
        await until.wait()

    def release_helpers(self) -> None:
        """Keep only the first worker."""
        del self._lanes[1:]
        free = [self._free.get_nowait() for _ in range(self._free.qsize())]
        if self._lanes[0] in free:
            self._free.put_nowait(self._lanes[0])
        self._reduced.set()

    def end(self) -> None:
        self._reduced.set()
        self._ended.set()
