"""Watch which lines of the compiler run, as feedback for the generator."""

from __future__ import annotations

import dis
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from types import CodeType
from typing import Any

from torch._dynamo.eval_frame import skip_code

_WATCHED = re.compile(r".*torch[/\\](_(?:dynamo|functorch|inductor)[/\\].*)")
_TIME_SHARE = 0.08  # of all compiles' time, for those that are watched
_PATIENCE = 300  # calls of a function without a new line, after which it is watched no more


class LineCoverage:
    """Remembers the lines of Dynamo, AOTAutograd and Inductor that have run in this process."""

    def __init__(self, patience: float = _PATIENCE) -> None:
        self.lines: set[tuple[str, int]] = set()  # each with its file
        self._patience = patience
        self._unseen: dict[CodeType, set[int]] = {}
        self._calls_left: dict[CodeType, float] = {}
        self._new: dict[CodeType, str] = {}
        self._seconds = {True: 0.0, False: 0.0}  # by whether it was watching
        for method in (self._on_call, self._on_line, self._enter):
            skip_code(method.__code__)  # or Dynamo would compile them

    @contextmanager
    def now_and_then(self) -> Iterator[list[str]]:
        """Watch, if the share of time allows it, since that slows the compiler down."""
        is_due = self._seconds[True] < _TIME_SHARE * sum(self._seconds.values())
        start = time.monotonic()
        try:
            if is_due:
                with self.watching() as new:
                    yield new
            else:
                yield []
        finally:
            self._seconds[is_due] += time.monotonic() - start

    @contextmanager
    def watching(self) -> Iterator[list[str]]:
        """Yield a list that afterwards has one new line of each function that has run any."""
        new: list[str] = []
        self._new.clear()
        sys.settrace(self._on_call)
        try:
            yield new
        finally:
            sys.settrace(None)
            new += self._new.values()

    def _on_call(self, frame: Any, event: str, argument: Any) -> Any:
        code = frame.f_code
        left = self._calls_left.get(code)
        if left is None:
            left = self._enter(code)
        if left <= 0:
            return None
        self._calls_left[code] = left - 1
        return self._on_line

    def _enter(self, code: CodeType) -> float:
        if not _WATCHED.match(code.co_filename):
            if "site-packages" in code.co_filename or code.co_filename.startswith(sys.base_prefix):
                self._calls_left[code] = 0  # other code is short-lived, and must not be kept alive
            return 0
        self._unseen[code] = set(dict(dis.findlinestarts(code)).values())
        return self._patience

    def _on_line(self, frame: Any, event: str, argument: Any) -> Any:
        code, line = frame.f_code, frame.f_lineno
        if line in self._unseen[code]:
            self._unseen[code].remove(line)
            self._calls_left[code] = self._patience
            file = _WATCHED.sub(r"\1", code.co_filename)
            self.lines.add((file, line))
            self._new[code] = f"{file}:{line}"
        return self._on_line
