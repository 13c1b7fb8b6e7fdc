"""A place in a compiler's own code, and how it came to be blamed."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from .messages import Message

# "raised": it raised the error. "omitted": leaving out what it does cures the failure.
# "ran": the failing case runs it, and its passing neighbours do not.
Evidence = Literal["raised", "omitted", "ran"]


@dataclass(frozen=True)
class Site(Message):
    """A place in a compiler's own code. A native compiler may tell only a part of it."""

    file: str  # relative to the installed packages, or to a native compiler's repository
    function: str  # with its class; of a native compiler it may be a rule or a kernel
    line: int | None = None
    evidence: Evidence = "ran"

    def __str__(self) -> str:
        where = f"{self.file}:{self.line}" if self.line else self.file
        return f"{self.function} ({where})" if self.function and where else self.function or where
