"""A place in a compiler's own code, and how it came to be blamed."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from types import CodeType, FrameType
from typing import Any, Literal

from .messages import Message

# "edit": it edits the graph, and the case passes without that. "culprit": it is the code of the
# pass whose removal cures the failure. "raised": it has raised the error. "ran": the failing case
# runs it, and its passing neighbours do not.
Evidence = Literal["edit", "culprit", "raised", "ran"]

NOTHING = "(?!)"  # a regular expression that never matches
_LINES_OF_AN_EDIT = 3
_NATIVE_FILE = re.compile(r".*/((?:src|include)/.*\.(?:c|cc|cpp|h))")  # TVM adds such frames


@dataclass(frozen=True)
class Site(Message):
    """A place in a compiler's own code. A native compiler may tell only a part of it."""

    file: str  # relative to the installed packages, or to a native compiler's repository
    function: str  # with its class; of a native compiler it may be a rule or a kernel
    line: int | None = None
    evidence: Evidence = "ran"

    @property
    def outermost(self) -> tuple[str, str]:
        """The file and the function, of which a nested function counts as a part."""
        return self.file, self.function.partition(".<locals>")[0]

    def __str__(self) -> str:
        where = f"{self.file}:{self.line}" if self.line else self.file
        return f"{self.function} ({where})" if self.function and where else self.function or where


@dataclass(frozen=True)
class Frame(Message):
    """One line of a function that has run in the sandbox."""

    file: str  # as in `Site`; it is empty for code that is in no importable module
    function: str
    line: int
    start: int  # the function's first line

    @staticmethod
    def of(frame: FrameType, line: int | None = None) -> Frame:
        return Frame.in_code(frame.f_code, frame.f_globals, line or frame.f_lineno)

    @staticmethod
    def in_code(code: CodeType, names: Mapping[str, Any], line: int) -> Frame:
        """Describe a line of a function's code, given the global names of its module."""
        path = code.co_filename.replace("\\", "/")
        module = str(names.get("__name__")).replace(".", "/")
        files = (file for file in (f"{module}.py", f"{module}/__init__.py") if path.endswith(file))
        native = _NATIVE_FILE.fullmatch(path)
        function = getattr(code, "co_qualname", code.co_name)  # which came with Python 3.11
        function = "" if native and function == "<module>" else function
        return Frame(native[1] if native else next(files, ""), function, line, code.co_firstlineno)

    @property
    def name(self) -> str:
        return f"{self.file}:{self.function}"

    @property
    def key(self) -> str:
        """A name for the line that lasts from release to release, until its function changes."""
        is_native = not self.file.endswith(".py")  # its start is not known
        return f"{self.name}+{self.line if is_native else self.line - self.start}"

    def is_part_of(self, keys: Collection[str]) -> bool:
        """Tell whether it has one of the keys, or follows so closely as to be of the same edit."""
        lines = range(self.line, self.line - _LINES_OF_AN_EDIT, -1)
        return any(replace(self, line=line).key in keys for line in lines)

    def site(self, evidence: Evidence) -> Site:
        return Site(self.file, self.function, self.line, evidence)


@dataclass(frozen=True)
class OwnCode(Message):
    """Says which Python code is a compiler's own, and what the parts of it do.

    The first six fields are regular expressions, which are matched at the start of a frame's
    `file:function`.
    """

    files: str = NOTHING
    helpers: str = NOTHING  # they serve any caller, so that the blame goes to the caller
    relays: str = NOTHING  # they raise what a checker, a C++ compiler or a kernel has found
    validators: str = NOTHING  # they raise for an operator whose arguments are not valid
    bookkeeping: str = NOTHING  # they infer shapes, cache or log, and seldom change a result
    general_edits: str = NOTHING  # they edit nodes of any operator, and so have many faults
    # The methods by which passes edit a graph, as in "torch.fx:Node.replace_all_uses_with".
    # With "=" at the end, the name stands for an assignment to that attribute.
    edits: Sequence[str] = ()
    cleanups: Sequence[str] = ()  # methods that may raise only because an edit was left out
    shield: str = ""  # a function that keeps the compiler from compiling a code object

    @property
    def is_declared(self) -> bool:
        return self.files != NOTHING

    def has(self, frame: Frame) -> bool:
        """Tell whether a frame is the compiler's own, and no mere helper."""
        return bool(re.match(self.files, frame.name)) and not re.match(self.helpers, frame.name)

    def is_bookkeeping(self, frame: Frame) -> bool:
        return bool(re.match(self.bookkeeping, frame.name))

    def is_general(self, frame: Frame) -> bool:
        return bool(re.match(self.general_edits, frame.name))

    def is_relay(self, frame: Frame) -> bool:
        return bool(re.match(self.relays, frame.name))
