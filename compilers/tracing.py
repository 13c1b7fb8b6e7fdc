"""Read what a probe has seen of a compiler at work: the IR after each pass, and generated source.

A probe is a function in a compiler's `backend/`. It runs around a program, and takes notes.
"""

import json
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from tensorhunt.runner.sites import Frame


@dataclass(frozen=True)
class Step:
    """One compiler pass in a trace: its name and the IR after it, which is empty if it failed."""

    name: str
    ir: str


@dataclass(frozen=True)
class Trace:
    """What a probe saw while a compiler compiled one program."""

    steps: Sequence[Step] = ()  # the input, then each pass that changed it
    sources: Mapping[str, str] = field(default_factory=dict)  # generated code, by file name
    passes: Sequence[str] = ()  # passes that can be disabled, beyond the adapter's own list
    own: Mapping[str, str] = field(default_factory=dict)  # describes the user's among those
    # The functions of each pass that has its own, or each line that edits a graph.
    frames: Mapping[str, Sequence[Frame]] = field(default_factory=dict)

    @staticmethod
    def read(notes: Iterable[tuple[str, str, str]], readable: Callable[[str], str]) -> "Trace":
        steps: list[Step] = []
        own: dict[str, str] = {}
        frames: dict[str, list[Frame]] = {}
        sources, passes = {}, []
        for kind, name, text in notes:
            if kind == "source":
                sources[name] = text
            elif kind == "frames":
                frames.setdefault(name, []).extend(Frame(*row) for row in json.loads(text))
            elif kind == "pass":
                passes.append(name)
                own |= {name: text} if text else {}
            else:
                ir = text and readable(text)
                if not steps or steps[-1].ir != ir:
                    steps.append(Step(name if steps else "input", ir))
        return Trace(steps, sources, passes, own, frames)


@dataclass(frozen=True)
class Execution:
    """The lines of a compiler's own Python code that have run for one program."""

    lines: Sequence[Frame] = ()  # in the order in which their functions were first called
    callers: Mapping[str, set[str]] = field(default_factory=dict)  # by `Frame.name`
    mentioning: Collection[str] = ()  # the functions that have one of the words that were asked for

    @staticmethod
    def read(notes: Iterable[tuple[str, str, str]]) -> "Execution":
        lines: list[Frame] = []
        callers: dict[str, set[str]] = {}
        mentioning: set[str] = set()
        rows = (row for kind, _, text in notes if kind == "lines" for row in json.loads(text))
        for (file, function, _, start), numbers, names, mentions in rows:
            lines += (Frame(file, function, number, start) for number in numbers)
            callers[name := f"{file}:{function}"] = set(names)
            mentioning |= {name} if mentions else set()
        return Execution(lines, callers, mentioning)

    def called_by(self, names: Collection[str]) -> set[str]:
        """Name the functions that these have called."""
        return {name for name, callers in self.callers.items() if not callers.isdisjoint(names)}
