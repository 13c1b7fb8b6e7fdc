"""Compile several generated functions, each by itself, but build all their kernels at once.

The first round compiles and calls each function, with kernels that do nothing. The second round
calls it again on fresh arguments, with the real ones. Only a run by itself can confirm a failure.
"""

from __future__ import annotations

import gc
import os
import types
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from unittest import mock

import torch

from ..calling.loading import FILE
from ..calling.observation import Observations, to_outputs
from .calling import Torch
from .compiling import empty_the_caches, observe_compiled
from .coverage import LineCoverage
from .kernels import SharedBuild
from .steps import intercepting

_NO_CACHES = {"fx_graph_cache": False, "functorch.enable_autograd_cache": False}
_OBJECTS_PER_COLLECTION = 50_000
_COVERAGE = LineCoverage()  # it lasts as long as the sandbox


@dataclass
class Member:
    """One function of a batch, with how to compile it and what its first round has shown."""

    framework: Torch
    options: Mapping[str, Any]
    backend: str | None
    is_watched: bool  # whether its lowerings and decompositions are noted too
    module: Any = field(default_factory=lambda: types.ModuleType("function"))
    extent: Mapping[str, int] | None = None
    new_lines: Sequence[str] = ()
    passes: set[str] = field(default_factory=set)  # that have fired
    is_waiting: bool = False

    def watching_passes(self) -> Any:
        def allows(name: str) -> bool:
            if " of " in name:  # to reach a lowering or a decomposition is to make it fire
                self.passes.add(name)
            return True

        return intercepting(allows, lambda name, _: self.passes.add(name), self.is_watched)


class Batch:
    """Runs the members of a batch one at a time, so that a crash or a hang names its cause."""

    def __init__(self, members: Sequence[Member]) -> None:
        self._members, self._kernels, self._is_built = members, SharedBuild(), False
        torch._dynamo.reset()
        if not gc.get_freeze_count():
            gc.freeze()  # or every collection would walk through all of PyTorch
            gc.set_threshold(_OBJECTS_PER_COLLECTION)

    def run(self, inputs: Mapping[str, Any]) -> list[Any]:
        number, home = int(inputs["member"]), Path.cwd()
        member = self._members[number]
        os.chdir(f"member{number}")
        try:
            seen = self._second_round(member) if member.is_waiting else self._first_round(member)
        finally:
            os.chdir(home)
        if seen is None:
            return []
        fired = [*member.new_lines, *sorted(member.passes)]
        return to_outputs(seen.entries, compiled=member.extent, fired=fired)

    def _first_round(self, member: Member) -> Observations | None:
        """Return the observations, or None if they lack the work of a kernel."""
        empty_the_caches()
        skipped, seen = self._kernels.skipped_calls, None
        try:
            with self._kernels.intercepting(collecting=True), _COVERAGE.now_and_then() as new_lines:
                member.new_lines = new_lines
                with member.watching_passes():
                    seen, member.extent = _observe(member)
        except Exception:
            if self._kernels.skipped_calls == skipped:  # or else the zeros may be to blame
                raise
        member.is_waiting = self._kernels.skipped_calls > skipped
        return None if member.is_waiting else seen

    def _second_round(self, member: Member) -> Observations:
        if not self._is_built:
            self._is_built = True
            self._kernels.build()
        with self._kernels.intercepting(collecting=False):
            return _observe(member)[0]


def _observe(member: Member) -> tuple[Observations, dict[str, int]]:
    """The caches of compiled graphs cost time, and only a later call can find something there."""
    switches = {} if "def more_inputs" in Path(FILE).read_text("utf-8") else _NO_CACHES
    framework, options, backend = member.framework, member.options, member.backend
    # Dynamo times its guards for a log, and flushes the CPU's caches to do so.
    with mock.patch("torch._dynamo.guards.profile_guard_manager", lambda *_: 0.0, create=True):
        return observe_compiled(framework, options, switches, backend, member.module)
