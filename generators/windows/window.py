"""A window, and the list of a function's statements from which it is cut."""

from __future__ import annotations

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

from ...functions.calling.variables import VariableType
from ..building.outline import Outline

VARIABLE = re.compile(r"(?<![\w.'\"])[a-z]+_?\d+\b(?!=)")  # a flat function numbers them all
_ASSIGNED = re.compile(r"(?m)^ *([\w, ]+) = |^ *def (\w+\(.*\)):")


@dataclass(frozen=True)
class Statement:
    """One operation of a flat function, after the inner functions that it takes."""

    parts: tuple[str, ...]

    def __str__(self) -> str:
        return "\n".join(self.parts)

    @cached_property
    def bound(self) -> list[str]:
        """All the names that it binds, those of its inner functions included."""
        return _bound(str(self))

    @cached_property
    def results(self) -> list[str]:
        return _bound(self.parts[-1])

    @cached_property
    def operands(self) -> list[str]:
        names = dict.fromkeys(VARIABLE.findall(str(self)))
        return [name for name in names if name not in self.bound]

    @property
    def written(self) -> list[str]:
        """Its results, or else the operand that it changes in place."""
        return self.results or self.operands[:1]


@dataclass(frozen=True)
class Window:
    """Some statements, with the types of the variables that they need from outside."""

    inputs: Mapping[str, VariableType]
    statements: Sequence[Statement]
    returned: Sequence[str]
    shapes: Mapping[str, tuple[int, ...]]  # of its inputs and its statements' results

    @property
    def elements(self) -> int:
        """The number of elements of its largest tensor."""
        return max(map(math.prod, self.shapes.values()), default=0)


class Listing(ABC):
    """The flat form of a function, with what only its framework can say about a window of it."""

    framework: ClassVar[str]
    longest: ClassVar[int]  # the statements of a window

    statements: Sequence[Statement]  # those that may be in a window
    types: Mapping[str, VariableType]

    @abstractmethod
    def shapes(self, window: Window) -> Mapping[str, tuple[int, ...]]:
        """Find the shapes anew, without computing any value. Raises for an invalid window."""

    @abstractmethod
    def values(self, type_: VariableType, kind: str, number: int) -> str:
        """Write the `number`th input of a window, with random values of a kind."""

    @abstractmethod
    def indices(self, type_: VariableType, limit: int, number: int) -> str:
        """Write an input of integers from 0 to below `limit`."""

    @abstractmethod
    def finished(self, outline: Outline, window: Window) -> Outline:
        """Add the settings that a window needs, and run it. Raises if it would be a poor test."""


def executed(code: Sequence[str], variables: Mapping[str, Any]) -> dict[str, Any]:
    """Run statements, and return all variables."""
    names = dict(variables)
    exec("\n".join(code), names)
    return names


def _bound(code: str) -> list[str]:
    return VARIABLE.findall(" ".join(map("".join, _ASSIGNED.findall(code))))
