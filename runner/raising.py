"""Say what type an exception has, and where it was raised."""

from __future__ import annotations

import dis
import traceback
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .messages import Message
from .sites import Frame

_MOST_CAUSES, _MOST_CHARACTERS, _MOST_FRAMES = 8, 8000, 150


@dataclass(frozen=True)
class Raise(Message):
    """One exception in the sandbox: its type, its message, and where it was raised."""

    types: Sequence[str]  # its class and the bases of that, each with its module
    message: str
    module: str = ""  # of the innermost Python frame
    is_explicit: bool = False  # whether a `raise` or an `assert` made it, and no operation or call
    frames: Sequence[Frame] = ()  # of its traceback, the innermost first

    @property
    def name(self) -> str:
        return self.types[0].rpartition(".")[2]

    def is_a(self, *names: str) -> bool:
        """Tell whether its class or a base has one of these names, with or without its module."""
        return any(kind in names or kind.rpartition(".")[2] in names for kind in self.types)

    def __str__(self) -> str:
        return f"{self.name}: {self.message}"


def raises_of(error: BaseException | None) -> list[Raise]:
    """Describe an exception, and then those during which it was raised."""
    found: list[Raise] = []
    while error is not None and len(found) < _MOST_CAUSES:
        types = [f"{kind.__module__}.{kind.__name__}" for kind in type(error).__mro__]
        message = str(error)[:_MOST_CHARACTERS].encode(errors="replace").decode()
        found.append(Raise(types, message, **_place(error)))
        error = error.__cause__ or error.__context__
    return found


def format_trace(error: BaseException) -> str:
    """Format the traceback, without the outer frames of the sandbox's own loop."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals.get("__package__") == __package__:
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames))


def _place(error: BaseException) -> dict[str, Any]:
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    if last is None:
        return {}
    code, steps = last.tb_frame.f_code, list(traceback.walk_tb(error.__traceback__))
    is_native = code.co_filename.endswith((".c", ".cc", ".cpp", ".h"))  # TVM adds such frames
    return {
        "module": str(last.tb_frame.f_globals.get("__name__", "")),
        "frames": [Frame.of(*step) for step in steps[: -_MOST_FRAMES - 1 : -1]],
        "is_explicit": is_native or dis.opname[code.co_code[last.tb_lasti]] == "RAISE_VARARGS",
    }
