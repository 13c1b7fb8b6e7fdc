"""The workers of a campaign. A lost one is replaced, and a node that joins gets its share."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from campaign.pools import Pool, plan_pools
from compilers.trial import Target
from graphs.errors import UserError

NO_ROOM_SECONDS = 45


class WorkerLost(Exception):
    """The worker died, or its node did. It does not come back."""


class Remote(Protocol):
    """A `Worker` that may be on another machine."""

    async def call(self, method: str, *args: Any) -> Any:
        """Raises `WorkerLost`, or what the method raised."""

    def dismiss(self) -> None: ...


@dataclass(frozen=True)
class Machines:
    free: Callable[[], tuple[float, float]]  # CPUs and GPUs
    spawn: Callable[..., Remote]  # a worker with so many `gpus`; it starts once there is room


@dataclass(eq=False)
class Seat:
    """A worker, as the driver sees it. It stays on one machine, so what it has does not change."""

    remote: Remote
    pool: Pool
    state: Literal["starting", "working", "retired", "lost"] = "starting"
    hunts: list[Target] = field(default_factory=list)  # those of its pool that its machine has
    runs: list[Target] = field(default_factory=list)  # those, and the ones to ask as witnesses
    versions: dict[str, str] = field(default_factory=dict)  # by label, once it has run there
    heard: int = 0  # so many of the campaign's facts
    barren: Counter[str] = field(default_factory=Counter)  # slices in a row without a case
    hired: float = field(default_factory=time.monotonic)

    @property
    def has_no_room(self) -> bool:
        """Ray lets a request that it cannot meet wait for ever, and says nothing."""
        return self.state == "starting" and time.monotonic() > self.hired + NO_ROOM_SECONDS

    async def call(self, method: str, *args: Any) -> Any:
        try:
            return await self.remote.call(method, *args)
        except WorkerLost:
            self.state = "lost"
            raise


class Staff:
    def __init__(
        self, machines: Machines, targets: Sequence[Target], workers: int | Literal["auto"]
    ) -> None:
        """Raises `UserError` if the machines cannot hold the pools."""
        self._machines, self.targets, self._workers = machines, targets, workers
        self.cpus, gpus = machines.free()
        self.pools = plan_pools(targets, workers, self.cpus, gpus)
        self.seats: list[Seat] = []

    def hire(self) -> list[Seat]:
        """Fill the vacancies, and return the new seats."""
        for seat in self.seats:
            if seat.state == "lost":
                seat.remote.dismiss()
        self.seats = [seat for seat in self.seats if seat.state != "lost"]
        placed = [seat for seat in self.seats if seat.state != "starting"]
        waiting = (seat for seat in self.seats if seat.state == "starting")
        if all(seat.has_no_room for seat in waiting):  # else Ray's figures are about to change
            cpus, gpus = self._machines.free()
            cpus, gpus = cpus + len(placed), gpus + sum(seat.pool.gpus for seat in placed)
            with suppress(UserError):  # too little is left just now; the old plan waits for more
                self.pools = plan_pools(self.targets, self._workers, cpus, gpus)
        hired = [
            Seat(self._machines.spawn(gpus=pool.gpus), pool)
            for pool in self.pools
            for _ in range(pool.size - sum(seat.pool.gpus == pool.gpus for seat in self.seats))
        ]
        self.seats += hired
        return hired
