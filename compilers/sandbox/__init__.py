"""A warm child process that runs programs. It isolates faults; it is not a security boundary."""

import re
import time
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from threading import Event
from typing import Any

from tensorhunt.compilers.adapter import Adapter, Unsupported
from tensorhunt.compilers.sandbox.environment import full_folder, written_folders
from tensorhunt.compilers.sandbox.errors import BrokenTarget, GpuIsFull, Setback
from tensorhunt.compilers.sandbox.process import ChildProcess
from tensorhunt.compilers.sandbox.signs import (
    BROKEN_SETUP,
    GPU_IS_FULL,
    KERNEL_IS_TOO_LARGE,
    POISONED,
    USERS_FAULT,
)
from tensorhunt.compilers.trial import Failure, Outcome, Program, Target, Trial
from tensorhunt.graphs.builder import simplest_case
from tensorhunt.graphs.tensors import Array, portable
from tensorhunt.runner.protocol import Reply, Request

__all__ = ["BrokenTarget", "GpuIsFull", "Sandbox", "Setback"]

_MOST_PARKED = 2
_OURS = re.compile(r"program$|tensorhunt\.")  # the modules of a program in the sandbox


class Sandbox:
    """Runs one target's programs in turn, and starts a new process whenever it has to.

    Graphs and functions need different environments, so the last few ones' processes stay warm.
    """

    def __init__(self, adapter: Adapter, target: Target, abandoned: Event | None = None) -> None:
        self._adapter, self._target, self._abandoned = adapter, target, abandoned or Event()
        self._child: ChildProcess | None = None
        self._version: str | None = None
        self._environment: Mapping[str, str] = {}  # that of the latest program
        self._parked: dict[frozenset[tuple[str, str]], ChildProcess] = {}  # by environment
        self._wants_fresh, self._is_probing, self._spent = False, False, 0.0
        self.seconds = 0.0  # the time spent waiting for the compiler
        self.environment_report = ""  # what the compiler's own tool has said of its installation

    @property
    def version(self) -> str:
        return self._version or self._started().version

    @property
    def machine(self) -> Mapping[str, str]:
        """The facts about the machine and the interpreter that a bug report lists."""
        return self._started().machine

    @property
    def is_running(self) -> bool:
        """Whether the process of the latest program is still there."""
        return self._child is not None

    @property
    def cpu_seconds(self) -> float:
        return self._spent + sum(c.cpu_seconds for c in (self._child, *self._parked.values()) if c)

    def run(self, program: Program[Reply], inputs: Mapping[str, Array]) -> Outcome[Reply]:
        """Compile and run a program. Raise `BrokenTarget` if the machine is at fault."""
        if program.environment != self._environment:
            self._switch_to(program.environment)
        if self._wants_fresh or (self._child and self._child.memory.needs_restart()):
            self._wants_fresh = False
            self._end()
        return self._run(program, inputs)

    def rerun(self, inputs: Mapping[str, Array]) -> Outcome[Any]:
        """Run the latest program, which must have succeeded, without compiling it again."""
        return self._run(None, inputs)

    def _switch_to(self, environment: Mapping[str, str]) -> None:
        wanted = self._parked.pop(frozenset(environment.items()), None)
        if self._child:
            self._parked[frozenset(self._environment.items())] = self._child
        self._keep_parked(_MOST_PARKED)
        self._environment, self._child = environment, wanted

    def _keep_parked(self, count: int) -> None:
        """End the processes that have been idle for longest, until so many are left."""
        while len(self._parked) > count:
            self._child = self._parked.pop(next(iter(self._parked)))
            self._end()

    def _run(self, program: Program[Any] | None, inputs: Mapping[str, Array]) -> Outcome[Any]:
        child, start = self._started(), time.monotonic()
        seconds = (program and program.seconds) or self._target.timeout or self._adapter.timeout
        arrays = {name: portable(value) for name, value in inputs.items()}
        task, files = (program.work, dict(program.files)) if program else (None, {})
        outcome = child.run(Request(task, files, arrays), seconds)
        self.seconds += time.monotonic() - start
        if outcome.failure:
            self._recover(outcome.failure)
        return outcome

    def _recover(self, failure: Failure) -> None:
        """End a process that the failure spoiled, and raise if the machine is at fault."""
        target, output = self._target, f"{failure.message}\n{failure.log}"
        on_gpu = target.device == "cuda"
        if failure.kind != "error" or (on_gpu and POISONED.search(output)):
            self._end()
        if (
            on_gpu
            and GPU_IS_FULL.search(output)
            and not KERNEL_IS_TOO_LARGE.search(failure.message)
        ):
            self.close()
            raise GpuIsFull(
                f"{target.label} ran out of GPU memory; give it a larger share of `gpus`"
            )
        self._require_disk(output)
        if failure.message.startswith(USERS_FAULT):
            return
        if self._is_setup_broken(failure):
            raise BrokenTarget(f"{target.label} cannot run here: {failure.message[:400]}")

    def _is_setup_broken(self, failure: Failure) -> bool:
        """Tell whether the compiler lacks something that all of its programs need.

        An import that fails inside the compiler may be needed by one operator only, so then the
        simplest graph decides.
        """
        lines = [str(raised).partition("\n")[0] for raised in failure.raises]
        if any(sign in line for line in lines for sign in BROKEN_SETUP):
            return True
        imports = [raised for raised in failure.raises[:2] if raised.is_a("ImportError")]
        if not imports or self._is_probing or _OURS.match(imports[0].module):
            return bool(imports)
        if not self._adapter.takes(case := simplest_case()):
            return True
        self._is_probing = True
        try:
            self.run(self._adapter.program(Trial(case, self._target)), case.inputs)
        except (BrokenTarget, Unsupported):
            return True
        finally:
            self._is_probing = False
        return False

    @cached_property
    def _folders(self) -> list[Path]:
        return written_folders(self._target)

    def _require_disk(self, output: str) -> None:
        if folder := full_folder(self._folders, output):
            raise Setback(f"{self._target.label} cannot run: the disk of {folder} is full")

    def close(self) -> None:
        """End the processes. The next program gets a fresh one."""
        self._end()
        self._keep_parked(0)

    def renew(self) -> None:
        """Have the next program run in a fresh process."""
        self._wants_fresh = True

    def _end(self) -> None:
        child, self._child = self._child, None
        if child:
            self._spent += child.cpu_seconds
            child.end()

    def _started(self) -> ChildProcess:
        if self._child and not self._child.is_alive():  # it died idle, so no program is to blame
            self._end()
        if self._child is None:
            start = time.monotonic()
            try:
                self._child = ChildProcess(
                    self._adapter, self._target, self._environment, self._abandoned
                )
            except (OSError, BrokenTarget) as error:
                self._require_disk(str(error))
                raise
            self.seconds += time.monotonic() - start
            self._version = self._child.version
        return self._child
