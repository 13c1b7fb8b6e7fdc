"""Runs candidate scripts one at a time, each in a scratch folder of its own."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from graphs.errors import UserError
from reducers.script import server
from reducers.script.failure import ScriptOutcome
from reducers.script.neighbours import Neighbours

# A candidate runs in a new interpreter, a fork with the imports loaded, or a fork that all share.
Process = Literal["fresh", "forked", "shared"]

_OUTPUT_BYTES = 2**21  # this much is kept of both the start and the end of an output
_SERVER_DIED_STATUS = 127


@dataclass(frozen=True)
class ScriptEnvironment:
    """The file name, neighbouring files and interpreter of a script under reduction."""

    name: str  # the script's file name
    neighbours: Neighbours
    python: str | None = None
    command: Sequence[str] = ()  # runs in place of the interpreter; `{}` is the script


class ScriptExecutor:
    """Runs candidate scripts through a fork server, which it restarts if that dies."""

    def __init__(self, environment: ScriptEnvironment) -> None:
        self._environment = environment
        self._python = environment.python or sys.executable
        self._scratch = TemporaryDirectory(prefix="tensorhunt-", ignore_cleanup_errors=True)
        self._neighbours = environment.neighbours.unpacked(Path(self._scratch.name) / "neighbours")
        self._server: subprocess.Popen[str] | None = None
        self._has_answered = False

    def run(self, text: str, timeout: float, process: Process) -> ScriptOutcome:
        with TemporaryDirectory(dir=self._scratch.name, ignore_cleanup_errors=True) as at:
            script = Path(at, "scratch", self._environment.name)
            script.parent.mkdir()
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
            out, err = (_read_output(Path(at, n), script.parent) for n in ("stdout", "stderr"))
            return ScriptOutcome(status, out, err, seconds)

    def close(self) -> None:
        self.abandon()
        self._scratch.cleanup()

    def _send_request(self, request: dict[str, object]) -> tuple[int | None, float]:
        process = self._server = self._server or self._start_server()
        assert process.stdin and process.stdout
        with suppress(OSError, ValueError):
            print(json.dumps(request), file=process.stdin, flush=True)
            status, seconds = json.loads(process.stdout.readline())
            self._has_answered = True
            return status, seconds
        self.abandon()  # an import or a candidate has killed the server
        if not self._has_answered:
            raise UserError(f"cannot use {self._python}: give the path of Python 3.9 or later")
        return _SERVER_DIED_STATUS, 0

    def _start_server(self) -> "subprocess.Popen[str]":
        folder = str(self._neighbours.folder)
        path = os.pathsep.join(filter(None, [folder, os.environ.get("PYTHONPATH")]))
        settings = {"PYTHONPATH": path, "PYTHONDONTWRITEBYTECODE": "1", "PYTHON_COLORS": "0"}
        try:
            return subprocess.Popen(
                [self._python, server.__file__, folder],
                cwd=self._scratch.name,
                env=os.environ | settings,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                text=True,
                start_new_session=True,
            )
        except OSError as error:
            raise UserError(f"cannot use {self._python}: {error.strerror}") from error

    def abandon(self) -> None:
        """Stop the server and any running candidate. Another thread may call this."""
        process, self._server = self._server, None
        if process and process.stdin:
            with suppress(OSError):
                process.stdin.close()  # this makes the server kill its candidate
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.3)
            process.kill()
            process.wait()


def _read_output(path: Path, scratch: Path) -> str:
    """Read an output, with "." for the scratch folder, whose name differs from run to run."""
    with suppress(FileNotFoundError), path.open("rb") as file:
        start = file.read(_OUTPUT_BYTES)
        file.seek(max(len(start), path.stat().st_size - _OUTPUT_BYTES))
        return (start + file.read()).decode(errors="replace").replace(str(scratch), ".")
    return ""
