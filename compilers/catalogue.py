"""Ask an installed compiler for the names of its passes and operators."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from tensorhunt.compilers.adapter import Adapter, Unsupported
from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.tracing import notes
from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.functions.calling.observation import from_outputs
from tensorhunt.graphs.builder import Builder
from tensorhunt.graphs.case import Case
from tensorhunt.graphs.operators import OPERATORS


@dataclass(frozen=True)
class Catalogue:
    """The passes and operators of one build of a compiler, which a campaign can aim at."""

    adapter: Adapter
    passes: Sequence[str] = ()  # those that it reports whenever they fire
    other_passes: Sequence[str] = ()  # those that are only watched on request
    operators: Sequence[str] = ()  # of its functions

    def passes_named(self, name: str) -> list[str]:
        """List the passes that a name stands for, in any letter case."""
        return [
            own
            for own in dict.fromkeys((*self.passes, *self.other_passes))
            if name.lower() in map(str.lower, self.adapter.names_of_pass(own))
        ]

    def has_operator(self, name: str) -> bool:
        return name.lower() in map(str.lower, self.operator_names)

    @property
    def pass_names(self) -> set[str]:
        every = (*self.passes, *self.other_passes)
        return {name for own in every for name in self.adapter.names_of_pass(own)}

    @property
    def operator_names(self) -> set[str]:
        return {*(OPERATORS if Case.form in self.adapter.case_forms else ()), *self.operators}


def read_catalogue(executor: Executor, target: Target) -> Catalogue:
    """Run a small program that lists them. Raises `BrokenTarget`."""
    adapter, sandbox = adapter_for(target.name), executor.sandbox(target)
    if adapter.functions:
        outcome = sandbox.run(adapter.functions.catalogue(), {})
        listed = {} if outcome.failure else from_outputs(outcome.outputs)
        keys = ("passes", "other_passes", "operators")
        return Catalogue(adapter, *(listed.get(key, ()) for key in keys))
    trial, traced = Trial(_one_addition(), target), []
    with suppress(Unsupported):
        if adapter.takes(trial.case) and (tracer := adapter.tracer(trial)):
            report = sandbox.run(tracer, trial.case.inputs).report
            traced = [name for kind, name, _ in notes(report) if kind != "source"]
    # A trace also has stretches between passes, which are described in words.
    traced = sorted({name for name in traced if " " not in name} - {"input"})
    switchable = [name for name in adapter.passes if " " not in name]
    if adapter.listener:
        return Catalogue(adapter, traced, switchable)
    return Catalogue(adapter, (), [*traced, *switchable])


def _one_addition() -> Case:
    builder = Builder()
    builder.add("Add", *(builder.input(np.ones(2, np.float32)) for _ in range(2)))
    return builder.case()
