"""What is tried on a compiler, the program that this comes to, and how the program ended."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Generic, Literal, Self

from pydantic import Field
from typing_extensions import TypeVar

from tensorhunt.compilers.choices import Choices
from tensorhunt.graphs.case import Case
from tensorhunt.graphs.forms import AnyCase
from tensorhunt.graphs.tensors import Array

C_co = TypeVar("C_co", bound=AnyCase, default=Case, covariant=True)
C = TypeVar("C", bound=AnyCase)
NOT_STORED = Field(exclude=True)


@dataclass(frozen=True)
class Target:
    """A compiler as a campaign configures it. One compiler can be several targets."""

    name: str  # of the compiler
    label: str  # unique among a campaign's targets
    python: str | None = None  # None stands for the interpreter that runs tensorhunt
    device: str = "cpu"
    gpus: float = 0
    options: Mapping[str, Any] = field(default_factory=dict)
    timeout: float | None = None  # seconds for one program; None stands for the adapter's default
    memory: int = 4 * 2**30  # bytes, for the sandbox and its children together

    @property
    def memory_limit(self) -> int:
        """The bytes that the sandbox may use. CUDA's libraries take gigabytes of host memory."""
        return self.memory + 4 * 2**30 if self.device == "cuda" else self.memory

    @staticmethod
    def named(name: str, **settings: Any) -> "Target":
        return Target(name, name, **settings)


@dataclass(frozen=True, eq=False)
class Trial(Generic[C_co]):
    """One case on one target, with the choices that determine its program."""

    case: C_co
    target: Target
    choices: Choices = field(default_factory=Choices)
    strict: Annotated[bool, NOT_STORED] = False  # whether NaN and signed overflow are judged too

    @property
    def optimized(self) -> bool:
        return self.choices.optimize

    @property
    def disabled(self) -> list[str]:
        """The compiler's passes that are turned off."""
        return list(self.choices.disabled)

    @property
    def options(self) -> dict[str, Any]:
        """The compiler's options. Those of the target override those that the trial has chosen."""
        return {**self.choices.options, **self.target.options}

    def without(self, passes: Iterable[str]) -> Self:
        return self.choosing(disabled=sorted({*self.disabled, *passes}))

    def with_all_passes(self) -> Self:
        return self.choosing(disabled=())

    def simpler(self) -> Iterator[Self]:
        return (replace(self, choices=choices) for choices in self.choices.simpler())

    def on(self, case: C) -> "Trial[C]":
        """Return the same trial of another case."""
        return Trial(case, self.target, self.choices, self.strict)

    def choosing(self, **choices: Any) -> Self:
        return replace(self, choices=replace(self.choices, **choices))


AnyTrial = Trial[AnyCase]  # a plain `Trial` is of a graph case


@dataclass(frozen=True)
class Program:
    """Python text in the compiler's own idiom, and the files that it opens.

    The text defines `build()`, which compiles and returns a function from a dict of NumPy inputs
    to a list of NumPy outputs. bfloat16 goes in and comes out as float32.
    """

    source: str
    files: Mapping[str, bytes] = field(default_factory=dict)
    report: str | None = None  # a file that the program writes, which is read however it ends
    # Internal: variables that its process must start with ("" unsets one), and its own time limit.
    environment: Mapping[str, str] = field(default_factory=dict)
    seconds: float | None = None


@dataclass(frozen=True)
class Raise:
    """One exception in the sandbox: its type, its message, and where it was raised."""

    types: Sequence[str]  # its class and the bases of that, each with its module
    message: str
    module: str = ""  # of the innermost Python frame
    function: str = ""
    is_explicit: bool = False  # whether a `raise` or an `assert` made it, and no operation or call

    @property
    def name(self) -> str:
        return self.types[0].rpartition(".")[2]

    def is_a(self, *names: str) -> bool:
        """Tell whether its class or a base has one of these names, with or without its module."""
        return any(kind in names or kind.rpartition(".")[2] in names for kind in self.types)

    def __str__(self) -> str:
        return f"{self.name}: {self.message}"


@dataclass(frozen=True)
class Failure:
    """An error, crash or timeout that ended a program before it returned its results."""

    kind: Literal["error", "crash", "timeout"]
    stage: str  # "build" or "run"
    message: str
    log: str = ""  # the traceback, or the end of what the process wrote
    # Of an error: the exception, and then those during which it was raised.
    raises: Annotated[Sequence[Raise], NOT_STORED] = field(default=(), compare=False)


@dataclass(frozen=True)
class Outcome:
    """What came of running a program: its outputs, or its failure."""

    outputs: Sequence[Array | None] = ()  # None stands for a result that is no numeric tensor
    failure: Failure | None = None
    report: bytes = b""
    fired: Sequence[str] = ()  # the passes that changed something, where that is cheap to learn
