"""Runs candidate scripts one at a time, each in a scratch folder of its own."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO, Literal

from tensorhunt.graphs.errors import UserError
from tensorhunt.reducers.script import server
from tensorhunt.reducers.script.failure import ScriptOutcome

# A candidate runs in a new interpreter, a fork with the imports loaded, or a fork that all share.
Process = Literal["fresh", "forked", "shared"]

_OUTPUT_BYTES = 2**21  # this much is kept of both the start and the end of an output
_CONTEXT = 2**15  # this much is kept on each side of a wanted message in the middle
_SERVER_DIED_STATUS = 127
_ENDING_SECONDS = 10  # a server that is killed before that may leave a candidate running
_LARGE_FILE_BYTES = 2**24  # candidates share one copy of a file this large


@dataclass(frozen=True)
class Neighbours:
    """The files in a script's folder that its candidates may import or open."""

    folder: Path
    data: Sequence[str] = ()  # relative paths of the files that each candidate gets a copy of
    shipped: Mapping[str, bytes] | None = None  # file contents, for a machine without the folder

    def unpacked(self, folder: Path) -> "Neighbours":
        """Make the files available on this machine, by writing any shipped ones to `folder`."""
        if self.shipped is None:
            return self
        for path, content in self.shipped.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(content)
        return Neighbours(folder, self.data)

    def copy_data(self, scratch: Path, kept: Path) -> None:
        """Copy the data files to `scratch`. Large ones link to `kept`, recopied only if changed."""
        for path in self.data:
            source, copy = self.folder / path, scratch / path
            copy.parent.mkdir(parents=True, exist_ok=True)
            if source.stat().st_size >= _LARGE_FILE_BYTES:
                copy.symlink_to(kept / path)
                copy = kept / path
                copy.parent.mkdir(parents=True, exist_ok=True)
            if not copy.exists() or _size_and_time(copy) != _size_and_time(source):
                shutil.copy2(source, copy)


def _size_and_time(file: Path) -> tuple[int, int]:
    return file.stat().st_size, file.stat().st_mtime_ns


@dataclass(frozen=True)
class ScriptEnvironment:
    """The file name, neighbouring files and interpreter of a script under reduction."""

    name: str  # the script's file name
    neighbours: Neighbours
    python: str | None = None
    command: Sequence[str] = ()  # runs in place of the interpreter; `{}` is the script
    patterns: Sequence[re.Pattern[str]] = ()  # messages that must not be cut from a long output
    variables: Mapping[str, str] | None = None  # of its process, if they are not ours


