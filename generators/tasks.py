"""The tasks that run generators of functions in the sandbox."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from ..functions.aims import Aims
from ..functions.calling.conditions import Preserved
from ..runner.messages import load
from ..runner.protocol import Task
from .building.outline import Generated
from .building.packs import Stretch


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
        return generate(_aims(self.aims, self.preserves), self.seeds, self.parents, self.favoured)


@dataclass(frozen=True)
class Sweep(Task[Stretch]):
    """Writes the calls of one stretch of the sweep over PyTorch's operators."""

    aims: str
    preserves: Sequence[Preserved]
    number: int  # of the stretch. Past the last one, further rounds follow
    length: int  # of each stretch, in pairs of an operator and a factor

    def perform(self) -> Stretch:
        from .torch.sweep.stretches import stretch

        return stretch(_aims(self.aims, self.preserves), self.number, self.length)


def _aims(name: str, preserves: Sequence[Preserved]) -> Aims:
    return replace(load(name)() if name else Aims(), preserves=preserves)
