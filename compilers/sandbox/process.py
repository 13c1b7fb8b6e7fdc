"""The parent's side of the sandbox."""

import os
import re
import select
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from threading import Event
from typing import Any, Literal

import psutil

from compilers.adapter import Adapter
from compilers.sandbox import runner
from compilers.sandbox.environment import full_folder, python_for, sandbox_environment
from compilers.sandbox.signs import BROKEN_SETUP, GPU_IS_FULL, POISONED
from compilers.tracing import probe_path
from compilers.trial import Failure, Outcome, Program, Target
from graphs.errors import UserError
from graphs.tensors import Array, portable

_START_SECONDS = 300
_POLL_SECONDS = 0.1
_LISTING_SECONDS = 1
_LOG_BYTES = 8000
_CXX_ERROR = re.compile(r"(?<=\d: )error: .+")
_RECYCLE_SECONDS = 1800
_RECYCLE_GROWTH = 2**29


class BrokenTarget(UserError):
    """The compiler cannot run here at all."""


class Setback(BrokenTarget):
    """It cannot run just now, as for want of disk or memory. That is no bug, and may pass."""


class GpuIsFull(Setback):
    """Its neighbours on the card may be why, or the program itself."""


class Abandoned(Exception):
    """The caller no longer wants the result."""


class _Stopped(Exception):
    def __init__(self, kind: Literal["crash", "timeout"], reason: str = "") -> None:
        self.kind, self.reason = kind, reason


class Sandbox:
    """Runs one target's programs in turn, and starts a new process whenever it has to."""

    def __init__(self, adapter: Adapter, target: Target, abandoned: Event | None = None) -> None:
        self._adapter, self._target, self._abandoned = adapter, target, abandoned or Event()
        self._child: _Child | None = None
        self._version: str | None = None
        self._spent = 0.0
        self.seconds = 0.0  # that the compiler has been waited for

    @property
    def version(self) -> str:
        return self._version or self._started().version

    @property
    def machine(self) -> Mapping[str, str]:
        """What a bug report says of the machine and the interpreter."""
        return self._started().machine

    @property
    def cpu_seconds(self) -> float:
        return self._spent + (self._child.cpu_seconds if self._child else 0)

    def run(self, program: Program, inputs: Mapping[str, Array]) -> Outcome:
        """Raises `BrokenTarget`."""
        if self._child and self._child.is_worn():
            self.close()
        return self._run(self._started(), program, inputs)

    def rerun(self, inputs: Mapping[str, Array]) -> Outcome:
        """The latest program, which must have succeeded, without compiling it again."""
        return self._run(self._started(), Program(""), inputs)

    def _run(self, child: "_Child", program: Program, inputs: Mapping[str, Array]) -> Outcome:
        start = time.monotonic()
        outcome = child.run(program, inputs, self._target.timeout or self._adapter.timeout)
        self.seconds += time.monotonic() - start
        if program.report:
            outcome = replace(outcome, report=child.take(program.report))
        failure = outcome.failure
        if failure:
            self._recover(failure)
        return outcome

    def _recover(self, failure: Failure) -> None:
        """Raises if the machine is at fault, and not the compiler."""
        target, said = self._target, f"{failure.message}\n{failure.log}"
        on_gpu = target.device == "cuda"
        if failure.kind != "error" or (on_gpu and POISONED.search(said)):
            self.close()
        if on_gpu and GPU_IS_FULL.search(said):
            self.close()
            raise GpuIsFull(
                f"{target.label} ran out of GPU memory; give it a larger share of `gpus`"
            )
        self._require_disk(said)
        if any(sign in failure.message[:400] for sign in BROKEN_SETUP):
            raise BrokenTarget(f"{target.label} cannot run here: {failure.message[:400]}")

    def _require_disk(self, said: str) -> None:
        if folder := full_folder(self._target, said):
            raise Setback(f"{self._target.label} cannot run: the disk of {folder} is full")

    def close(self) -> None:
        """End the process. The next program gets a fresh one."""
        child, self._child = self._child, None
        if child:
            self._spent += child.cpu_seconds
            child.end()

    def _started(self) -> "_Child":
        if self._child and not self._child.is_alive():  # killed while idle: no program's fault
            self.close()
        if self._child is None:
            start = time.monotonic()
            try:
                self._child = _Child(self._adapter, self._target, self._abandoned)
            except (OSError, BrokenTarget) as error:
                self._require_disk(str(error))
                raise
            self.seconds += time.monotonic() - start
            self._version = self._child.version
        return self._child


