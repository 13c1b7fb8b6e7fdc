"""The sandbox's loop: it takes requests from one pipe, and answers on another."""

from __future__ import annotations

import contextlib
import faulthandler
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .machine import compiler_version, machine_facts
from .messages import Message, load, pack, unpack
from .protocol import Built, Raised, Ready, Request, Returned
from .raising import format_trace, raises_of
from .tasks import write_files


def serve(requests: int, replies: int, compiler: str, listener: str) -> None:
    """Answer until the requests end. Each answer comes with the CPU time that has been used."""
    for descriptor in (requests, replies):
        os.set_inheritable(descriptor, False)
    faulthandler.enable()
    incoming, outgoing = os.fdopen(requests, "rb"), os.fdopen(replies, "wb")
    sandbox = os.getpid()

    def send(answer: Message) -> None:
        sys.stdout.flush()
        if os.getpid() != sandbox:  # a program has forked, and its child has come back here
            os._exit(0)
        outgoing.write(pack([answer, sum(os.times()[:4])]))
        outgoing.flush()

    version, fired = compiler_version(compiler), _listen(listener)
    run: Any = None
    files: list[str] = []
    send(Ready(version, machine_facts(compiler)))
    while incoming.peek(1):
        request: Request = unpack(incoming.read)
        try:
            if request.task:
                run = None
                fired()
                for name in files:  # the next task must not find them
                    Path(name).unlink(missing_ok=True)
                files = list(request.files)
                write_files(request.files)
                run = request.task.build()
            send(Built())
            send(Returned(run(request.inputs), fired()))
        except Exception as error:
            send(Raised(f"{type(error).__name__}: {error}", format_trace(error), raises_of(error)))


def _listen(listener: str) -> Callable[[], list[str]]:
    """Load the function that names the passes that have fired. If that fails, none are named."""
    fired: Callable[[], list[str]] = list
    with contextlib.suppress(Exception):
        fired = load(listener) if listener else list
    return fired
