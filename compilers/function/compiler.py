"""The declaration of a compiler of functions, which tensorhunt reads without importing it."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any, ClassVar

from tensorhunt.compilers.adapter import Adapter
from tensorhunt.compilers.function.backend import Compilation, Listing
from tensorhunt.compilers.function.tasks import (
    Compile,
    CompileBatch,
    ListPasses,
    TimeCompiled,
    TraceCompile,
)
from tensorhunt.compilers.refusals import Refusal
from tensorhunt.compilers.tracing import Trace
from tensorhunt.compilers.trial import Program, Target, Trial
from tensorhunt.functions.calling.conditions import EVERYTHING, Conditions, Preserved
from tensorhunt.functions.calling.loading import FILE
from tensorhunt.functions.calling.replies import Observed
from tensorhunt.functions.case import FunctionCase
from tensorhunt.graphs.forms import AnyCase
from tensorhunt.runner.protocol import Reply, Task

FunctionTrial = Trial[FunctionCase]


class FunctionCompiler(Adapter):
    """An adapter that takes functions. If it takes graphs too, it defines `program` for those."""

    case_forms: ClassVar[tuple[str, ...]] = ()
    framework: ClassVar[str]  # "torch" or "jax"
    backend: ClassVar[str]  # as in "package.module:Class", a `Backend` or a plug-in's function
    preserves: ClassVar[Collection[Preserved]] = ()  # nothing else is generated or demanded
    # Whether its back end lets PyTorch's own kernels draw, if `conditions.draws` asks for that.
    shares_draws: ClassVar[bool] = False
    is_exporter: ClassVar[bool] = False  # whether it has a converter of its own for each operator
    approximates: ClassVar[bool] = False  # whether its sigmoid and the like may be coarse near 0
    # It can be cut short after each of these but the last, which is the whole compiler.
    stages: ClassVar[Sequence[str]] = ("compiler",)
    shared_stages: ClassVar[Sequence[str]] = ()  # those that run the code of its `counterpart`
    aims: ClassVar[str] = ""  # the name of a function in its `backend/` that guides generators
    # For a part of any compiler that a generated function is aimed at, the stage that holds it.
    stage_of_part: ClassVar[Mapping[str, str]] = {}
    switches: ClassVar[Sequence[str]] = ()  # the passes that a user can disable by a setting
    inference_options: ClassVar[Sequence[str]] = ()  # options that act only without gradients
    # Functions run with a user's variables, so these override `settings`, and "" unsets one.
    function_settings: ClassVar[Mapping[str, str]] = {}
    hunting_settings: ClassVar[Mapping[str, str]] = {}  # added to those for generators and batches
    functions_per_batch: ClassVar[int] = 32  # that are generated and judged together
    rewordings: ClassVar[Mapping[str, str]] = {}  # regexes that move an error's cause to its front
    last_words: ClassVar[re.Pattern[str] | None] = None  # finds in the log why it has aborted
    refusals: ClassVar[Sequence[Refusal]] = (
        Refusal("it says that it is not implemented", ("NotImplementedError",), is_explicit=True),
    )
    # A Jinja template for plainer lines than `script` writes. It is empty for what it cannot show.
    short_script: ClassVar[Path | None] = None
    # Python that loads what every script of a bug needs. It must be safe to fork after it.
    warm_up: ClassVar[str] = ""
    turning_off: ClassVar[str] = ""  # Python after which its `script` compiles nothing
    doubts: ClassVar[Sequence[Refusal]] = ()  # errors that only make a suspect, once confirmed

    def program(self, trial: Trial[Any]) -> Program:
        raise TypeError(f"{trial.target.name} compiles only functions")

    def candidates(self, trial: FunctionTrial, trace: Trace, stage: str) -> list[list[str]]:
        """List the passes whose removal may cure a failure, in groups, the most telling first."""
        return [list(self.passes)]

    def has_switch(self, passes: Sequence[str]) -> bool:
        return bool(passes) and {*passes} <= {*self.switches}

    def has_stand_ins(self, name: str) -> bool:
        """Tell whether a pass that is disabled may leave its work to a similar one."""
        return False

    def shortcuts(self, stage: str) -> list[str]:
        """List the cuts that may show a failure which starts at a stage, the cheapest first.

        A cut that is none of the `stages` only predicts what the whole compiler does.
        """
        return [] if stage == self.stages[-1] else [stage]

    def with_stage_as_settings(self, trial: FunctionTrial, stage: str) -> FunctionTrial:
        """Cut the compiler short after a stage as a user would, for a fault that the rest hides."""
        return trial.choosing(stage=stage)

    def script(self, trial: FunctionTrial, demands: Mapping[str, Any], stage: str) -> str:
        """Write the few lines that follow the case's source in a bug report, and show the failure.

        `demands` has the observations that are wrong, the worst first, as `expected.json` does.
        Without such lines, a report refers to `repro.py`.
        """
        return ""

    def batch_options(self, target: Target, rng: Random) -> dict[str, Any]:
        """Draw the options for one batch of generated functions. The target's override them."""
        return {}

    def function_options(self, trial: FunctionTrial) -> dict[str, Any]:
        """Return the trial's options, by the names that the compiler itself has for them."""
        return trial.options

    def on_counterpart(self, trial: FunctionTrial) -> FunctionTrial:
        """Move a trial to the CPU of `counterpart`, with the options that this has too."""
        name, label = self.counterpart, f"{self.counterpart} for {trial.target.label}"
        target = replace(trial.target, name=name, label=label, device="cpu", gpus=0, options={})
        return replace(trial, target=target).choosing(options=self.function_options(trial))

    def takes(self, case: AnyCase) -> bool:
        if isinstance(case, FunctionCase):
            return self.takes_functions_of(case.framework)
        return super().takes(case)

    def takes_form(self, form: str, target: Target) -> bool:
        """Leave graphs out if the target has an option that only functions would get."""
        return form in self.case_forms and target.options.keys() <= self.options.keys()

    def takes_functions_of(self, framework: str) -> bool:
        return framework == self.framework

    def program_of(self, trial: Trial[Any]) -> Program[Any]:
        if isinstance(trial.case, FunctionCase):
            return self.omitting(trial, self.on_case(trial, Compile(self.compilation(trial))))
        return super().program_of(trial)

    def tracer(self, trial: Trial[Any]) -> Program[None] | None:
        if isinstance(trial.case, FunctionCase):
            return self.on_case(trial, TraceCompile(self.compilation(trial)))
        return super().tracer(trial)

    def timer(self, trial: Trial[Any]) -> Program[float]:
        if isinstance(trial.case, FunctionCase):
            return self.on_case(trial, TimeCompiled(self.compilation(trial)))
        return super().timer(trial)

    def batch(self, trials: Sequence[FunctionTrial]) -> Program[Observed | None]:
        """Write one program for generated cases, which is cheaper than one for each."""
        task = CompileBatch(list(map(self.compilation, trials)))
        sources = (trial.case.source.encode() for trial in trials)
        files = {f"{task.member_folder(n)}/{FILE}": source for n, source in enumerate(sources)}
        return self.for_hunting(task, files)

    def listing(self) -> Program[Listing]:
        return self.for_hunting(ListPasses(self.backend))

    def conditions(self, trial: FunctionTrial) -> Conditions:
        return Conditions(
            self.framework,
            trial.target.device,
            tuple(aspect for aspect in EVERYTHING if aspect in self.preserves),
            trial.case.is_generated,
            without_grad=any(map(trial.options.get, self.inference_options)),
            inference_options=self.inference_options,
            draws=trial.choices.draws,
            unshared_draws=trial.choices.unshared_draws,
            approximates=self.approximates,
        )

    def compilation(self, trial: FunctionTrial) -> Compilation:
        return Compilation(
            self.backend,
            self.conditions(trial),
            self.function_options(trial),
            trial.disabled,
            "" if trial.choices.stage == self.stages[-1] else trial.choices.stage,
            trial.case.may_compile_parts,
            trial.case.has_later_calls,
            trial.choices.watched,
            trial.choices.repeats,
            trial.choices.artifact,
            shares_builds=trial.case.is_generated,
        )

    def on_case(self, trial: FunctionTrial, task: Task[Reply]) -> Program[Reply]:
        """Give a task the files of the trial's case, and the variables that this needs."""
        environment = {**self.function_settings, **trial.case.process_settings}
        return Program("", trial.case.files, environment, task=task)

    def for_hunting(self, task: Task[Reply], files: Mapping[str, bytes] = {}) -> Program[Reply]:
        """Give a task the variables that generators and batches share, and so their process."""
        return Program("", files, {**self.function_settings, **self.hunting_settings}, task=task)