class _Child:
    def __init__(self, adapter: Adapter, target: Target, abandoned: Event) -> None:
        self._memory, self._abandoned = target.memory_limit, abandoned
        self._folder = Path(tempfile.mkdtemp(prefix="tensorhunt-"))
        self._log = tempfile.TemporaryFile("a+b", buffering=0)  # noqa: SIM115 (closed by `end`)
        requests, self._requests = os.pipe()
        self._replies, replies = os.pipe()
        lifeline, self._lifeline = os.pipe()
        self._buffer = bytearray()
        self.cpu_seconds = 0.0
        self._offspring: list[psutil.Process] = []
        self._listed = time.monotonic()
        ends = (requests, replies, lifeline)
        compiler = (adapter.module, adapter.listener and str(probe_path(adapter.listener)))
        try:
            self._process = psutil.Popen(
                [python_for(adapter, target), runner.__file__, *map(str, ends), *compiler],
                cwd=self._folder,
                env=sandbox_environment(adapter, target),
                stdin=subprocess.DEVNULL,
                stdout=self._log,
                stderr=self._log,
                pass_fds=ends,
                start_new_session=True,
            )
        except OSError as error:
            self._release()
            raise BrokenTarget(f"{target.label} cannot start: {error}") from error
        finally:
            for descriptor in ends:
                os.close(descriptor)
        try:
            greeting = self._receive(time.monotonic() + _START_SECONDS)[0]
        except _Stopped as stopped:
            last_words = self._excerpt().strip().splitlines()[-1:] or [stopped.reason]
            self.end()
            if stopped.reason == "killed by SIGKILL":  # by an operator, or for want of memory
                raise Setback(f"{target.label} was killed while it started") from None
            problem = f"{target.label} cannot import {adapter.module}: {last_words[0]}"
            raise BrokenTarget(problem) from None
        self.version: str = greeting["version"]
        self.machine: Mapping[str, str] = greeting["machine"]
        self._born = self._weighed = time.monotonic()
        self._weight = 0  # once its first program has loaded what a compiler loads lazily

    def run(self, program: Program, inputs: Mapping[str, Array], timeout: float) -> Outcome:
        arrays = {name: portable(value) for name, value in inputs.items()}
        described = {name: runner.describe(value) for name, value in arrays.items()}
        request = runner.pack(
            {"source": program.source, "files": list(program.files), "inputs": described},
            [*program.files.values(), *(value.tobytes() for value in arrays.values())],
        )
        self._log.truncate(0)
        self._log.seek(0)  # for the child too
        deadline, stage = time.monotonic() + timeout, "build"
        try:
            self._send(request)
            while "stage" in (reply := self._receive(deadline))[0]:
                stage = reply[0]["stage"]
        except _Stopped as stopped:
            reason = stopped.reason or f"no result after {timeout:g} s"
            return Outcome(failure=Failure(stopped.kind, stage, reason, self._excerpt()))
        header, blobs = reply
        self._weight = self._weight or self._resident()
        if "error" in header:
            message, trace = (_printable(header[key]) for key in ("error", "trace"))
            said = _CXX_ERROR.search(self._excerpt(from_start=True))
            if said and said[0] not in message:
                message = message.replace("\n", f"\n{said[0]}\n", 1)  # its C++ compiler's stderr
            return Outcome(
                failure=Failure("error", stage, message[:_LOG_BYTES], trace[-_LOG_BYTES:])
            )
        results = zip(header["outputs"], blobs, strict=True)
        outputs = [shown and runner.restore(shown, blob) for shown, blob in results]
        return Outcome(outputs, fired=header["fired"])

    def take(self, name: str) -> bytes:
        """A file that the program wrote."""
        path = self._folder / name
        data = path.read_bytes() if path.exists() else b""
        path.unlink(missing_ok=True)
        return data

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def is_worn(self) -> bool:
        """Whether it is time for a new process, before a leak turns into a finding."""
        now = time.monotonic()
        if not self._weight or now - self._weighed < 1:
            return False
        self._weighed = now
        allowed = min(_RECYCLE_GROWTH, (self._memory - self._weight) / 2)
        return now - self._born > _RECYCLE_SECONDS or self._resident() - self._weight > allowed

    def end(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._release()

    def _release(self) -> None:
        for descriptor in (self._requests, self._replies, self._lifeline):
            os.close(descriptor)
        self._log.close()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _send(self, message: bytes) -> None:
        rest = memoryview(message)
        try:
            while rest:
                rest = rest[os.write(self._requests, rest) :]
        except BrokenPipeError:
            raise self._death() from None

    def _receive(self, deadline: float) -> tuple[dict[str, Any], list[bytes]]:
        def read(size: int) -> bytes:
            while len(self._buffer) < size:
                self._wait(deadline)
                if not (chunk := os.read(self._replies, 2**16)):
                    raise self._death()
                self._buffer += chunk
            data = bytes(self._buffer[:size])
            del self._buffer[:size]
            return data

        header, blobs = runner.unpack(read)
        self.cpu_seconds = header["cpu"]
        return header, blobs

    def _wait(self, deadline: float) -> None:
        """Resident memory is watched, because compilers reserve far more than they touch."""
        poller = select.poll()
        poller.register(self._replies, select.POLLIN)
        while not poller.poll(1000 * _POLL_SECONDS):
            with suppress(psutil.Error):
                self.cpu_seconds = sum(self._process.cpu_times()[:4])
            if self._abandoned.is_set():
                raise Abandoned
            if not self.is_alive():
                raise self._death()
            if self._resident() > self._memory:
                raise _Stopped(
                    "crash", f"out of memory: it took more than {self._memory / 2**30:g} GiB"
                )
            if time.monotonic() > deadline:
                raise _Stopped("timeout")

    def _resident(self) -> int:
        """Finding its children takes a look at every process on the machine, so that is rarer."""
        if time.monotonic() - self._listed > _LISTING_SECONDS:
            self._listed = time.monotonic()
            with suppress(psutil.Error):
                self._offspring = self._process.children(recursive=True)
        total = 0
        for process in (self._process, *self._offspring):
            with suppress(psutil.Error):
                total += process.memory_info().rss
        return total

    def _death(self) -> _Stopped:
        status = int(self._process.wait() or 0)
        how = f"killed by {signal.Signals(-status).name}" if status < 0 else f"exit status {status}"
        return _Stopped("crash", how)

    def _excerpt(self, *, from_start: bool = False) -> str:
        size = os.fstat(self._log.fileno()).st_size
        start = 0 if from_start else max(size - _LOG_BYTES, 0)
        return os.pread(self._log.fileno(), _LOG_BYTES, start).decode(errors="replace")


def _printable(text: str) -> str:
    return text.encode(errors="replace").decode()
