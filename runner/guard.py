"""Clean up after a sandbox, however it or its parent ends."""

from __future__ import annotations

import contextlib
import ctypes
import os
import shutil
import signal
from collections.abc import Sequence
from pathlib import Path

MARK = "TENSORHUNT_SANDBOX"  # a variable that names the sandbox's folder, which children inherit
_PR_SET_CHILD_SUBREAPER = 36


def start_guard(lifeline: int, others: Sequence[int]) -> None:
    """Fork a process that ends all that this one has started, once the lifeline is closed.

    A thread could not do it: a compiler that hangs may hold the interpreter's lock.
    """
    sandbox, folder = os.getpid(), Path.cwd()
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # orphans stay its descendants
    if os.fork():
        return
    try:
        os.setsid()
        for descriptor in others:
            os.close(descriptor)
        os.read(lifeline, 1)
        ended = {os.getpid()}
        if os.getppid() == sandbox:
            os.kill(sandbox, signal.SIGSTOP)  # so that it starts nothing more
            ended.add(sandbox)
        while found := _marked_or_children_of(ended) - ended:
            ended |= found
            for pid in found:
                with contextlib.suppress(OSError):
                    os.kill(pid, signal.SIGKILL)
        shutil.rmtree(folder, ignore_errors=True)
        os.killpg(sandbox, signal.SIGKILL)
    finally:
        os._exit(0)


def _marked_or_children_of(parents: set[int]) -> set[int]:
    """List processes. After a crash the sandbox has no children, and only its mark finds them."""
    found, mark = set(), os.fsencode(f"{MARK}={os.environ[MARK]}")
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            parent = int((process / "stat").read_bytes().rpartition(b")")[2].split()[1])
            if parent in parents or mark in (process / "environ").read_bytes().split(b"\0"):
                found.add(int(process.name))
    return found
