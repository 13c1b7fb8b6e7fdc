"""Say what type an exception has, and where it was raised. The sandbox's runner uses this too."""

from __future__ import annotations

import dis
import traceback
from typing import Any

_MOST_CAUSES, _MOST_CHARACTERS = 8, 8000


def raises_of(error: BaseException | None) -> list[dict[str, Any]]:
    """Describe an exception, and then those during which it was raised, as fields of `Raise`."""
    found: list[dict[str, Any]] = []
    while error is not None and len(found) < _MOST_CAUSES:
        types = [f"{kind.__module__}.{kind.__name__}" for kind in type(error).__mro__]
        message = str(error)[:_MOST_CHARACTERS].encode(errors="replace").decode()
        found.append({"types": types, "message": message, **_place(error)})
        error = error.__cause__ or error.__context__
    return found


def format_trace(error: BaseException, skipped_file: str = "") -> str:
    """Format the traceback, without the outer frames that lie in `skipped_file`."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename == skipped_file:
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames))


def _place(error: BaseException) -> dict[str, Any]:
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    if last is None:
        return {}
    code = last.tb_frame.f_code
    is_native = code.co_filename.endswith((".c", ".cc", ".cpp", ".h"))  # TVM adds such frames
    return {
        "module": str(last.tb_frame.f_globals.get("__name__", "")),
        "function": code.co_name,
        "is_explicit": is_native or dis.opname[code.co_code[last.tb_lasti]] == "RAISE_VARARGS",
    }