class ScriptExecutor:
    """Runs candidate scripts through a fork server, which it restarts if that dies."""

    def __init__(self, environment: ScriptEnvironment) -> None:
        self._environment = environment
        self._python = environment.python or sys.executable
        self._server: subprocess.Popen[str] | None = None
        self._has_answered = False

    def run(
        self, text: str, timeout: float, process: Process, folder: Path | None = None
    ) -> ScriptOutcome:
        """Run a candidate in a new scratch folder, unless a `folder` is given."""
        self._server = self._server or self._start_server()
        with TemporaryDirectory(dir=self._scratch.name, ignore_cleanup_errors=True) as at:
            script = (folder or Path(at, "scratch")) / self._environment.name
            script.parent.mkdir(exist_ok=True)
            self._neighbours.copy_data(script.parent, Path(self._scratch.name, "large"))
            script.write_text(text, encoding="utf-8")
            interpreter = [self._python, "{}"] if process == "fresh" else []
            command = self._environment.command or interpreter
            request = {
                "script": str(script),
                "folder": at,
                "timeout": timeout,
                "shared": process == "shared",
                "command": [word.replace("{}", str(script)) for word in command],
            }
            status, seconds = self._send_request(request)
            patterns, paths = self._environment.patterns, (Path(at, "stdout"), Path(at, "stderr"))
            out, err = (_read_output(path, script.parent, patterns) for path in paths)
            return ScriptOutcome(status, out, err, seconds)

    def preload(self, modules: Sequence[str], code: str = "") -> None:
        """Import modules and run some code in the server, so that its first fork need not."""
        self._server = self._server or self._start_server()
        self._send_request({"preload": modules, "code": code})

    def close(self) -> None:
        self.abandon()

    def _send_request(self, request: dict[str, object]) -> tuple[int | None, float]:
        process = self._server
        with suppress(OSError, ValueError):
            if not (process and process.stdin and process.stdout):
                raise BrokenPipeError  # another thread has abandoned it
            print(json.dumps(request), file=process.stdin, flush=True)
            status, seconds = json.loads(process.stdout.readline())
            self._has_answered = True
            return status, seconds
        self.abandon()  # an import or a candidate has killed the server
        if not self._has_answered:
            raise UserError(f"cannot use {self._python}: give the path of Python 3.9 or later")
        return _SERVER_DIED_STATUS, 0

    def _start_server(self) -> "subprocess.Popen[str]":
        """Start a server in a new scratch folder, which it deletes even if we are killed."""
        self._scratch = TemporaryDirectory(prefix="tensorhunt-", ignore_cleanup_errors=True)
        unpacked = Path(self._scratch.name, "neighbours")
        self._neighbours = self._environment.neighbours.unpacked(unpacked)
        folder = str(self._neighbours.folder)
        variables = self._environment.variables or os.environ
        path = os.pathsep.join(filter(None, [folder, variables.get("PYTHONPATH")]))
        settings = {"PYTHONPATH": path, "PYTHONDONTWRITEBYTECODE": "1", "PYTHON_COLORS": "0"}
        try:
            return subprocess.Popen(
                [self._python, server.__file__, folder],
                cwd=self._scratch.name,
                env={**variables, **settings},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                text=True,
                start_new_session=True,
            )
        except OSError as error:
            self._scratch.cleanup()
            raise UserError(f"cannot use {self._python}: {error.strerror}") from error

    def abandon(self) -> None:
        """Stop the server and any running candidate. Another thread may call this."""
        process, self._server = self._server, None
        if process and process.stdin:
            with suppress(OSError):
                process.stdin.close()  # this makes the server kill its candidate
            process.terminate()  # so does this, even in the middle of an import
            with suppress(subprocess.TimeoutExpired):
                process.wait(_ENDING_SECONDS)
            process.kill()
            process.wait()
            self._scratch.cleanup()


def _read_output(path: Path, scratch: Path, patterns: Sequence[re.Pattern[str]]) -> str:
    """Read an output, with "." for the scratch folder, whose name differs from run to run."""
    with suppress(FileNotFoundError), path.open("rb") as file:
        if (size := os.fstat(file.fileno()).st_size) <= 2 * _OUTPUT_BYTES:
            return _text(file.read(), scratch)
        start = _text(file.read(_OUTPUT_BYTES), scratch)
        between = list(_passages(file, scratch, patterns))
        file.seek(size - _OUTPUT_BYTES)
        return "\n".join([start, *between, _text(file.read(_OUTPUT_BYTES), scratch)])
    return ""


def _passages(file: BinaryIO, scratch: Path, patterns: Sequence[re.Pattern[str]]) -> Iterator[str]:
    """Read on in overlapping blocks, and yield the first match of each pattern with its context."""
    wanted = list(patterns)
    for offset in range(file.tell() - _CONTEXT, os.fstat(file.fileno()).st_size, _OUTPUT_BYTES):
        file.seek(offset)
        block = _text(file.read(_OUTPUT_BYTES + _CONTEXT), scratch) if wanted else ""
        for found in filter(None, [pattern.search(block) for pattern in wanted]):
            wanted.remove(found.re)
            yield block[max(found.start() - _CONTEXT, 0) : found.end() + _CONTEXT]


def _text(output: bytes, scratch: Path) -> str:
    return output.decode(errors="replace").replace(str(scratch), ".")
