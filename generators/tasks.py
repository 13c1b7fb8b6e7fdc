"""The task that runs a generator of functions in the sandbox."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from ..functions.aims import Aims
from ..functions.calling.conditions import Preserved
from ..runner.messages import load
from ..runner.protocol import Task
from .building.outline import Generated


@dataclass(frozen=True)
class Generate(Task[Sequence[Generated]]):
    """Makes a function for each seed, unless the attempt comes to nothing."""

    framework: str
    aims: str  # the name of the function that returns the compiler's `Aims`, or ""
    preserves: Sequence[Preserved]
    seeds: Sequence[int]
    parents: Sequence[str] = ()  # the sources of functions to mutate
    favoured: Mapping[str, float] = field(default_factory=dict)  # factors for the themes' weights

    def perform(self) -> Sequence[Generated]:
        if self.framework == "torch":
            from .torch.programs import generate
        else:
            from .jax.programs import generate
        aims = replace(load(self.aims)() if self.aims else Aims(), preserves=self.preserves)
        return generate(aims, self.seeds, self.parents, self.favoured)
