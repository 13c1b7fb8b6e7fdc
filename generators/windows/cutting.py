"""Choose the windows of a flat function, and write each as a function file."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count
from random import Random

from ..building.outline import Outline
from .shrinking import SIZE, shrunk
from .window import VARIABLE, Listing, Statement, Window

_TRIES = 3  # for each window that is wanted
_LARGEST_INTEGER = 10  # of an input that indexes nothing
# Attention masks have such numbers, and a mutant would lose each statement that holds one.
_HUGE_FLOAT = re.compile(r"(?<![\w.])(\d(\.\d+)?e\+\d+|\d{7,}\.0)\b")

_Link = tuple[str, str]  # the patterns of a statement and of one that reads its result


def windows_of(listing: Listing, most: int) -> list[str]:
    """Cut windows until each kind of link between two statements is in one, or there are enough.

    So a layer that a model repeats gives windows only once, whatever its sizes.
    """
    flow = _DataFlow(listing)
    sources: list[str] = []
    covered: set[_Link] = set()
    starts, tries = list(flow.first_of_each_link().items()), count(1)
    if len(starts) > most:  # the windows may run out, and must not all come from the first layers
        Random(0).shuffle(starts)
    for link, pair in starts:
        if link in covered:
            continue
        if len(sources) >= most or next(tries) > _TRIES * most:
            break
        grown = flow.grown(pair, listing.longest)
        for length in sorted({len(grown), max(len(grown) // 2, len(pair))}, reverse=True):
            chosen = sorted(grown[:length])
            if source := _source(flow.window(chosen), listing):
                covered.update(link for link, pair in flow.links(chosen) if {*pair} <= {*chosen})
                sources.append(source)
                break
    return list(dict.fromkeys(sources))


class _DataFlow:
    """Knows which statements, given by their positions, write and read each other's variables."""

    def __init__(self, listing: Listing) -> None:
        self._statements, self._types = listing.statements, listing.types
        self._patterns = list(map(self._pattern, self._statements))
        self._writers: list[list[int]] = []  # of each statement's operands
        self._readers: dict[str, list[int]] = defaultdict(list)
        writer: dict[str, int] = {}
        for position, statement in enumerate(self._statements):
            self._writers.append([writer[name] for name in statement.operands if name in writer])
            for name in statement.operands:
                self._readers[name].append(position)
            writer.update(dict.fromkeys(statement.written, position))

    def links(self, positions: Sequence[int]) -> Iterator[tuple[_Link, list[int]]]:
        """Yield the links that end in these statements. One that reads only inputs is a link."""
        for position in positions:
            pattern = self._patterns[position]
            for writer in self._writers[position]:
                yield (self._patterns[writer], pattern), [writer, position]
            if not self._writers[position]:
                yield ("", pattern), [position]

    def first_of_each_link(self) -> dict[_Link, list[int]]:
        first: dict[_Link, list[int]] = {}
        for link, pair in self.links(range(len(self._statements))):
            first.setdefault(link, pair)
        return first

    def grown(self, pair: Sequence[int], length: int) -> list[int]:
        """Add the nearest statement that shares a variable, again and again. Later ones win."""
        chosen, start = list(pair), pair[-1]
        while len(chosen) < length:
            near = {other for own in chosen for other in self._neighbours(own)}.difference(chosen)
            if not near:
                break
            chosen.append(min(near, key=lambda n: (max(n - start, 2 * (start - n)), n)))
        return chosen

    def window(self, chosen: Sequence[int]) -> Window:
        """Make a window, named as a generated program is. It returns what is read outside too."""
        statements = [self._statements[position] for position in chosen]
        bound = [name for statement in statements for name in statement.bound]
        results = [name for statement in statements for name in statement.results]
        read = [name for statement in statements for name in statement.operands]
        inputs = [name for name in dict.fromkeys(read) if name not in bound]
        names = {name: f"x{number}" for number, name in enumerate(inputs, 1)}
        names.update((name, f"t{number}") for number, name in enumerate(bound, 1))
        last_write = {name: n for n, s in zip(chosen, statements) for name in s.written}

        def is_returned(name: str) -> bool:
            later = {position for position in self._readers[name] if position > last_write[name]}
            return not later or not later <= set(chosen)

        def renamed(code: str) -> str:
            return VARIABLE.sub(lambda name: names[name[0]], _HUGE_FLOAT.sub("10000.0", code))

        return Window(
            {names[name]: self._types[name] for name in inputs},
            [Statement(tuple(map(renamed, statement.parts))) for statement in statements],
            [names[name] for name in results if is_returned(name)],
            {names[name]: self._types[name].shape for name in (*inputs, *results)},
        )

    def _neighbours(self, position: int) -> Iterator[int]:
        statement = self._statements[position]
        yield from self._writers[position]
        for name in (*statement.operands, *statement.results):
            yield from self._readers[name]

    def _pattern(self, statement: Statement) -> str:
        """Write a statement with dtypes and ranks for its variables, and without sizes."""

        def described(name: re.Match[str]) -> str:
            type_ = self._types.get(name[0])
            return f"{type_.dtype}_{len(type_.shape)}" if type_ else ""

        return VARIABLE.sub(described, SIZE.sub("", str(statement)))


def _source(window: Window, listing: Listing) -> str:
    """Write a window as a function file, or return "" if it is no use or cannot be made to run.

    Only the inputs that must be positive are, such as a variance or the operand of a logarithm.
    """
    if window.elements <= 1 or not (small := shrunk(window, listing)):
        return ""
    if source := _written(small, (), listing):
        return source
    positive = [name for name, type_ in small.inputs.items() if "float" in type_.dtype]
    source = _written(small, positive, listing)
    for name in [*positive] if source else ():
        others = [other for other in positive if other != name]
        if better := _written(small, others, listing):
            source, positive = better, others
    return source


def _written(window: Window, positive: Sequence[str], listing: Listing) -> str:
    outline = Outline(listing.framework, returned=[*window.returned] or ["None"])
    outline.statements = [part for statement in window.statements for part in statement.parts]
    for number, (name, type_) in enumerate(window.inputs.items()):
        if "int" in type_.dtype:
            outline.inputs[name] = listing.indices(type_, _index_limit(name, window), number)
        else:
            kind = "fractions" if name in positive else "ordinary"
            outline.inputs[name] = listing.values(type_, kind, number)
    with suppress(Exception):
        return str(listing.finished(outline, window))
    return ""


def _index_limit(name: str, window: Window) -> int:
    """Return a limit for an input's integers, so that they can index what they are used with."""
    readers = (statement for statement in window.statements if name in statement.operands)
    shapes = {window.shapes[other] for statement in readers for other in statement.operands}
    sizes = (size for shape in shapes - {window.shapes[name]} for size in shape if size > 1)
    return min([_LARGEST_INTEGER, *sizes])
