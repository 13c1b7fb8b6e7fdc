"""What a compiler must offer to be hunted in."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any, ClassVar

from compilers.trial import Program, Target, Trial
from graphs.case import Case
from graphs.errors import UserError
from graphs.graph import Graph
from graphs.scope import Scope


class Unsupported(Exception):
    """The framework cannot say what ONNX means by this node, and we do not approximate."""

    def __init__(self, node_id: str, reason: str) -> None:
        super().__init__(reason)
        self.node_id = node_id


class Adapter(ABC):
    """Writes programs for one compiler. It never imports the compiler itself."""

    module: ClassVar[str]  # what a program imports; its `__version__` is the compiler's
    requirement: ClassVar[str] = ""  # what to `pip install`; empty if users build it themselves
    needs_own_environment: ClassVar[bool] = False  # which `tensorhunt install` makes
    devices: ClassVar[tuple[str, ...]] = ("cpu", "cuda")  # the default first
    timeout: ClassVar[float] = 60
    options: ClassVar[Mapping[str, tuple[Any, ...]]] = {}  # the permitted values, default first
    varied: ClassVar[tuple[str, ...]] = ()  # the options that a campaign varies by itself
    varied_chance: ClassVar[float] = 0.12  # that one of them leaves its default
    lacking: ClassVar[Collection[str]] = ()  # dtypes that no graph is made in for it
    schedules: ClassVar[int] = 1  # draws of its choices that one graph is run under
    listener: ClassVar[str] = ""  # a probe whose `fired()` names the latest program's passes
    settings: ClassVar[Mapping[str, str]] = {}  # environment variables, for reproducers too
    # Errors by which it says that it does not support a thing.
    declining: ClassVar[re.Pattern[str]] = re.compile(
        r"NotImplemented|not (yet |currently )?(supported|implemented)|unsupported", re.IGNORECASE
    )
    # The unoptimized run is the framework's own meaning of the program: if that fails as well,
    # our spelling or our bounds are the likelier culprit.
    baseline_defines_meaning: ClassVar[bool] = False
    runs_eagerly: ClassVar[bool] = False  # the unoptimized run costs next to nothing
    reads_onnx: ClassVar[bool] = True  # and so minds a graph's opset
    batch_size: ClassVar[int] = 1  # the most graphs for one compile
    passes: ClassVar[tuple[str, ...]] = ()  # that a trial may disable, all at once too
    stages: ClassVar[Mapping[str, str]] = {}  # signs of each in a failure's log; the first counts

    @abstractmethod
    def program(self, trial: Trial) -> Program:
        """Raises `Unsupported`."""

    def tracer(self, trial: Trial) -> Program | None:
        """The program under a probe that notes what the passes do."""
        return None

    def own_check(self, trial: Trial) -> Program | None:
        """The comparison that its maintainers ask of a report. It returns one bool: all is well."""
        return None

    def printing(self, trial: Trial, output: str, index: Sequence[int]) -> Program | None:
        """The program, printing from inside the compiled code what surrounds a wrong element."""
        return None

    def narrowed(self, scope: Scope) -> Scope:
        """The graphs that are worth making for it."""
        return replace(scope, dtypes=tuple(d for d in scope.dtypes if d not in self.lacking))

    def culprit(self, cures: Sequence[Sequence[str]]) -> Sequence[str]:
        """What to blame, given the sets of passes whose removal cures a failure, the best first."""
        return cures[0]

    def release(self, version: str) -> list[str]:
        """What to `pip install` for this version."""
        if not self.requirement:
            raise UserError(f"{self.module} has no releases to install; give --python")
        first, *others = self.requirement.split()
        return [f"{first.partition('==')[0]}=={version}", *others, "numpy"]

    def readable(self, ir: str) -> str:
        """The text for people of what the probe noted."""
        return ir

    def is_narrow(self, name: str) -> bool:
        """Whether the pass does one thing, so that like failures in it are one bug."""
        return False

    def caching(self, folder: Path) -> Mapping[str, str]:
        """Variables that put its caches in a folder, which the sandboxes on one node share."""
        return {}

    def choose(self, case: Case, target: Target, rng: Random) -> dict[str, Any]:
        """Choices for a new trial. Options that the config sets are left alone."""
        free = (name for name in self.varied if name not in target.options)
        options = {
            n: rng.choice(self.options[n][1:]) for n in free if rng.random() < self.varied_chance
        }
        return {"options": options} if options else {}

    def option(self, trial: Trial, name: str) -> Any:
        chosen = {**trial.choices.get("options", {}), **trial.target.options}
        return chosen.get(name, self.options[name][0])


def refuse_dtypes(graph: Graph, dtypes: Collection[str], why: str) -> None:
    """For nodes that compute in one of these. Indices and shapes may still be int64."""
    for node in graph.nodes:
        held = {graph.types[name].dtype for name in (*node.operands, *node.outputs)}
        data = {graph.types[name].dtype for name in node.operands[:1]}
        if node.op in ("Cast", "CastLike", "Where", "Pow"):
            data = held
        if odd := (data | held - {"int64"}) & set(dtypes):
            raise Unsupported(node.id, f"{node.op}: {why} {min(odd)}")


def refuse_opsets(graph: Graph, newest: int) -> None:
    """For a compiler that reads a node of a later opset as the newest form that it knows."""
    for node in graph.nodes:
        if node.infer(graph.types)[1] > newest:
            raise Unsupported(node.id, f"{node.op}: it needs an opset above {newest}")
