"""Read what a probe has seen of a compiler at work: the IR after each pass, and generated source.

A probe is a function in a compiler's `backend/`. It runs around a program, and takes notes.
"""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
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
    # The functions of each pass that has its own, or the callers of each line that edits a graph.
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
