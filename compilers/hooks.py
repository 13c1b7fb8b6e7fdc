"""Try the private hooks through which tensorhunt watches and steers a compiler.

A release may change any of them. Hunting then goes on without it, so the user must be told.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from tensorhunt.compilers.adapter import Adapter, Unsupported
from tensorhunt.compilers.choices import Choices
from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.functions import FunctionCompiler, FunctionTrial, importing
from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.sandbox import BrokenTarget, Sandbox, Setback
from tensorhunt.compilers.tracing import notes, probed
from tensorhunt.compilers.trial import Failure, Outcome, Program, Target, Trial
from tensorhunt.functions.calling.observation import from_outputs
from tensorhunt.functions.case import FunctionCase
from tensorhunt.graphs.builder import Builder
from tensorhunt.graphs.case import Case
from tensorhunt.graphs.tensors import Array

_LONGEST_CAUSE = 200
# A `hook_probe` defines `HOOKS`: functions that raise, or return a cause, with what is then lost.
_TRYING = """

def probe(run, note, **settings):
    import types

    for hook, loss in HOOKS.items():
        try:
            cause = hook(types.SimpleNamespace(**settings))
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
        if cause:
            note("lost", loss, cause)
"""


def lost_abilities(executor: Executor, target: Target) -> list[str]:
    """Return a sentence for each hook that does not work on the target, which says what is lost.

    Raises `BrokenTarget` if the compiler cannot start.
    """
    adapter = adapter_for(target.name)
    executor.version(target)
    settings = adapter.functions.hunting_settings if adapter.functions else {}
    bench = _Bench(executor.sandbox(target), settings)
    losses = list(_for_graphs(bench, adapter, Trial(_fusible_graph(), target)))
    if adapter.functions and adapter.hook_probe:
        source = adapter.hook_probe.with_name("sample.py").read_text()
        trial = Trial(
            FunctionCase(source, adapter.functions.framework), target, Choices(watched=True)
        )
        losses += _for_functions(bench, adapter.functions, trial)
    if adapter.hook_probe:
        losses += _of_its_own(bench, adapter.hook_probe, target.device)
    return [f"{loss} ({_short(cause)})." for loss, cause in losses if cause]


_Loss = tuple[str, str]  # what is lost, and the cause, which is empty if the hook works


@dataclass(frozen=True)
class _Bench:
    """Runs all programs under the same settings, so that one process of the compiler will do."""

    sandbox: Sandbox
    environment: Mapping[str, str]

    def run(self, program: Program, inputs: Mapping[str, Array] | None = None) -> Outcome:
        try:
            return self.sandbox.run(replace(program, environment=self.environment), inputs or {})
        except Setback:
            raise
        except BrokenTarget as error:  # a private module that has gone looks like a broken setup
            return Outcome(failure=Failure("error", "build", str(error)))


def _for_graphs(bench: _Bench, adapter: Adapter, trial: Trial) -> Iterator[_Loss]:
    if not adapter.takes(trial.case):
        return
    with suppress(Unsupported):
        if adapter.listener:
            outcome = bench.run(adapter.program(trial.choosing(packed=True)), trial.case.inputs)
            yield (
                "The passes that a graph fires are not seen, so they neither guide the search "
                "nor count for a focus",
                _failure(outcome) or ("" if outcome.fired else "the listener reports none"),
            )
        if tracer := adapter.tracer(trial):
            yield (
                "The IR after each pass of a graph is not seen, so reports have no pass diffs",
                _blindness(bench.run(tracer, trial.case.inputs)),
            )


def _for_functions(
    bench: _Bench, compiler: FunctionCompiler, trial: FunctionTrial
) -> Iterator[_Loss]:
    def study(task: str, *arguments: object) -> Outcome:
        return bench.run(compiler.study(trial, f"{compiler.framework}.{task}", *arguments))

    yield "No function can be judged", _failure(study("reference.reference", 1, False))
    yield (
        "A function cannot be rewritten as a list of calls, so fewer are reduced",
        _failure(study("flattening.flatten")),
    )
    outcome = bench.run(compiler.generating(range(4), [], {}))
    is_empty = not outcome.failure and not np.size(np.asarray(outcome.outputs[0]))
    yield "No function is generated", "every attempt fails" if is_empty else _failure(outcome)
    outcome = bench.run(compiler.batch([trial]), member := {"member": np.array(0)})
    if not (outcome.failure or outcome.outputs):  # it waits for the kernels of its batch
        outcome = bench.sandbox.rerun(member)
    yield "Functions cannot be compiled in batches, so hunting is slower", _failure(outcome)
    if not outcome.failure and not from_outputs(outcome.outputs)["fired"]:
        yield (
            "The passes that a function fires are not seen, so they neither guide the search "
            "nor count for a focus",
            "a batch reports none",
        )
    yield (
        "The IR after each pass of a function is not seen, so fewer bugs get a culprit",
        _blindness(bench.run(compiler.tracer(trial))),
    )


def _of_its_own(bench: _Bench, probe: Path, device: str) -> Iterator[_Loss]:
    """Try the hooks that only this compiler has. The probe may import our packages."""
    program = Program(importing("functions") + importing("generators") + "build = None\n")
    folder = str(probe.parents[1])
    outcome = bench.run(probed(program, probe.read_text() + _TRYING, folder=folder, device=device))
    yield from ((loss, cause) for _, loss, cause in notes(outcome.report))
    yield "Some hooks could not be tried, so more may be lost", _failure(outcome)


def _failure(outcome: Outcome) -> str:
    return outcome.failure.message if outcome.failure else ""


def _blindness(outcome: Outcome) -> str:
    """Say why a probe has not seen the input and at least one pass, or return ""."""
    seen = sum(kind == "ir" for kind, _, _ in notes(outcome.report))
    return _failure(outcome) or ("" if seen > 1 else "the probe notes none")


def _short(cause: str) -> str:
    return cause.strip().splitlines()[0][:_LONGEST_CAUSE].rstrip(".")


def _fusible_graph() -> Case:
    """Make a product with a bias, which every compiler rewrites."""
    builder = Builder()
    x, w, bias = (builder.input(np.ones(shape, np.float32)) for shape in ((2, 3), (3, 4), (4,)))
    builder.add("Add", builder.add("MatMul", x, w), bias)
    return builder.case()
