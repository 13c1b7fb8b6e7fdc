"""Write the programs of a function case: the one that compiles it, and those that study it."""

import ast
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

from tensorhunt import functions
from tensorhunt.compilers.refusals import Refusal
from tensorhunt.compilers.tracing import Trace
from tensorhunt.compilers.trial import Program, Trial
from tensorhunt.functions.calling.loading import FILE
from tensorhunt.functions.case import FunctionCase

FunctionTrial = Trial[FunctionCase]

FUTURE_IMPORT = "from __future__ import annotations\n"
_PACKAGE = Path(functions.__file__).parent
_BUILD = "\n\ndef build():\n    return lambda inputs: {call}\n"

# The user's files may have any name, so our packages are loaded by path, under other names.
_LOADING = """\
import importlib.util, sys

if "tensorhunt_{package}" not in sys.modules:
    spec = importlib.util.spec_from_file_location("tensorhunt_{package}", {path!r})
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
"""


class FunctionCompiler(ABC):
    """The part of an adapter that takes function cases, and knows what may be to blame."""

    framework: ClassVar[str]  # the folder in `functions/`, whose caller class has the same name
    modules: ClassVar[tuple[str, ...]]  # those of that folder which its programs hold, in order
    ladder: ClassVar[tuple[str, ...]]  # the stages; each runs more of the compiler than the last
    switches: ClassVar[tuple[str, ...]]  # those of the suspects that a user can disable too
    environment: ClassVar[Mapping[str, str]]  # what a user would have, where graphs run otherwise
    hunting_settings: ClassVar[Mapping[str, str]] = {}  # added to that for generators and batches
    generator_needs: ClassVar[tuple[str, ...]] = ()  # further arguments, by name in `functions/`
    batch_size: ClassVar[int] = 32  # the cases that are generated and judged together
    rewordings: ClassVar[Mapping[str, str]] = {}  # regexes that move an error's cause to its front
    last_words: ClassVar[re.Pattern[str] | None] = None  # finds in the log why it has aborted
    refusals: ClassVar[Sequence[Refusal]]  # the errors by which it declines on purpose
    doubts: ClassVar[Sequence[Refusal]] = ()  # errors that only make a suspect, once confirmed

    @abstractmethod
    def program(self, trial: FunctionTrial) -> Program:
        """Write the program that compiles and observes the case, up to its chosen `stage`."""

    @abstractmethod
    def with_stage_as_settings(self, trial: FunctionTrial, stage: str) -> FunctionTrial:
        """Cut the compiler short after a stage as a user would, for a fault that the rest hides."""

    @abstractmethod
    def member_settings(self, trial: FunctionTrial) -> Sequence[Any]:
        """List what the framework's `batching.Member` takes after the caller."""

    @abstractmethod
    def tracer(self, trial: FunctionTrial) -> Program:
        """Wrap the program in a probe, which also notes what could be disabled."""

    @abstractmethod
    def suspects(self, trial: FunctionTrial, trace: Trace, stage: str) -> list[list[str]]:
        """List what may be disabled to cure a failure, in groups, the most telling group first."""

    @abstractmethod
    def script(self, trial: FunctionTrial, demands: Mapping[str, Any], stage: str) -> str:
        """Write the few lines that show a failure in a bug report, to follow the case's source.

        `demands` has the observations that are wrong, the worst first, as `expected.json` does.
        """

    def caller(self, trial: FunctionTrial) -> str:
        """Write the expression that makes the framework's caller."""
        return f"{self.framework.title()}({trial.target.device!r})"

    def options(self, trial: FunctionTrial) -> dict[str, Any]:
        return trial.options

    def study(self, trial: FunctionTrial, task: str, *arguments: Any) -> Program:
        """Write a program that runs `task`, a dotted name in `functions/`, without the compiler."""
        call = (
            f"{task.rpartition('.')[2]}({', '.join([self.caller(trial), *map(repr, arguments)])})"
        )
        return self._with_files(trial, self._importing_caller(task) + _BUILD.format(call=call))

    def generating(
        self, seeds: Sequence[int], parents: Sequence[str], favoured: Mapping[str, float]
    ) -> Program:
        """Write a program that runs the framework's generator, which lies in `generators/`."""
        source = importing("generators", f"{self.framework}.programs.generate")
        source += importing("functions", *self.generator_needs)
        needed = (name.rpartition(".")[2] for name in self.generator_needs)
        call = f"generate({', '.join([repr(seeds), repr(parents), repr(favoured), *needed])})"
        return Program(source + _BUILD.format(call=call), environment=self._hunting_environment)

    def catalogue(self) -> Program:
        """Write a program that lists the compiler's passes and operators."""
        source = importing("functions", f"{self.framework}.catalogue.catalogue")
        source += _BUILD.format(call="catalogue()")
        return Program(source, environment=self._hunting_environment)

    def batch(self, trials: Sequence[FunctionTrial]) -> Program:
        """Write one program for generated cases, which is cheaper than one for each.

        It is run once for each case, with the input `member`. For a case that must wait for the
        others it returns nothing, and is run again after them.
        """
        members = ", ".join(
            f"Member({', '.join([self.caller(trial), *map(repr, self.member_settings(trial))])})"
            for trial in trials
        )
        source = self._importing_caller(f"{self.framework}.batching.Batch, Member")
        source += f"\n\ndef build():\n    return Batch([{members}]).run\n"
        files = {f"member{n}/{FILE}": trial.case.source.encode() for n, trial in enumerate(trials)}
        return Program(source, files, environment=self._hunting_environment)

    @property
    def _hunting_environment(self) -> Mapping[str, str]:
        return {**self.environment, **self.hunting_settings}

    def _importing_caller(self, task: str) -> str:
        return importing("functions", f"{self.framework}.calling.{self.framework.title()}", task)

    def _compiling(self, trial: FunctionTrial, arguments: Sequence[Any], more: str = "") -> Program:
        """Write a program that stands alone, since it holds the text of our modules."""
        names = ["calling/loading", "calling/raising", "calling/observation"]
        names += [f"{self.framework}/{name}" for name in self.modules]
        call = f"run_compiled({', '.join([self.caller(trial), *map(repr, arguments)])})"
        modules = "\n\n".join(map(embedded, names))
        return self._with_files(trial, FUTURE_IMPORT + modules + _BUILD.format(call=call) + more)

    def _with_files(self, trial: FunctionTrial, source: str) -> Program:
        environment = {**self.environment, **process_settings(trial.case)}
        return Program(source, trial.case.files, environment=environment)


