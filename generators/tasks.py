"""The task that runs a generator of functions in the sandbox."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..runner.protocol import Task
from .building.outline import Generated


@dataclass(frozen=True)
class Generate(Task[Sequence[Generated]]):
    """Makes a function for each seed, unless the attempt comes to nothing."""

    framework: str
    seeds: Sequence[int]
    parents: Sequence[str]  # the sources of functions to mutate
    favoured: Mapping[str, float]  # factors for the weights of themes

    def perform(self) -> Sequence[Generated]:
        if self.framework == "torch":
            from .torch.programs import generate
        else:
            from .jax.programs import generate
        return generate(self.seeds, self.parents, self.favoured)
