"""Watch a compiler's own Python code: where it edits a graph, and which of its lines run."""

from __future__ import annotations

import ast
import inspect
import json
import re
import sys
import textwrap
import traceback
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import astuple, dataclass
from types import CodeType, FrameType
from typing import Any
from unittest import mock

from .messages import load
from .protocol import Inputs, Reply, Task
from .sites import Frame, OwnCode
from .tasks import Run, note


def note_frames(name: str, frames: Iterable[Frame]) -> None:
    note("frames", name, json.dumps([astuple(frame) for frame in frames]))


def note_functions(name: str, *functions: Any) -> None:
    """Note the functions that make up a pass, the likeliest to be at fault first."""
    found = (inner for function in functions for inner in _behind(function))
    note_frames(name, (Frame.in_code(f.__code__, f.__globals__, _line_of_def(f)) for f in found))


def _behind(function: Any) -> list[Any]:
    """List the Python function behind a callable, after the one to which it leaves all its work."""
    function = inspect.unwrap(getattr(function, "func", function))
    if not inspect.isfunction(function := getattr(function, "__func__", function)):
        return []
    definition = _definition(function)
    body = definition.body[bool(ast.get_docstring(definition)) :] if definition else []
    call = body[0].value if len(body) == 1 and isinstance(body[0], ast.Return) else None
    is_plain_call = isinstance(call, ast.Call) and isinstance(call.func, ast.Name)
    callee = function.__globals__.get(call.func.id) if is_plain_call else None  # type: ignore[union-attr]
    callee = inspect.unwrap(callee) if inspect.isfunction(callee) else None
    is_private = inspect.isfunction(callee) and callee.__name__.startswith("_")
    return [callee, function] if is_private else [function]


def _definition(function: Any) -> ast.FunctionDef | None:
    with suppress(OSError, SyntaxError):
        statement = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
        return statement if isinstance(statement, ast.FunctionDef) else None
    return None


def _line_of_def(function: Any) -> int:
    """Return the line of a function's `def`, which comes after those of its decorators."""
    definition = _definition(function)
    return int(function.__code__.co_firstlineno) + (definition.lineno - 1 if definition else 0)


@contextmanager
def _intercepting_edits(code: OwnCode, allows: Callable[[Frame], bool]) -> Iterator[None]:
    """Skip each edit of a graph that `allows` refuses. It gets the line that asks for it."""
    under_way: list[str] = []  # an edit is made of smaller ones

    def intercepted(real: Any, attribute: str) -> Any:
        def edit(owner: Any, *arguments: Any, **keywords: Any) -> Any:
            if under_way or (attribute and arguments[0] != attribute):
                return real(owner, *arguments, **keywords)
            stack = (Frame.of(frame) for frame, _ in traceback.walk_stack(sys._getframe(1)))
            if (caller := next(filter(code.has, stack), None)) and not allows(caller):
                return []
            under_way.append(attribute)
            try:
                return real(owner, *arguments, **keywords)
            finally:
                under_way.pop()

        return edit

    with ExitStack() as patches:
        for name in code.edits:
            owner, _, method = name.rpartition(".")
            method, attribute = ("__setattr__", method[:-1]) if "=" in method else (method, "")
            with suppress(ImportError, AttributeError):  # another release may lack it
                edit = intercepted(getattr(load(owner), method), attribute)
                patches.enter_context(mock.patch.object(load(owner), method, edit))
        yield


def note_edits(run: Run, code: OwnCode) -> None:
    """Note each line of the compiler that edits a graph. This is a probe."""
    noted: set[str] = set()

    def allows(caller: Frame) -> bool:
        if not caller.is_part_of(noted):
            noted.add(caller.key)
            note_frames(caller.key, [caller])
        return True

    with _intercepting_edits(code, allows):
        run()


@dataclass(frozen=True)
class WithoutEdits(Task[Reply]):
    """Performs a task while the compiler leaves out the edits that some of its lines make."""

    task: Task[Reply]
    code: OwnCode
    omitted: Collection[str]  # the keys of the lines

    def build(self) -> Callable[[Inputs], Reply]:
        with self._omitting():
            run = self.task.build()

        def run_without(inputs: Inputs) -> Reply:
            with self._omitting():
                return run(inputs)

        return run_without

    @contextmanager
    def _omitting(self) -> Iterator[None]:
        with ExitStack() as patches:
            for owner, _, method in (name.rpartition(".") for name in self.code.cleanups):
                lenient = _lenient(getattr(load(owner), method))
                patches.enter_context(mock.patch.object(load(owner), method, lenient))
            with _intercepting_edits(self.code, lambda caller: not caller.is_part_of(self.omitted)):
                yield


def _lenient(real: Any) -> Any:
    def cleanup(*arguments: Any) -> None:
        with suppress(RuntimeError):
            real(*arguments)

    return cleanup


def note_lines(run: Run, code: OwnCode, words: Sequence[str]) -> None:
    """Note each function of the compiler that runs, with its lines and its callers.

    This is a probe. It also notes whether a function's code has one of the words.
    """
    is_own = re.compile(code.files).match
    # These go by the id of a code object, which is slow to hash.
    functions: dict[int, tuple[CodeType, dict[str, Any]]] = {}  # with the names of their modules
    lines: dict[int, set[int]] = {}
    callers: dict[int, set[int]] = {}

    def on_call(frame: FrameType, event: str, argument: Any) -> Any:
        if (number := id(frame.f_code)) not in functions:
            functions[number] = frame.f_code, frame.f_globals
            module = str(frame.f_globals.get("__name__")).replace(".", "/")
            is_function = frame.f_code.co_flags & inspect.CO_OPTIMIZED  # and not an import
            if is_function and (is_own(f"{module}.py") or is_own(f"{module}/")):
                lines[number], callers[number] = set(), set()
        if number not in lines:
            return None
        callers[number].add(id(frame.f_back and frame.f_back.f_code))
        return on_line

    def on_line(frame: FrameType, event: str, argument: Any) -> Any:
        lines[id(frame.f_code)].add(frame.f_lineno)
        return on_line

    for tracer in (on_call, on_line) if code.shield else ():
        load(code.shield)(tracer.__code__)
    sys.settrace(on_call)
    try:
        run()
    finally:
        sys.settrace(None)
        ran = {number: Frame.in_code(*functions[number], 0) for number in lines}
        rows = [
            (
                astuple(frame),
                sorted(filter(None, lines[number])),
                [ran[caller].name for caller in callers[number] & ran.keys()],
                _mentions(functions[number][0], words),
            )
            for number, frame in ran.items()
        ]
        note("lines", "", json.dumps(rows))


def _mentions(code: CodeType, words: Sequence[str]) -> bool:
    return any(isinstance(own, str) and own in words for own in (*code.co_names, *code.co_consts))
