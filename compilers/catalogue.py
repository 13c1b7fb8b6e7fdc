"""Ask an installed compiler for the names of its passes and operators."""

from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from tensorhunt.compilers.adapter import Adapter, Unsupported
from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.function.backend import Listing
from tensorhunt.compilers.function.compiler import FunctionCompiler
from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.graphs.builder import Builder
from tensorhunt.graphs.case import Case
from tensorhunt.graphs.operators import OPERATORS


@dataclass(frozen=True)
class Catalogue:
    """The passes and operators of one build of a compiler, which a campaign can aim at."""

    adapter: Adapter
    listing: Listing = field(default_factory=Listing)

    def passes_named(self, name: str) -> list[str]:
        """List the passes that a name stands for, in any letter case."""
        return [
            own
            for own in dict.fromkeys((*self.listing.passes, *self.listing.other_passes))
            if name.lower() in map(str.lower, self.adapter.names_of_pass(own))
        ]

    def has_operator(self, name: str) -> bool:
        return name.lower() in map(str.lower, self.operator_names)

    @property
    def pass_names(self) -> set[str]:
        every = (*self.listing.passes, *self.listing.other_passes)
        return {name for own in every for name in self.adapter.names_of_pass(own)}

    @property
    def operator_names(self) -> set[str]:
        return {
            *(OPERATORS if Case.form in self.adapter.case_forms else ()),
            *self.listing.operators,
        }


def read_catalogue(executor: Executor, target: Target) -> Catalogue:
    """Run a small program that lists them. Raises `BrokenTarget`."""
    adapter, sandbox = adapter_for(target.name), executor.sandbox(target)
    if isinstance(adapter, FunctionCompiler):
        return Catalogue(adapter, sandbox.run(adapter.listing(), {}).reply or Listing())
    trial, traced = Trial(_one_addition(), target), []
    with suppress(Unsupported):
        if adapter.takes(trial.case) and (tracer := adapter.tracer(trial)):
            notes = sandbox.run(tracer, trial.case.inputs).notes
            traced = [name for kind, name, _ in notes if kind != "source"]
    # A trace also has stretches between passes, which are described in words.
    traced = sorted({name for name in traced if " " not in name} - {"input"})
    switchable = [name for name in adapter.passes if " " not in name]
    if adapter.listener:
        return Catalogue(adapter, Listing(traced, switchable))
    return Catalogue(adapter, Listing((), [*traced, *switchable]))


def _one_addition() -> Case:
    builder = Builder()
    builder.add("Add", *(builder.input(np.ones(2, np.float32)) for _ in range(2)))
    return builder.case()
