"""Run a bug's `repro.py` and its draft's script as a stranger would, in a clean environment.

A program in the sandbox starts the script. So the script gets the target's interpreter and limits,
and ends when the sandbox does.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.sandbox.environment import sandbox_environment, sandbox_settings
from tensorhunt.compilers.trial import AnyTrial, Program
from tensorhunt.functions.case import FunctionCase
from tensorhunt.runner.tasks import Exit, RunScript
from tensorhunt.triage.oracle.verdicts import Kind, Verdict, judge_failure, same_complaint
from tensorhunt.triage.titles.messages import gist

# A clean environment only says where programs, libraries, caches and GPUs are, and that libraries
# must not go online.
_OF_THE_MACHINE = re.compile(
    r"(PATH|HOME|ROOT|DIR|PREFIX|USERBASE|OFFLINE|TELEMETRY|VISIBLE_DEVICES)$|"
    r"^(USER|LOGNAME|LANG|LC_\w+|CC|CXX|LD_\w+|CUDA_DEVICE_ORDER|DO_NOT_TRACK)$"
)
_OF_COMPILERS = re.compile(
    r"(ATEN|CUBLAS|CUDA|CUDNN|DNNL|HIDET|JAX|KMP|MKL|NVIDIA|OMP|ONEDNN|ORT|OV|PYTORCH|TF|TILELANG|"
    r"TORCH[A-Z]*|TRITON|TVM|XLA)_"
)
_NATIVE_FRAME = re.compile(r"(?m)^ *#\d+ 0x[0-9a-f]+ ")

Style = TypeVar("Style")


@dataclass(frozen=True)
class ScriptEnd:
    """How a script has ended."""

    status: int | None  # None if the sandbox has stopped it
    output: str  # the end of what it wrote, or why it was stopped
    shows_bug: bool

    def __str__(self) -> str:
        if self.status is None:
            return f"was stopped ({self.output})"
        errors = re.findall(r"(?m)^[\w.]*(?:Error|Exception|BadFunction): .{,200}", self.output)
        return f"exits with status {self.status}" + (f" ({errors[-1]})" if errors else "")


# Runs a script in a quicker way than a stranger would.
QuickRun = Callable[[Executor, AnyTrial, Verdict, Program], ScriptEnd | None]


def run_reproducer(
    executor: Executor, trial: AnyTrial, verdict: Verdict, script: Program
) -> ScriptEnd:
    """Run `repro.py`. It shows the bug if it exits 1, and not for an error of another type."""
    end = _run(executor, trial, verdict, script)
    is_present = end.status == 1 and "BUG PRESENT" in end.output
    shows_bug = end.shows_bug or (is_present and error_type(verdict) in end.output)
    return ScriptEnd(end.status, end.output, shows_bug)


def first_failing_draft(
    executor: Executor,
    trial: AnyTrial,
    verdict: Verdict,
    scripts: Mapping[Style, Program],
    quickly: QuickRun = lambda *_: None,
) -> Style | None:
    """Name the first of a draft's scripts that shows the bug. Of equal ones the last counts."""

    def fails(script: Program) -> bool:
        end = quickly(executor, trial, verdict, script) or _run(executor, trial, verdict, script)
        return _draft_fails(verdict, end)

    for style in {script.source: style for style, script in scripts.items()}.values():
        control = _without_compiler(trial, scripts[style]) if verdict.kind.is_mismatch else None
        if fails(scripts[style]) and not (control and fails(control)):
            return style
    return None


def _without_compiler(trial: AnyTrial, script: Program) -> Program | None:
    """Turn the compiler off in the script of a function that may keep state.

    If that fails too, it only shows that the uncompiled call has changed what the other one reads.
    """
    off = getattr(adapter_for(trial.target.name), "turning_off", "")
    if not (off and isinstance(trial.case, FunctionCase) and trial.case.may_keep_state):
        return None
    return replace(script, source=f"{off}\nexec({script.source!r})\n")


def _draft_fails(verdict: Verdict, end: ScriptEnd) -> bool:
    """Whether a draft's script fails because of the bug: by its assertion, the error or a crash."""
    if not end.status:
        return end.shows_bug
    if verdict.kind is Kind.CRASH:
        has_died = end.status != 1 or "Traceback" not in end.output
        return has_died or bool(_NATIVE_FRAME.search(end.output))  # or a tool that it ran has
    if verdict.kind.is_mismatch:
        return "AssertionError" in end.output
    cause = gist(verdict, (), len(verdict.detail))  # a script may get it in another exception
    return error_type(verdict) in end.output or bool(cause and cause in end.output)


def users_settings(executor: Executor, trial: AnyTrial) -> dict[str, str]:
    """Return the variables for compilers, such as XLA_FLAGS, that the sandbox has from the user."""
    adapter = adapter_for(trial.target.name)
    overrides = adapter.program_of(trial).environment
    own = sandbox_settings(adapter, trial.target, overrides)
    return {
        name: value
        for name, value in sandbox_environment(adapter, trial.target, overrides).items()
        if _OF_COMPILERS.match(name) and not (name in own or _OF_THE_MACHINE.search(name))
    }


def _run(executor: Executor, trial: AnyTrial, verdict: Verdict, script: Program) -> ScriptEnd:
    """Run a script. The end shows the bug only if that is to take too much memory, and it has."""
    sandbox, starter = executor.sandbox(trial.target), _starter(trial, script)
    outcome = sandbox.run(starter, {})
    if outcome.failure and outcome.failure.kind == "crash":  # its own memory has counted too
        outcome = sandbox.run(starter, {})
    if failure := outcome.failure:
        return ScriptEnd(None, failure.message, same_complaint(verdict, judge_failure(failure)))
    assert outcome.reply is not None
    return ScriptEnd(outcome.reply.status, outcome.reply.output, shows_bug=False)


def _starter(trial: AnyTrial, script: Program) -> Program[Exit]:
    """Write the program that starts a script, in the warm process that the trial has used."""
    files = {**script.files, "repro.py": script.source.encode(errors="replace")}
    inside = {f"script/{name}": content for name, content in files.items()}
    return replace(script, files=inside).doing(RunScript(clean_environment(trial, script)))


def clean_environment(trial: AnyTrial, script: Program) -> dict[str, str]:
    adapter = adapter_for(trial.target.name)
    everything = sandbox_environment(adapter, trial.target, script.environment)
    return {name: value for name, value in everything.items() if _OF_THE_MACHINE.search(name)}


def error_type(verdict: Verdict) -> str:
    """Name the class of the exception that is the bug. It is empty for any other bug."""
    named = verdict.failure and re.match(r"(\w+): ", verdict.failure.message)
    return named[1] if named and verdict.kind is Kind.ERROR else ""
