"""What is tried on a compiler, the program that this comes to, and how the program ended."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

from graphs.case import Case
from graphs.onnx_io.storage import case_from_json, case_to_json
from graphs.tensors import Array


@dataclass(frozen=True)
class Target:
    """A compiler as a campaign configures it. One compiler can be several targets."""

    name: str
    label: str
    python: str | None = None  # None: the interpreter that runs tensorhunt
    device: str = "cpu"
    gpus: float = 0
    options: Mapping[str, Any] = field(default_factory=dict)
    timeout: float | None = None  # seconds for one program; None: the adapter's own
    memory: int = 4 * 2**30  # bytes, for the sandbox and its children together

    @property
    def memory_limit(self) -> int:
        """CUDA's own libraries take gigabytes of the host's memory."""
        return self.memory + 4 * 2**30 * (self.device == "cuda")

    @staticmethod
    def named(name: str, **settings: Any) -> "Target":
        return Target(name, name, **settings)


@dataclass(frozen=True, eq=False)
class Trial:
    """Determines its program.

    `choices` is JSON. Every adapter knows `optimize`, `disabled` and `options`; some also know
    `spellings`, by node id, and `layouts`, by input. `packed` allows a cheaper program, which is
    only used to tell what to run again alone.
    """

    case: Case
    target: Target
    choices: Mapping[str, Any] = field(default_factory=dict)

    @property
    def optimized(self) -> bool:
        return bool(self.choices.get("optimize", True))

    @property
    def disabled(self) -> list[str]:
        """Passes of the compiler."""
        return list(self.choices.get("disabled", ()))

    def without(self, passes: Iterable[str]) -> "Trial":
        return self.choosing(disabled=sorted({*self.disabled, *passes}))

    def with_all_passes(self) -> "Trial":
        return replace(self, choices={k: v for k, v in self.choices.items() if k != "disabled"})

    def simpler(self) -> Iterator["Trial"]:
        """With one kind of choice less, then with one choice less."""
        kinds = {key: value for key, value in self.choices.items() if isinstance(value, dict)}
        for kind in kinds:
            yield replace(self, choices={k: v for k, v in self.choices.items() if k != kind})
        for kind, chosen in kinds.items():
            for key in chosen if len(chosen) > 1 else ():
                yield self.choosing(**{kind: {k: v for k, v in chosen.items() if k != key}})

    def on(self, case: Case) -> "Trial":
        return replace(self, case=case)

    def choosing(self, **choices: Any) -> "Trial":
        return replace(self, choices={**self.choices, **choices})

    def to_json(self) -> dict[str, Any]:
        case, target = case_to_json(self.case), asdict(self.target)
        return {"case": case, "target": target, "choices": dict(self.choices)}

    @staticmethod
    def from_json(data: Mapping[str, Any]) -> "Trial":
        return Trial(case_from_json(data["case"]), Target(**data["target"]), data["choices"])


@dataclass(frozen=True)
class Program:
    """Python text in the compiler's own idiom, and the files that it opens.

    The text defines `build()`, which compiles and returns a function from a dict of NumPy inputs
    to a list of NumPy outputs. bfloat16 goes in and comes out as float32.
    """

    source: str
    files: Mapping[str, bytes] = field(default_factory=dict)
    report: str | None = None  # a file that it writes, which comes back however it ends


@dataclass(frozen=True)
class Failure:
    kind: Literal["error", "crash", "timeout"]
    stage: str  # "build" or "run"
    message: str
    log: str = ""  # the traceback, or the last that the process wrote


@dataclass(frozen=True)
class Outcome:
    outputs: Sequence[Array | None] = ()  # None: a result that is no numeric tensor
    failure: Failure | None = None
    report: bytes = b""
    fired: Sequence[str] = ()  # the passes that changed something, where that is cheap to learn
