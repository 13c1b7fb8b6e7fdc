"""The values, operations and regions of a module, after calls are inlined and tuples flattened."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np


class Untranslatable(ValueError):
    """A valid module holds an operation that JAX source cannot express."""

    def __init__(self, operation: str, line: int, reason: str = "") -> None:
        super().__init__(operation, line, reason)
        self.operation, self.line, self.reason = operation, line, reason

    def __str__(self) -> str:
        message = f"line {self.line}: cannot translate {self.operation} to JAX"
        return f"{message}: {self.reason}" if self.reason else message


@dataclass(eq=False)
class Value:
    """A tensor. A constant has its elements in `constant`, and a splat has just one there."""

    shape: tuple[int, ...]
    dtype: Any
    producer: Operation | None = field(default=None, repr=False)
    constant: Any = None
    used: bool = False

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def kind(self) -> str:
        """NumPy's letter for the element type, also for narrow types: b, i, u, c or f."""
        return self.dtype.name[0] if re.match("bool|int|uint|complex", self.dtype.name) else "f"

    def made_by(self, name: str) -> Operation | None:
        return self.producer if self.producer and self.producer.name == name else None

    def equals(self, number: Any) -> bool:
        """Whether this is a constant with `number` in every element."""
        return (
            self.constant is not None and self.constant.ndim == 0 and self.constant.item() == number
        )


@dataclass(frozen=True)
class Region:
    """A function's body or an operation's region. `origin` is the line of its terminator."""

    parameters: list[Value]
    operations: list[Operation]
    results: list[Value]
    origin: int


@dataclass(frozen=True, eq=False)
class Operation:
    """One operation, whose attributes are read as numbers or as words to look up in a table.

    `name` has no prefix for StableHLO. `line` is its line in the text, and `origin` its line in
    `function.py`, or `line` if it has none.
    """

    name: str
    operands: list[Value]
    results: list[Value]
    regions: list[Region]
    attributes: dict[str, Any]
    line: int
    origin: int

    @property
    def result(self) -> Value:
        return self.results[0]

    def integer(self, name: str, default: int = 0) -> int:
        return int(self.attributes[name].value) if name in self.attributes else default

    def flag(self, name: str) -> bool:
        return bool(self.integer(name))

    def integers(self, name: str, default: tuple[int, ...] = ()) -> tuple[int, ...]:
        return tuple(map(int, self.attributes[name])) if name in self.attributes else default

    def words(self, name: str) -> list[str]:
        """Returns the members of enumerations in an attribute, such as LT or HIGHEST."""
        text = str(self.attributes[name]) if name in self.attributes else ""
        return re.findall(r"[ <]([A-Z_]+)>", text)

    def padding(self, rank: int) -> tuple[tuple[int, int], ...]:
        if "padding" not in self.attributes or rank == 0:
            return ((0, 0),) * rank
        return tuple((int(low), int(high)) for low, high in np.array(self.attributes["padding"]))

    def refusal(self, reason: str = "") -> Untranslatable:
        name = self.name if "." in self.name else f"stablehlo.{self.name}"
        return Untranslatable(name, self.line, reason)
