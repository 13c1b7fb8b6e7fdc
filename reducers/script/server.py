"""Runs candidates under the user's interpreter. It needs only Python 3.9, and nothing of ours.

Each candidate gets a forked process, so none sees what another did. What a warm one imported is
then imported here, and the next starts with it.
"""

from __future__ import annotations

import atexit
import contextlib
import gc
import importlib
import json
import os
import select
import signal
import sys
import threading
import time
import types
from pathlib import Path
from typing import Any, NoReturn


class _Witness:
    """An import finder that finds nothing, and notes what was asked for."""

    def __init__(self, log: int) -> None:
        self._log = log

    def find_spec(self, name: str, *_: Any) -> None:
        with contextlib.suppress(OSError):
            os.write(self._log, f"{name}\n".encode())


def _as_main(script: Path) -> NoReturn:
    """What `python script` does, short of tearing down the modules, which is slow."""
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    module.__file__, sys.argv[:] = str(script), [str(script)]
    sys.path.insert(0, str(script.parent))
    status: Any = 0
    try:
        exec(compile(script.read_bytes(), script, "exec", dont_inherit=True), vars(module))
    except SystemExit as leaving:
        status = leaving.code or 0
        if not isinstance(status, int):
            print(status, file=sys.stderr)
    except BaseException:
        sys.excepthook(*sys.exc_info())
        status = 1
    for thread in threading.enumerate():
        if not thread.daemon and thread is not threading.current_thread():
            thread.join()
    atexit._run_exitfuncs()
    for stream in (sys.stdout, sys.stderr):
        stream.flush()
    os._exit(status % 256 if isinstance(status, int) else 1)


def _be_child(request: dict[str, Any]) -> NoReturn:
    script, folder = Path(request["script"]), Path(request["folder"])
    os.setsid()
    os.chdir(script.parent)
    flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND
    os.dup2(os.open(folder / "stdout", flags), 1)
    os.dup2(os.open(folder / "stderr", flags), 2)
    if command := request["command"]:
        os.execvpe(command[0], command, request["environment"])
    sys.meta_path.insert(0, _Witness(os.open(folder / "imports", flags)))
    _as_main(script)


def _wait(child: int, requests: Any, seconds: float) -> int | None:
    """A request that arrives early is the end of the pipe: the reducer is gone."""
    start, status = time.monotonic(), None
    while status is None and (waited := time.monotonic() - start) < seconds:
        if select.select([requests], [], [], min(0.001 + waited / 20, 0.1))[0]:
            break
        ended, how = os.waitpid(child, os.WNOHANG)
        status = os.waitstatus_to_exitcode(how) if ended else None
    with contextlib.suppress(ProcessLookupError):
        os.killpg(child, signal.SIGKILL)
    if status is None:
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
    return status


def _preload(names: list[str], neighbours: Path) -> None:
    """The script's neighbours are run anew each time, as the script is."""
    for name in names:
        top = neighbours / name.partition(".")[0]
        if not top.exists() and not top.with_suffix(".py").exists():
            with contextlib.suppress(BaseException):
                importlib.import_module(name)
    for stream in (sys.stdout, sys.stderr):
        stream.flush()
    gc.freeze()


def main() -> None:
    del sys.path[0]  # this folder
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    environment, neighbours = dict(os.environ), Path(sys.argv[1])
    imports: list[str] = []
    for line in requests:
        request = {**json.loads(line), "environment": environment}
        if imports and not request["command"]:
            _preload(imports, neighbours)
            imports = []
        start = time.monotonic()
        if not (child := os.fork()):
            try:
                requests.close()
                replies.close()
                _be_child(request)
            finally:
                os._exit(127)
        status = _wait(child, requests, request["timeout"])
        with contextlib.suppress(FileNotFoundError):
            imports = Path(request["folder"], "imports").read_text().split()
        print(json.dumps([status, time.monotonic() - start]), file=replies, flush=True)


if __name__ == "__main__":
    main()
