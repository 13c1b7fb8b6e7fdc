"""The part of a compiler of functions that runs in the sandbox."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from types import ModuleType
from typing import Any

from ...functions.calling.arguments import Arguments
from ...functions.calling.conditions import Conditions
from ...functions.calling.loading import FunctionFile, loaded
from ...functions.calling.observation import Observations
from ...functions.calling.planning import plan_calls
from ...functions.calling.replies import Extent, Observed
from ...functions.reference.pieces import ModulePlace
from ...functions.tasks import framework_for
from ...runner.messages import Message, load
from ...runner.tasks import BadProgram, Product

Function = Callable[..., Any]
Compiled = tuple[FunctionFile, Function, list[Arguments]]  # and the arguments of each call


@dataclass(frozen=True)
class Compilation(Message):
    """Says which back end is to compile `function.py`, and how."""

    backend: str  # the name of a subclass of `Backend`, or of a plug-in's function
    conditions: Conditions
    options: Mapping[str, Any] = field(default_factory=dict)  # on top of the file's own
    disabled: Sequence[str] = ()  # passes
    stage: str = ""  # after which the compiler is cut short
    has_compiled_parts: bool = False  # whether the file may call the compiler itself
    has_later_calls: bool = False
    is_watched: bool = False  # whether a batch reports every pass that fires, at some cost
    repeats: int = 0  # how many samples of a random PyTorch function to take after its calls
    artifact: str = ""  # the path of an exported file, which is loaded in place of a compile
    shares_builds: bool = False  # whether its kernels may be built together, which is quicker


@dataclass(frozen=True)
class Difference(Message):
    """The first operator of a function whose value an artifact does not have."""

    operator: str
    module: ModulePlace | None
    line: int | None  # of the function file


@dataclass(frozen=True)
class Listing(Message):
    """The passes and operators of one build of a compiler."""

    passes: Sequence[str] = ()  # those that it reports whenever they fire
    other_passes: Sequence[str] = ()  # those that are only watched on request
    operators: Sequence[str] = ()  # of its functions


class Backend:
    """Turns a function into a compiled one. This class itself calls a plug-in's function."""

    def __init__(self, compilation: Compilation) -> None:
        self.compilation = compilation
        self.framework = framework_for(compilation.conditions)
        self._skipped: Collection[int] = ()  # the calls that the compiler need not get right

    def compile(self, file: FunctionFile, calls: Sequence[Arguments]) -> Function:
        """Compile `file.f`. Settings that this makes are undone after the last call."""
        example, asked = self.framework.prepared_calls(file)[0], self.compilation
        f = self.framework.taking_values(file.f, example) if example.keywords else file.f
        given = f, example.values, asked.options, asked.disabled
        try:
            inspect.signature(load(asked.backend)).bind(*given)
        except TypeError:
            raise BadProgram(
                f"{asked.backend} must take (f, arguments, options, disabled)"
            ) from None
        with self.framework.calling(file):
            compiled: Function = load(asked.backend)(*given)
        if not callable(compiled):
            raise BadProgram(f"{asked.backend} must return the compiled function")
        return example.taking_keywords(compiled) if example.keywords else compiled

    def reset(self) -> None:
        """Forget what earlier compiles have left behind."""

    def extent(self) -> Extent | None:
        """Tell how much was compiled. None stands for the whole function."""
        return None

    def trace(self) -> None:
        """Compile and call the function under a probe, which notes each pass and its IR."""

    def product(self) -> Product:
        """Make the ONNX model that an exporter would run, with the inputs of the calls."""
        raise NotImplementedError

    def first_difference(self) -> Difference | None:
        """Find where an artifact goes wrong in the first call, if its values can be seen."""
        return None

    @contextmanager
    def compiled(self, module: ModuleType | None = None) -> Iterator[Compiled]:
        """Load the file, into `module` if it has been loaded before, and compile its function."""
        self._skipped = plan_calls(self.framework).skipped
        with loaded(self.framework, module) as file:
            calls = self.framework.prepared_calls(file)
            made = [call for number, call in enumerate(calls) if number not in self._skipped]
            compile_ = functools.cache(lambda: self.compile(file, made))
            # A compiler that traces `f` at once must see what `around_call` gives the first call.
            function = (lambda *a, **k: compile_()(*a, **k)) if file.around_call else compile_()
            yield file, function, calls

    def observe(self, module: ModuleType | None = None) -> Observed:
        seen = Observations(framework := self.framework)
        with self.compiled(module) as (file, function, calls):
            framework.observe(file, function, calls, seen, self._skipped)
            observed = Observed(seen.with_real_values(), self.extent(), (), framework.draw_counts())
            if not (count := self.compilation.repeats):
                return observed
            from ...functions.torch.streams import compiled_statistics

            statistics = compiled_statistics(framework, file, function, count)  # type: ignore[arg-type]
        return replace(observed, entries={**observed.entries, **statistics})

    def run(self) -> Observed:
        """Compile, call and observe the function from a clean start."""
        self.reset()
        return self.observe()

    @classmethod
    def batch(cls, members: Sequence[Compilation]) -> Callable[[int], Observed | None]:
        """Return a function that runs one member of a batch, by its number.

        For a member that must wait for the others it returns None, and is called again after them.
        """
        return lambda number: cls(members[number]).run()

    @staticmethod
    def listing() -> Listing:
        return Listing()
