"""Durations, sizes and interpreters, as people write them in a config or an option."""

import os
import re
from typing import Any

from tensorhunt.graphs.errors import UserError

_NUMBER = r"(\d+(?:\.\d+)?)\s*"
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
_SPAN = re.compile(
    _NUMBER + r"(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?)(?![a-z])\s*"
)
_SIZE = re.compile(_NUMBER + r"([mg])i?b?")


def seconds(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    text = value.strip().lower()
    if not text or _SPAN.sub("", text):
        raise ValueError(f"{value!r} is not a duration; write it like 90s, 5m or 1h30m")
    return sum(float(number) * _SECONDS[unit[0]] for number, unit in _SPAN.findall(text))


def duration(text: str, option: str) -> float:
    """Read a command's option as seconds."""
    try:
        return float(seconds(f"{text}s" if re.fullmatch(_NUMBER, text) else text))
    except ValueError as error:
        raise UserError(f"{option}: {error}") from error


def size(value: Any) -> Any:
    match = _SIZE.fullmatch(value.strip().lower()) if isinstance(value, str) else None
    count = int(float(match[1]) * 2 ** (20 if match[2] == "m" else 30)) if match else value
    if isinstance(count, int) and count >= 2**26:
        return count
    raise ValueError(f"{value!r} is not a size from 64MB on; write it like 512MB or 4GB")


def interpreter(path: str) -> str:
    """Make a path absolute, but keep links: a virtual environment's Python is one."""
    return os.path.abspath(os.path.expanduser(path)) if os.sep in path else path  # noqa: PTH100, PTH111
