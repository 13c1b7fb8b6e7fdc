"""End a worker that spins. Its sandboxes have time limits, and this is the one for its own code."""

import faulthandler
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def cpu_limit(seconds: float) -> Iterator[None]:
    """Print the stack and end this process if it spends more CPU time than this in the block.

    An exception could not stop a solver in native code. Waiting for a compiler does not count.
    """
    assert sys.__stderr__ is not None
    faulthandler.register(signal.SIGPROF, sys.__stderr__, chain=True)  # the default action kills
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
