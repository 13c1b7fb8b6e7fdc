"""Workers on loan to an investigation. They stay between batches, so none waits for a slice."""

import asyncio
from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar, cast

from campaign.staff import Seat
from triage.bench import Bench

P = ParamSpec("P")
R = TypeVar("R")


class Lease:
    """A `Lab`. Its first worker stays to the end; others help for as long as it is `wide`."""

    def __init__(self) -> None:
        self.seats: list[Seat] = []
        self._free: asyncio.Queue[Seat] = asyncio.Queue()
        self._narrowed, self._ended = asyncio.Event(), asyncio.Event()

    @property
    def width(self) -> int:
        return len(self.seats)

    @property
    def is_wide(self) -> bool:
        return not self._narrowed.is_set()

    async def lend(self, seat: Seat) -> None:
        """Returns when the worker is no longer needed."""
        until = self._narrowed if self.seats else self._ended
        self.seats.append(seat)
        self._free.put_nowait(seat)
        await until.wait()

    def narrow(self) -> None:
        """Send the helpers away. No task may be running."""
        del self.seats[1:]
        self._free = asyncio.Queue()
        self._free.put_nowait(self.seats[0])
        self._narrowed.set()

    def end(self) -> None:
        self._narrowed.set()
        self._ended.set()

    async def run(
        self, task: Callable[Concatenate[Bench, P], R], /, *args: P.args, **kwargs: P.kwargs
    ) -> R:
        """Raises `WorkerLost`."""
        seat = await self._free.get()
        try:
            return cast("R", await seat.call("perform", task, args, kwargs))
        finally:
            self._free.put_nowait(seat)
