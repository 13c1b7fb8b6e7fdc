"""Plan, start and keep track of the workers. Each has one CPU, and a share of a GPU or none."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from campaign.cluster import WorkerLost
from compilers.trial import Target
from graphs.errors import UserError

NO_ROOM_SECONDS = 45


class RemoteWorker(Protocol):
    """A `Worker` that may be on another machine, whose methods are called by name."""

    async def call(self, method: str, *args: Any) -> Any:
        """Raises `WorkerLost`, or what the method raised."""

    def dismiss(self) -> None: ...


@dataclass(frozen=True)
class Machines:
    """What the worker pool needs of a cluster: its free resources, and a way to start workers."""

    free: Callable[[], tuple[float, float]]  # CPUs and GPUs
    spawn: Callable[..., RemoteWorker]  # takes `gpus`; the worker starts once there is room


@dataclass(frozen=True)
class WorkerGroup:
    """The driver's plan for so many workers with one share of a GPU, and the targets they fuzz."""

    gpus: float
    size: int
    targets: Sequence[Target]


@dataclass(eq=False)
class WorkerHandle:
    """The driver's record of one worker: its state, and the compilers that its machine has."""

    remote: RemoteWorker
    group: WorkerGroup
    state: Literal["starting", "working", "retired", "lost"] = "starting"
    targets: list[Target] = field(default_factory=list)  # those of its group that its machine has
    available: list[Target] = field(default_factory=list)  # those, and others to ask as witnesses
    versions: dict[str, str] = field(default_factory=dict)  # by label, once it has run there
    news_sent: int = 0  # how many items of the campaign's news
    empty_tasks: Counter[str] = field(default_factory=Counter)  # in a row without a case, by target
    requested: float = field(default_factory=time.monotonic)

    @property
    def has_no_room(self) -> bool:
        """Whether it has waited too long to start. Ray lets such a request wait for ever."""
        return self.state == "starting" and time.monotonic() > self.requested + NO_ROOM_SECONDS

    async def call(self, method: str, *args: Any) -> Any:
        try:
            return await self.remote.call(method, *args)
        except WorkerLost:
            self.state = "lost"
            raise

    async def perform(self, task: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        """Call a function with the worker's executor."""
        return await self.call("perform", task, args, kwargs)


class WorkerPool:
    """The workers of a campaign. A lost one is replaced, and a node that joins gets its share."""

    def __init__(
        self, machines: Machines, targets: Sequence[Target], size: int | Literal["auto"]
    ) -> None:
        """Raises `UserError` if the machines cannot hold the groups."""
        self._machines, self.targets, self._size = machines, targets, size
        self.cpus, gpus = machines.free()
        self.groups = plan_groups(targets, size, self.cpus, gpus)
        self.workers: list[WorkerHandle] = []

    def fill(self) -> list[WorkerHandle]:
        """Start the workers that are missing, and return them."""
        for worker in self.workers:
            if worker.state == "lost":
                worker.remote.dismiss()
        self.workers = [worker for worker in self.workers if worker.state != "lost"]
        placed = [worker for worker in self.workers if worker.state != "starting"]
        waiting = (worker for worker in self.workers if worker.state == "starting")
        if all(worker.has_no_room for worker in waiting):  # else Ray's figures are about to change
            cpus, gpus = self._machines.free()
            cpus, gpus = cpus + len(placed), gpus + sum(worker.group.gpus for worker in placed)
            with suppress(UserError):  # too little is left just now; the old plan waits for more
                self.groups = plan_groups(self.targets, self._size, cpus, gpus)
        started = [
            WorkerHandle(self._machines.spawn(gpus=group.gpus), group)
            for group in self.groups
            for _ in range(group.size - sum(w.group.gpus == group.gpus for w in self.workers))
        ]
        self.workers += started
        return started


def plan_groups(
    targets: Sequence[Target], workers: int | Literal["auto"], cpus: float, gpus: float
) -> list[WorkerGroup]:
    """Split the GPUs evenly between the groups that need one. The CPU group gets the rest."""
    shapes = sorted({target.gpus for target in targets}, reverse=True)
    shares = [shape for shape in shapes if shape]
    if sum(shares) > gpus + 1e-9:
        labels = ", ".join(target.label for target in targets if target.gpus)
        raise UserError(
            f"the GPU targets ({labels}) need {sum(shares):g} GPUs and Ray has {gpus:g} free; use "
            "device: cpu, smaller gpus, or a cluster with GPUs"
        )
    left = max(int(cpus), 1) if workers == "auto" else workers
    if left < len(shapes):
        raise UserError(
            f"these targets need {len(shapes)} workers, one CPU each, and there are {left}"
        )
    groups = []
    for position, shape in enumerate(shapes):
        waiting = len(shapes) - position  # this group and the later ones
        size = left
        if shape:
            fair = min(gpus / len(shares[position:]), gpus - sum(shares[position + 1 :]))
            per_card = int(1 / shape + 1e-9)  # no share spans two cards
            size = max(1, min(int(fair * per_card + 1e-9), left - waiting + 1))
        groups.append(
            WorkerGroup(shape, size, [target for target in targets if target.gpus == shape])
        )
        left, gpus = left - size, gpus - size * shape
    return groups
