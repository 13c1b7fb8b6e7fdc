"""Compile several generated functions, each by itself, but build all their kernels at once.

The first round compiles and calls each function, with kernels that do nothing. The second round
calls it again on fresh arguments, with the real ones. Only a run by itself can confirm a failure.
"""

from __future__ import annotations

import gc
import types
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any
from unittest import mock

import torch

from ....functions.calling.replies import Extent, Observed
from ...function.backend import Backend, Compilation
from ..switches import CACHES_OFF
from .coverage import LineCoverage
from .kernels import Entry, SharedBuild
from .settings import empty_the_caches
from .steps import intercepting

_OBJECTS_PER_COLLECTION = 50_000
_COVERAGE = LineCoverage()  # it lasts as long as the sandbox
_BUILT: dict[str, Entry] = {}  # likewise: the kernels of single functions, by their source
_BATCH_FLAGS = "-O1"  # the faults that we seek are in the source


@dataclass
class _Member:
    """One function of a batch, with how to compile it and what its first round has shown."""

    backend: Backend
    module: Any = field(default_factory=lambda: types.ModuleType("function"))
    extent: Extent | None = None
    new_lines: Sequence[str] = ()
    passes: set[str] = field(default_factory=set)  # that have fired
    is_waiting: bool = False

    def watching_passes(self) -> Any:
        def allows(name: str) -> bool:
            if " of " in name:  # to reach a lowering or a decomposition is to make it fire
                self.passes.add(name)
            return True

        is_watched = self.backend.compilation.is_watched  # only then are operators' steps noted
        return intercepting(allows, lambda name, _: self.passes.add(name), is_watched)

    def observe(self) -> Observed:
        with _without_timing_guards():
            return self.backend.observe(self.module)


class Batch:
    """Runs each member in one round, or in two if it has kernels."""

    def __init__(self, kind: type[Backend], members: Sequence[Compilation]) -> None:
        self._members = [_Member(kind(_without_idle_caches(member))) for member in members]
        self._kernels = SharedBuild(_BATCH_FLAGS)
        torch._dynamo.reset()
        if not gc.get_freeze_count():
            gc.freeze()  # or every collection would walk through all of PyTorch
            gc.set_threshold(_OBJECTS_PER_COLLECTION)

    def run(self, number: int) -> Observed | None:
        member = self._members[number]
        seen = self._second_round(member) if member.is_waiting else self._first_round(member)
        fired = [*member.new_lines, *sorted(member.passes)]
        return seen and replace(seen, extent=member.extent, fired=fired)

    def _first_round(self, member: _Member) -> Observed | None:
        """Return the observations, or None if they lack the work of a kernel."""
        empty_the_caches()
        skipped, seen = self._kernels.skipped_calls, None
        try:
            with self._kernels.intercepting(collecting=True), _COVERAGE.now_and_then() as new_lines:
                member.new_lines = new_lines
                with member.watching_passes():
                    seen = member.observe()
                    member.extent = seen.extent
        except Exception:
            if self._kernels.skipped_calls == skipped:  # or else the zeros may be to blame
                raise
        member.is_waiting = self._kernels.skipped_calls > skipped
        return None if member.is_waiting else seen

    def _second_round(self, member: _Member) -> Observed:
        with self._kernels.intercepting(collecting=False):
            return member.observe()


def with_shared_build(run: Callable[[], Observed]) -> Observed:
    """Run one function, with its kernels built at once and under Inductor's own flags.

    If a kernel raises, the function is run again without that, to get Inductor's own error.
    """
    kernels = SharedBuild(built=_BUILT)
    try:
        with kernels.intercepting(collecting=False), _without_timing_guards():
            seen = run()
    except Exception:
        if not kernels.has_raised:
            raise
    return run() if kernels.has_raised else seen


def _without_timing_guards() -> Any:
    """Keep Dynamo from timing its guards for a log, for which it flushes the CPU's caches."""
    return mock.patch("torch._dynamo.guards.profile_guard_manager", lambda *_: 0.0, create=True)


def _without_idle_caches(member: Compilation) -> Compilation:
    """Turn off the caches of compiled graphs, unless a later call could find something there."""
    return member if member.has_later_calls else replace(member, disabled=[*CACHES_OFF])
