"""Collects the statements of the translation, and names its values."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, Callable

from .constants import dtype_name, literal, splat
from .operations import Operation, Region, Value

LARGEST_LITERAL = 16
NUMBERED_NAME = re.compile(r"\b([a-z]+)#\d+")

# A rule returns the expression for an operation's results. It may first write other statements.
Rule = Callable[[Operation, "Writer"], str]


@dataclass(frozen=True)
class Line:
    """A line of source, its line of origin, and the operation that it translates."""

    text: str
    origin: int
    operation: Operation | None


@dataclass(frozen=True)
class _Statement:
    """An assignment or a `def`, with the names that it binds."""

    names: list[str]
    lines: list[Line]


def call(function: str, *arguments: object, **keywords: object) -> str:
    """Prints a call, and leaves out keywords that are None. Strings are printed as code."""
    named = [f"{name}={value}" for name, value in keywords.items() if value is not None]
    return f"{function}({', '.join([*map(str, arguments), *named])})"


def as_tuple(items: Iterable[str]) -> str:
    items = list(items)
    return f"({', '.join(items)}{',' if len(items) == 1 else ''})"


def unless(value: object, default: object) -> object:
    """Returns None in place of a default value, so that `call` leaves it out."""
    return None if value == default else value


class Writer:
    """Writes regions as Python functions. `writer[value]` is the expression for a value.

    Names look like `t#7` until the source is complete, so that those that remain can be numbered
    without gaps.
    """

    def __init__(self, rules: Mapping[str, Rule]) -> None:
        self.constants: dict[str, Any] = {}
        self._rules = rules
        self._expressions: dict[Value, str] = {}
        self._constant_names: dict[object, str] = {}
        self._numbers = count()
        self._statements: list[_Statement] = []
        self._operation: Operation | None = None

    def __getitem__(self, value: Value) -> str:
        return self._expressions[value]

    def each(self, values: Iterable[Value]) -> list[str]:
        return [self[value] for value in values]

    def packed(self, values: Sequence[Value]) -> str:
        """Returns a single value as it is, and any other number of them as a tuple."""
        return self[values[0]] if len(values) == 1 else as_tuple(self.each(values))

    def converted(self, value: Value, dtype: Any) -> str:
        if value.dtype == dtype:
            return self[value]
        return self.assign(call("lax.convert_element_type", self[value], dtype_name(dtype)))

    def assign(self, expression: str) -> str:
        """Writes an intermediate step of the current operation, and returns its name."""
        name = self._name("t")
        self._statements.append(_Statement([name], [self._line(f"{name} = {expression}")]))
        return name

    def only(self, result: Value, expression: str) -> str:
        """Assigns the one result in use of an operation that has several. A rule returns this."""
        self._expressions[result] = self.assign(expression)
        return ""

    def define(self, stem: str, region: Region, groups: Sequence[Sequence[Value]] = ()) -> str:
        """Writes a region as a nested function, and returns its name.

        The function takes one parameter for each group of the region's own: a value or a tuple.
        """
        parameters, lines = [], []
        for group in groups:
            names = [self._name("a") for _ in group]
            self._expressions.update(zip(group, names))
            parameters.append(names[0] if len(names) == 1 else self._name("values"))
            if len(names) > 1:
                lines.append(self._line(f"{', '.join(names)} = {parameters[-1]}"))
        return self._define(stem, parameters, lines + self._body(region, self.packed))

    def define_fixed(self, stem: str, parameters: Sequence[str], body: Sequence[str]) -> str:
        """Writes a nested function whose text a rule supplies, and returns its name."""
        return self._define(stem, parameters, [self._line(text) for text in body])

    def entry(self, region: Region) -> list[Line]:
        """Returns the body of the entry function, whose parameters are x0, x1 and so on."""
        self._expressions.update((value, f"x{i}") for i, value in enumerate(region.parameters))
        return self._body(region, lambda results: as_tuple(self.each(results)))

    def _define(self, stem: str, parameters: Sequence[str], body: list[Line]) -> str:
        name = self._name(stem)
        lines = [Line(f"    {line.text}", line.origin, line.operation) for line in body]
        header = self._line(f"def {name}({', '.join(parameters)}):")
        self._statements.append(_Statement([name], [header, *lines]))
        return name

    def _body(self, region: Region, pack: Callable[[list[Value]], str]) -> list[Line]:
        """Translates a region, and keeps the statements that its results depend on."""
        outer = self._statements, self._operation
        statements: list[_Statement] = []
        self._statements = statements
        for op in region.operations:
            self._operation = op
            self._translate(op)
        self._statements, self._operation = outer
        lines = [Line(f"return {pack(region.results)}", region.origin, self._operation)]
        needed = _names_in(lines)
        for statement in reversed(statements):
            if needed.intersection(statement.names):
                needed |= _names_in(statement.lines)
                lines.extend(reversed(statement.lines))
        return lines[::-1]

    def _translate(self, op: Operation) -> None:
        if len(op.results) == 1 and op.result.constant is not None:
            self._expressions[op.result] = self._constant(op.result)
            return
        if op.name not in self._rules:
            raise op.refusal()
        expression = self._rules[op.name](op, self)
        if not expression:
            return
        if len(op.results) == 1 and re.fullmatch(r"[\w#]+", expression):
            self._expressions[op.result] = expression
            return
        names = [self._name("t") for _ in op.results]
        self._expressions.update(zip(op.results, names))
        line = self._line(f"{', '.join(names)} = {expression}")
        self._statements.append(_Statement(names, [line]))

    def _constant(self, value: Value) -> str:
        array = value.constant
        if value.rank == 0:
            return literal(array)
        if array.ndim == 0:
            return self.assign(splat(value.shape, array))
        if array.size <= LARGEST_LITERAL:
            return self.assign(literal(array))
        key = array.dtype, array.shape, array.tobytes()
        name = self._constant_names.setdefault(key, self._name("c"))
        self.constants[name] = array
        return name

    def _name(self, stem: str) -> str:
        return f"{stem}#{next(self._numbers)}"

    def _line(self, text: str) -> Line:
        assert self._operation is not None
        return Line(text, self._operation.origin, self._operation)


def _names_in(lines: Iterable[Line]) -> set[str]:
    return {name[0] for line in lines for name in NUMBERED_NAME.finditer(line.text)}
