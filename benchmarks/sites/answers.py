"""The known answers, and the rules by which a site or a bisection agrees with them."""

import re
from dataclasses import dataclass
from pathlib import Path

import yaml

SETS = ("development", "held_out")


@dataclass(frozen=True)
class Function:
    """A function in a compiler, by its file under site-packages and its qualified name."""

    file: str
    name: str

    def is_in(self, file: str) -> bool:
        """Say whether a relative or absolute path is this function's file."""
        return f"/{file}".endswith(f"/{self.file}")

    def is_at(self, site: dict[str, str]) -> bool:
        """Say whether a site lies in this function, in one nested in it or in one around it."""
        ours, theirs = self.name.split(".<locals>."), site["function"].split(".<locals>.")
        shared = min(len(ours), len(theirs))
        return self.is_in(site["file"]) and ours[:shared] == theirs[:shared]


@dataclass(frozen=True)
class Bug:
    """A public bug with its reproducer. README.md describes the fields."""

    case: Path
    compiler: str
    verdict: str
    report: str
    fix: str
    cured: bool
    functions: tuple[Function, ...]
    release: str | None = None
    backend: str | None = None
    subsystem: str | None = None
    parts: tuple[str, ...] = ()
    note: str | None = None

    def judge_sites(self, sites: list[dict[str, str]]) -> dict[str, bool]:
        """Score candidates that are ranked best first."""
        hits = [any(function.is_at(site) for function in self.functions) for site in sites[:3]]
        files = [function.is_in(site["file"]) for function in self.functions for site in sites[:1]]
        return {"first": any(hits[:1]), "among three": any(hits), "file": any(files)}

    def judge_bisection(self, answer: dict[str, str | None]) -> dict[str, bool]:
        """Score an answer of PyTorch's bisector.

        It names no files, so a function counts as named if its bare name is a word of the debug
        information, in the subsystem that holds the fix.
        """
        words = re.findall(r"\w+", answer["debug_info"] or "")
        words = {re.sub(r"_\d+$", "", word) for word in words}  # as in the node `add_1`
        names = {re.split(r"[.<>]", function.name)[-1] for function in self.functions}
        subsystem = self.subsystem is not None and answer["subsystem"] == self.subsystem
        function = subsystem and bool(words & names)
        part = function or bool(words & set(self.parts))
        return {
            "function": function,
            "operator or pass": part,
            "that or subsystem": part or subsystem,
            "back end": answer["backend"] == self.backend,
        }


def load(name: str) -> list[Bug]:
    """Read the bugs of one set."""
    folder, bugs = Path(__file__).parent / name, []
    for case, fields in yaml.safe_load((folder / "answers.yaml").read_text()).items():
        functions = tuple(Function(*text.split("::")) for text in fields.pop("functions"))
        parts = tuple(fields.pop("parts", ()))
        (path,) = folder.rglob(case)
        bugs.append(Bug(path, functions=functions, parts=parts, **fields))
    return bugs
