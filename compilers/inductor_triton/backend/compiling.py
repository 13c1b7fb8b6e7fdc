"""Compile a function as torch.compile does for a GPU, and run it in each way that a GPU might."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from types import ModuleType

import torch

from ....functions.calling.replies import Entries, Observed
from ....functions.torch.calling import Torch
from ....functions.torch.kernels.ways import StandIn
from ....functions.triton.gpus import GPUS
from ...function.backend import Compilation, Compiled, Listing
from ...inductor.backend.compiling import TorchCompileBackend
from .autotuning import Autotuner
from .stand_in import standing_in

_MOST_GENERATED_COMPILES = 3  # a search gains more from a new function than from another template
_RECOMPILES = 2**10  # each run loads the file anew, which Dynamo's guards may notice


class InterpretedBackend(TorchCompileBackend):
    """Stands in for the GPU around torch.compile. The interpreter runs the kernels."""

    def __init__(self, compilation: Compilation) -> None:
        options = dict(compilation.options)
        builds = options.pop("build", not compilation.conditions.is_generated)
        super().__init__(replace(compilation, options=options))
        capability = compilation.conditions.interpreted_gpu
        self._properties = next(gpu for gpu in GPUS.values() if gpu.capability == capability)
        self._tuner = Autotuner(builds=builds)
        assert isinstance(self.framework, Torch)
        self._stand_in = self.framework.stand_in = StandIn(compilation.conditions, self._tuner)

    @contextmanager
    def compiled(self, module: ModuleType | None = None) -> Iterator[Compiled]:
        with standing_in(self._properties, self._tuner), super().compiled(module) as compiled:
            yield compiled

    def observe(self, module: ModuleType | None = None) -> Observed:
        """Observe the function, and then again in each other configuration and order of blocks."""
        module = module or ModuleType("function")
        first, again = partial(super().observe, module), partial(self._observe_again, module)
        return self._stand_in.observe(first, again, self._turns())

    @staticmethod
    def listing() -> Listing:
        from ...inductor.backend.listing import listing

        return listing(has_gpu=True)

    def _turns(self) -> Iterator[int]:
        """Yield each turn of the autotuner, and forget the compiled code if the turn changes it."""
        turn, tuner = 0, self._tuner
        while turn < tuner.turns:
            if 0 < turn < tuner.turns_to_compile:
                if self.compilation.conditions.is_generated and turn >= _MOST_GENERATED_COMPILES:
                    return
                self.reset()
            yield turn
            turn += 1

    def _observe_again(self, module: ModuleType) -> Entries:
        asked, self.compilation = self.compilation, replace(self.compilation, repeats=0)
        limits = {"cache_size_limit": _RECOMPILES, "accumulated_cache_size_limit": _RECOMPILES}
        try:
            with torch._dynamo.config.patch(limits):
                return super().observe(module).entries
        finally:
            self.compilation = asked
