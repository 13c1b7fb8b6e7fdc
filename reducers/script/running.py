"""Run candidates one at a time, each in a scratch folder of its own."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from graphs.errors import UserError
from reducers.script import server
from reducers.script.failure import Ending
from reducers.script.neighbours import Neighbours

# A new interpreter; a fork of one that has the imports; or one fork that candidates use in turn.
Process = Literal["fresh", "forked", "shared"]

_OUTPUT_BYTES = 2**21  # of a longer output, the start and the end are kept
_SERVER_DIED = 127
_STREAMS = ("stdout", "stderr")


@dataclass(frozen=True)
class Setting:
    name: str  # of the script's file
    neighbours: Neighbours
    python: str | None = None
    command: Sequence[str] = ()  # to run in place of the interpreter; `{}` is the script


class Runner:
    def __init__(self, setting: Setting) -> None:
        self._setting = setting
        self._python = setting.python or sys.executable
        self._scratch = tempfile.TemporaryDirectory(
            prefix="tensorhunt-", ignore_cleanup_errors=True
        )
        self._neighbours = setting.neighbours.at_hand(Path(self._scratch.name) / "neighbours")
        self._server: subprocess.Popen[str] | None = None
        self._has_answered = False

    def run(self, text: str, timeout: float, process: Process) -> Ending:
        with tempfile.TemporaryDirectory(dir=self._scratch.name, ignore_cleanup_errors=True) as at:
            script = Path(at, "scratch", self._setting.name)
            script.parent.mkdir()
            self._neighbours.copy_data(script.parent, Path(self._scratch.name, "large"))
            script.write_text(text, encoding="utf-8")
            command = self._setting.command or [self._python, "{}"] * (process == "fresh")
            request = {
                "script": str(script),
                "folder": at,
                "timeout": timeout,
                "shared": process == "shared",
                "command": [word.replace("{}", str(script)) for word in command],
            }
            status, seconds = self._ask(request)
            # A message may quote the folder, whose name differs from run to run.
            out, err = (_read(Path(at, n)).replace(str(script.parent), ".") for n in _STREAMS)
            return Ending(status, out, err, seconds)

    def close(self) -> None:
        """May be called from another thread, and then ends the candidate that is running."""
        self._stop()
        self._scratch.cleanup()

    def _ask(self, request: dict[str, object]) -> tuple[int | None, float]:
        process = self._server = self._server or self._start()
        assert process.stdin and process.stdout
        with suppress(OSError, ValueError):
            print(json.dumps(request), file=process.stdin, flush=True)
            status, seconds = json.loads(process.stdout.readline())
            self._has_answered = True
            return status, seconds
        self._stop()  # an import or a candidate has taken it down
        if not self._has_answered:
            raise UserError(f"cannot use {self._python}: give the path of Python 3.9 or later")
        return _SERVER_DIED, 0

    def _start(self) -> "subprocess.Popen[str]":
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

    def _stop(self) -> None:
        process, self._server = self._server, None
        if process and process.stdin:
            with suppress(OSError):
                process.stdin.close()  # upon which it ends its candidate
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.3)
            process.kill()
            process.wait()


def _read(path: Path) -> str:
    with suppress(FileNotFoundError), path.open("rb") as file:
        start = file.read(_OUTPUT_BYTES)
        file.seek(max(len(start), path.stat().st_size - _OUTPUT_BYTES))
        return (start + file.read()).decode(errors="replace")
    return ""
