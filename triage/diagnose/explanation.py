"""Find out what an expert would about a failing trial, besides the pass to blame."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.function.compiler import FunctionCompiler
from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.standalone import standing_alone
from tensorhunt.compilers.tracing import Trace
from tensorhunt.compilers.trial import NOT_STORED, AnyTrial
from tensorhunt.functions.case import FunctionCase
from tensorhunt.graphs.onnx_io.arrays import to_npz
from tensorhunt.runner.machine import FindVersion
from tensorhunt.runner.tasks import NativeStack
from tensorhunt.triage.diagnose.collect_env import collect_env
from tensorhunt.triage.oracle.contrast import Contrast, Divergence, contrast
from tensorhunt.triage.oracle.verdicts import Kind, Verdict
from tensorhunt.triage.oracle.wrong_elements import describe
from tensorhunt.triage.registry import form_of, judge

_PYTORCH = "https://github.com/pytorch/"
_FRAMEWORKS = {"torch": ("torch",), "jax": ("jax", "jaxlib")}


@dataclass(frozen=True)
class Explanation:
    """The evidence on where and how a failure happens, as its report presents it."""

    stage: str  # import, lowering, code generation or run; for a function, one of `stages`
    needs_optimizer: bool  # whether it passes at the compiler's lowest level
    divergence: Divergence | None = None
    elements: tuple[str, ...] = ()  # statements about which elements are wrong
    contrast: Contrast | None = None
    contrast_as_found: Contrast | None = None  # reduction leaves too few elements for a pattern
    backtrace: str = ""
    machine: Mapping[str, str] = field(default_factory=dict)
    collect_env: str = ""  # what PyTorch's tool of that name prints, if the tracker asks for it
    own_check: str = ""  # "passes" or "fails", by the compiler's own way of comparing results
    own_code: str = ""  # the user's pass, back end or setup without which it passes
    trace: Annotated[Trace, NOT_STORED] = field(default_factory=Trace)  # the bundle has its files


def explain(
    executor: Executor, trial: AnyTrial, verdict: Verdict, cheapest_stage: str = ""
) -> Explanation:
    """Gather the evidence. The first wrong value is sought on the cheapest stage that fails."""
    adapter, failure = adapter_for(trial.target.name), verdict.failure
    needs_optimizer = not (
        adapter.baseline_defines_meaning
        or judge(executor, trial.choosing(optimize=False)).kind.is_bug
    )
    machine = _machine(executor, trial)
    first_failing = form_of(trial.case).stage(executor, trial, verdict)
    trace = executor.trace(trial)
    is_early = isinstance(adapter, FunctionCompiler) and first_failing in adapter.stages[:-1]
    own = _own_code(executor, trial, {} if is_early else trace.own)
    found = Explanation(
        first_failing or "run", needs_optimizer, machine=machine, own_code=own, trace=trace
    )
    if adapter_for(adapter.link(found.stage) or trial.target.name).tracker.startswith(_PYTORCH):
        found = replace(found, collect_env=collect_env(executor, trial))
    if failure is None or isinstance(trial.case, FunctionCase):
        probed = trial.choosing(stage=cheapest_stage) if cheapest_stage and not failure else trial
        divergence = form_of(trial.case).first_divergence(executor, probed, verdict)
        found = replace(found, divergence=divergence)
    if failure is None:
        elements, seen = wrong_elements(executor, trial, verdict)
        found = replace(found, elements=elements, contrast=seen)
        return replace(found, own_check=_own_check(executor, trial))
    signs = adapter.stages_of_errors.items()
    shown = (stage for stage, sign in signs if re.search(sign, failure.message + failure.log))
    stage = first_failing or next(shown, "lowering" if failure.phase == "build" else "run")
    backtrace = _backtrace(executor, trial) if failure.message.startswith("killed by") else ""
    return replace(found, stage=stage, backtrace=backtrace)


def wrong_elements(
    executor: Executor, trial: AnyTrial, verdict: Verdict
) -> tuple[tuple[str, ...], Contrast | None]:
    """Describe which elements of the first wrong output are wrong, and contrast some of them."""
    if not (wrong := form_of(trial.case).oracle.wrong_output(executor, trial, verdict)):
        return (), None
    _, actual, bounds = wrong
    seen = contrast(*wrong)
    return tuple(describe(actual, bounds) if seen.cells else ()), seen


def _machine(executor: Executor, trial: AnyTrial) -> dict[str, str]:
    """Describe the machine, and give the versions of the compiler's partners and framework."""
    adapter, sandbox = adapter_for(trial.target.name), executor.sandbox(trial.target)
    is_its_own = adapter.module in _FRAMEWORKS or isinstance(trial.case, FunctionCase)
    framework = _FRAMEWORKS.get(getattr(adapter, "framework", ""), ()) if is_its_own else ()
    names = [n for n in dict.fromkeys([*adapter.partners, *framework]) if n != adapter.module]
    asking = (adapter.program_of(trial).doing(FindVersion(name)) for name in names)
    versions = (sandbox.run(program, {}).reply or "unknown" for program in asking)
    return {**dict(zip(names, versions, strict=True)), **sandbox.machine}


def _own_code(executor: Executor, trial: AnyTrial, passes: Mapping[str, str]) -> str:
    """Describe the part of the compiler that the user has added, if the failure needs one."""
    without = {text: trial.without([name]) for name, text in passes.items()}
    if setup := trial.target.setup:
        without[f"your setup {setup}"] = trial.without_setup()
    for text, other in without.items():
        verdict = judge(executor, other)  # without its setup, a trial may not run at all
        if verdict.kind is Kind.OK or (verdict.elements and not verdict.kind.is_bug):
            return text
    return ""


def _own_check(executor: Executor, trial: AnyTrial) -> str:
    if not (program := adapter_for(trial.target.name).own_check(trial)):
        return ""
    outcome = executor.sandbox(trial.target).run(program, trial.case.inputs)
    return "" if outcome.failure else "passes" if all(outcome.outputs) else "fails"


def _backtrace(executor: Executor, trial: AnyTrial) -> str:
    """Run a crashing trial under gdb. The stack is empty without gdb, or if it may not attach."""
    program = standing_alone(adapter_for(trial.target.name).program_of(trial), trial.target)
    script = program.source + '\n\nimport numpy\n\nbuild()(dict(numpy.load("crashing.npz")))\n'
    files = {"crashing.py": script.encode(), "crashing.npz": to_npz(trial.case.inputs)}
    debugging = replace(program, files={**program.files, **files}).doing(NativeStack())
    lines = (executor.sandbox(trial.target).run(debugging, {}).reply or "").splitlines()
    return "\n".join(line for line in lines if line.startswith("#") or "received signal" in line)
