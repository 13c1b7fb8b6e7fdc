"""Watches resident memory, because compilers reserve far more memory than they touch."""

import time
from contextlib import suppress

import psutil

_LISTING_SECONDS = 1  # finding children means looking at every process on the machine
_RESTART_SECONDS = 1800
_RESTART_GROWTH = 2**29


class MemoryWatch:
    """Measures the memory of a sandbox's process and its children against the target's limit."""

    def __init__(self, process: psutil.Process, limit: int) -> None:
        self._process, self.limit = process, limit
        self._children: list[psutil.Process] = []
        self._started = self._listed = self._checked = time.monotonic()
        self._baseline = 0

    def note_baseline(self) -> None:
        """Measure once, after the first program has loaded what a compiler loads lazily."""
        self._baseline = self._baseline or self.resident()

    def needs_restart(self) -> bool:
        """Tell whether it is time for a new process, before a leak turns into a finding."""
        now = time.monotonic()
        if not self._baseline or now - self._checked < 1:
            return False
        self._checked = now
        allowed = min(_RESTART_GROWTH, (self.limit - self._baseline) / 2)
        return now - self._started > _RESTART_SECONDS or self.resident() - self._baseline > allowed

    def resident(self) -> int:
        if time.monotonic() - self._listed > _LISTING_SECONDS:
            self._listed = time.monotonic()
            with suppress(psutil.Error):
                self._children = self._process.children(recursive=True)
        total = 0
        for process in (self._process, *self._children):
            with suppress(psutil.Error):
                total += process.memory_info().rss
        return total
