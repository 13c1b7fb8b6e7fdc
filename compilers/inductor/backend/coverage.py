"""Watch which lines of the compiler run and which way its passes branch, as feedback."""

from __future__ import annotations

import dis
import pkgutil
import re
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from types import CodeType
from typing import Any
from unittest import mock

from torch._dynamo.eval_frame import skip_code

_WATCHED = re.compile(r".*torch[/\\](_(?:dynamo|functorch|inductor)[/\\].*)")
_TIME_SHARE = 0.08  # of all compiles' time, for those that are watched
_PATIENCE = 300  # calls of a function without a new line, after which it is watched no more
_OF_PASSES = re.compile(r".*torch[/\\](_inductor[/\\]fx_passes[/\\].*)")
# The functions that apply the graph passes, with their conditions.
_APPLYING_PASSES = (
    ("torch._inductor.pattern_matcher:PatternMatcherPass", "apply"),
    ("torch.fx.passes.graph_transform_observer:GraphTransformObserver", "apply_gm_pass"),
    ("torch.fx.passes.graph_transform_observer:GraphTransformObserver", "apply_graph_pass"),
    ("torch._inductor.fx_passes.pre_grad", "fuse_fx"),
)


class BranchCoverage:
    """Remembers from which line to which Inductor's graph passes have stepped in this process.

    The tracer is on only while a pass runs, so every compile can afford it.
    """

    def __init__(self) -> None:
        self._steps: dict[CodeType, set[tuple[int, int]]] = {}
        self._new: dict[CodeType, str] = {}
        self._is_watched: dict[str, bool] = {}  # by file

    @contextmanager
    def watching(self) -> Iterator[list[str]]:
        """Yield a list that afterwards has one new step of each function that has taken any."""
        new: list[str] = []
        self._new.clear()
        with ExitStack() as stack:
            stack.callback(lambda: new.extend(self._new.values()))
            for place, name in _APPLYING_PASSES:
                with suppress(ImportError, AttributeError):
                    owner = pkgutil.resolve_name(place)
                    traced = self._traced(getattr(owner, name))
                    stack.enter_context(mock.patch.object(owner, name, traced))
            yield new

    def _traced(self, real: Any) -> Any:
        def apply(*args: Any, **kwargs: Any) -> Any:
            outer = sys.gettrace()
            sys.settrace(self._on_call)
            try:
                return real(*args, **kwargs)
            finally:
                sys.settrace(outer)

        return apply

    def _on_call(self, frame: Any, event: str, argument: Any) -> Any:
        code = frame.f_code
        is_watched = self._is_watched.get(code.co_filename)
        if is_watched is None:
            is_watched = self._is_watched[code.co_filename] = bool(
                _OF_PASSES.match(code.co_filename)
            )
        return self._follower(code) if is_watched else None

    def _follower(self, code: CodeType) -> Any:
        """Return the tracer for one call of a function."""
        steps, last = self._steps.setdefault(code, set()), 0

        def on_line(frame: Any, event: str, argument: Any) -> Any:
            nonlocal last
            step = last, (last := frame.f_lineno)
            if step not in steps:
                steps.add(step)
                file = _OF_PASSES.sub(r"\1", code.co_filename)
                self._new[code] = f"{file}:{last} after {step[0]}"
            return on_line

        return on_line


class LineCoverage:
    """Remembers the lines of Dynamo, AOTAutograd and Inductor that have run in this process."""

    def __init__(self, patience: float = _PATIENCE) -> None:
        self.lines: set[tuple[str, int]] = set()  # each with its file
        self._patience = patience
        self._unseen: dict[CodeType, set[int]] = {}
        self._calls_left: dict[CodeType, float] = {}
        self._new: dict[CodeType, str] = {}
        self._seconds = {True: 0.0, False: 0.0}  # by whether it was watching
        self._branches = BranchCoverage()
        for method in (self._on_call, self._on_line, self._enter):
            skip_code(method.__code__)  # or Dynamo would compile them

    @contextmanager
    def now_and_then(self) -> Iterator[list[str]]:
        """Watch the passes' branches, and all lines if their share of the time allows it."""
        is_due = self._seconds[True] < _TIME_SHARE * sum(self._seconds.values())
        start = time.monotonic()
        new: list[str] = []
        parts: list[list[str]] = []
        try:
            with ExitStack() as stack:
                parts.append(stack.enter_context(self._branches.watching()))
                if is_due:
                    parts.append(stack.enter_context(self.watching()))
                yield new
        finally:
            new += (name for part in parts for name in part)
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
        try:
            left = self._calls_left.get(code)
        except TypeError:  # code that Dynamo has written may hold a dict, and then has no hash
            return None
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
