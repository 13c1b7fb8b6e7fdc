"""Watch a compiler at work: the IR after each pass, the generated source, a native backtrace.

A probe is a script in a `probes/` folder. It runs in the sandbox around a program, and takes notes.
"""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from tensorhunt.compilers.trial import Program

_NOTES = "notes.jsonl"
_GLUE = """

def build(build=build):
    import json

    def note(kind, name, text):
        with open({notes!r}, "a") as file:
            print(json.dumps([kind, name, text]), file=file)

    script = dict()
    with open("probe.py") as file:
        exec(file.read(), script)
    return lambda inputs: script["probe"](lambda: build()(inputs), note, **{settings!r}) or []
"""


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

    @staticmethod
    def read(report: bytes, readable: Callable[[str], str]) -> "Trace":
        steps: list[Step] = []
        sources, passes = {}, []
        for kind, name, text in notes(report):
            if kind == "source":
                sources[name] = text
            elif kind == "pass":
                passes.append(name)
            else:
                ir = text and readable(text)
                if not steps or steps[-1].ir != ir:
                    steps.append(Step(name if steps else "input", ir))
        return Trace(steps, sources, passes)


def probed(
    program: Program, probe: str, files: Mapping[str, bytes] | None = None, **settings: Any
) -> Program:
    """Wrap the program in a probe, given as text that defines `probe(run, note, **settings)`."""
    source = program.source + _GLUE.format(notes=_NOTES, settings=settings)
    files = {**program.files, **(files or {}), "probe.py": probe.encode()}
    return replace(program, source=source, files=files, report=_NOTES)


def notes(report: bytes) -> Iterator[tuple[str, str, str]]:
    """Yield each note's kind, name and text, but skip a last note that a crash cut short."""
    for line in report.split(b"\n")[:-1]:
        kind, name, text = json.loads(line)
        yield kind, name, text