def importing(package: str, *names: str) -> str:
    """Write the code by which a program in the sandbox imports dotted names from our package."""
    path = str(_PACKAGE.with_name(package) / "__init__.py")
    parts = (name.rpartition(".") for name in names)
    imports = (f"from tensorhunt_{package}.{module} import {name}\n" for module, _, name in parts)
    return _LOADING.format(package=package, path=path) + "".join(imports)


@cache
def embedded(name: str) -> str:
    """Return the text of a module in `functions/`, ready to be a part of a program."""
    text = (_PACKAGE / f"{name}.py").read_text("utf-8")
    return re.sub(r"(?m)^from (\.|__future__).*\n", "", text)


def process_settings(case: FunctionCase) -> dict[str, str]:
    """Find what a file sets that a framework reads only when its process starts."""
    found = {}
    for statement in case.tree.body:
        match statement:
            case ast.Assign(
                [ast.Subscript(owner, ast.Constant(str(name)))], ast.Constant(str(value))
            ) | ast.Expr(
                ast.Call(
                    ast.Attribute(owner, "setdefault"),
                    [ast.Constant(str(name)), ast.Constant(str(value))],
                )
            ) if ast.unparse(owner).endswith("environ"):
                found[name] = value
            case ast.Expr(call):  # the reducer may have wrapped it in another
                for node in ast.walk(call):
                    match node:
                        case ast.Call(args=[ast.Constant("jax_num_cpu_devices"), ast.Constant(n)]):
                            found["JAX_NUM_CPU_DEVICES"] = str(n)
    return found
