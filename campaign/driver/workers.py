"""Plan, start and keep track of the workers. Each has one CPU, and a share of a GPU or none."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from tensorhunt.campaign.cluster import WorkerLost
from tensorhunt.compilers.trial import Target
from tensorhunt.graphs.errors import UserError

_PLACING_SECONDS = 10  # by when Ray has placed a worker for which there is room
NO_ROOM_SECONDS = 45
NEW_NODE_SECONDS = 1200  # a cloud has to find a machine, boot it and pull a large image


class RemoteWorker(Protocol):
    """A `Worker` that may be on another machine, whose methods are called by name."""

    async def call(self, method: str, *args: Any) -> Any:
        """Call a method of the worker. Raises `WorkerLost`, or what the method raised."""

    def dismiss(self) -> None: ...


@dataclass(frozen=True)
class Machines:
    """What the worker pool needs of a cluster: its free resources, and a way to start workers."""

    free: Callable[[], tuple[float, float]]  # CPUs and GPUs
    spawn: Callable[..., RemoteWorker]  # takes `gpus`; the worker starts once there is room
    can_grow: Callable[[], bool] = lambda: False  # whether nodes are added for workers that wait
    free_gpus_beside: Callable[[Sequence[RemoteWorker]], list[float]] = lambda some: [0] * len(some)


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
    news_position: int = 0  # how far it has been sent the campaign's news
    empty_tasks: Counter[str] = field(default_factory=Counter)  # in a row without a case, by target
    has_given_way: bool = False  # whether it was dismissed, so that one with a GPU gets its CPU
    requested: float = field(default_factory=time.monotonic)

    def has_waited(self, seconds: float) -> bool:
        """Whether it has not started in so long. Ray lets a request without room wait for ever."""
        return self.state == "starting" and time.monotonic() > self.requested + seconds

    @property
    def has_no_room(self) -> bool:
        return self.has_waited(NO_ROOM_SECONDS)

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
        """Plan the groups. Raises `UserError` if the machines cannot hold them, nor grow."""
        self._machines, self.targets, self._size = machines, targets, size
        self.cpus, gpus = machines.free()
        self._asked = _resources_to_ask_for(targets, size)  # CPUs and GPUs
        self.groups = self._plan(self.cpus, gpus)
        self.workers: list[WorkerHandle] = []
        self.is_growing = self._lacks(self.cpus, gpus) and machines.can_grow()  # at the start

    @property
    def patience(self) -> float:
        """The seconds after which a worker that has not started is no longer awaited."""
        return NEW_NODE_SECONDS if self.is_growing else NO_ROOM_SECONDS

    @property
    def awaits_a_group(self) -> bool:
        """Whether the autoscaler has yet to bring the first node for one of the groups."""
        starting = {w.group.gpus for w in self.workers if not w.has_waited(self.patience)}
        started = {w.group.gpus for w in self.workers if w.state != "starting"}
        return self.is_growing and bool(starting - started)

    def fill(self) -> list[WorkerHandle]:
        """Start the workers that are missing, and return them."""
        for worker in (in_the_way := self._in_the_way_of_gpus()):
            worker.state, worker.has_given_way = "lost", True
        for worker in self.workers:
            if worker.state == "lost":
                worker.remote.dismiss()
        self.workers = [worker for worker in self.workers if worker.state != "lost"]
        if in_the_way:  # until the next call, only workers with GPUs ask for room
            return []
        placed = [worker for worker in self.workers if worker.state != "starting"]
        waiting = (worker for worker in self.workers if worker.state == "starting")
        if all(worker.has_no_room for worker in waiting):  # else Ray's figures are about to change
            cpus, gpus = self._machines.free()
            cpus, gpus = cpus + len(placed), gpus + sum(worker.group.gpus for worker in placed)
            with suppress(UserError):  # too little is left just now; the old plan waits for more
                self.groups = self._plan(cpus, gpus)
        missing = [
            group
            for group in self.groups
            for _ in range(group.size - sum(w.group.gpus == group.gpus for w in self.workers))
        ]
        allowed = missing if self._size == "auto" else missing[: self._size - len(self.workers)]
        started = [WorkerHandle(self._machines.spawn(gpus=group.gpus), group) for group in allowed]
        self.workers += started
        return started

    def _in_the_way_of_gpus(self) -> list[WorkerHandle]:
        """List the workers that hold a CPU beside an idle GPU for which another worker waits.

        Ray gives a new node's CPUs to whoever asks, so those that would take them next go too.
        """
        waiting = [w.group.gpus for w in self.workers if w.has_waited(_PLACING_SECONDS)]
        if not (shares := [share for share in waiting if share]):
            return []
        without_gpu = [worker for worker in self.workers if not worker.group.gpus]
        working = [worker for worker in without_gpu if worker.state == "working"]
        free = self._machines.free_gpus_beside([worker.remote for worker in working])
        holding = [w for w, gpus in zip(working, free, strict=True) if gpus >= min(shares)]
        starting = [worker for worker in without_gpu if worker.state == "starting"]
        return holding[: len(shares)] + starting if holding else []

    def _plan(self, cpus: float, gpus: float) -> list[WorkerGroup]:
        """Plan for what is there, or with an autoscaler for the most that was there or asked for.

        So a spot node that is taken away is asked for again.
        """
        most = max(cpus, self._asked[0]), max(gpus, self._asked[1])
        if self._lacks(cpus, gpus) and self._machines.can_grow():
            cpus, gpus = most
        self._asked = most
        return plan_groups(self.targets, self._size, cpus, gpus)

    def _lacks(self, cpus: float, gpus: float) -> bool:
        return cpus < self._asked[0] or gpus < self._asked[1] - 1e-9


def _resources_to_ask_for(
    targets: Sequence[Target], workers: int | Literal["auto"]
) -> tuple[float, float]:
    """Count the CPUs and GPUs that a config wants: each target has an even part of the workers."""
    shapes = Counter(target.gpus for target in targets)
    if workers == "auto":
        return len(shapes), sum(shapes)
    sizes = {shape: max(workers * count // len(targets), 1) for shape, count in shapes.items()}
    return workers, sum(size / int(1 / shape + 1e-9) for shape, size in sizes.items() if shape)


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
