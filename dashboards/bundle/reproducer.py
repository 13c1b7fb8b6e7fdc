"""Write `repro.py`: the program that ran, a watchdog, and a check of what the program returns."""

import inspect
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.sandbox.signs import BROKEN_SETUP
from tensorhunt.compilers.standalone import FUTURE_IMPORT, SUPPORT, standing_alone
from tensorhunt.compilers.trial import Program
from tensorhunt.dashboards.report.snippets import (
    draft_script,
    environment_code,
    on_real_device,
    only_calls_reproducer,
)
from tensorhunt.dashboards.report.templating import render
from tensorhunt.functions.case import FunctionCase
from tensorhunt.graphs.bounds import Bounds
from tensorhunt.graphs.onnx_io.arrays import to_npz
from tensorhunt.graphs.tensors import UNKNOWN, Array, portable
from tensorhunt.triage.findings import Bug
from tensorhunt.triage.oracle.comparison import outside
from tensorhunt.triage.oracle.verdicts import Kind
from tensorhunt.triage.registry import form_of

START_SECONDS = 120  # for a script's imports, and for cold caches


@dataclass(frozen=True)
class ResultCheck:
    """The end of a reproducer: its template, and the files that hold what it expects."""

    template: str
    files: Mapping[str, bytes]
    dtypes: Sequence[str | None] = ()  # of the outputs; None for one that is not judged


def result_check(bug: Bug) -> ResultCheck:
    case = bug.trial.case
    if isinstance(case, FunctionCase):
        demands = bug.verdict.demands or "{}"
        return ResultCheck("check_observations", {"expected.json": demands.encode()})
    expected = list(form_of(case).oracle.expected(bug.trial, bug.verdict).values())
    arrays: dict[str, Array] = {}
    for number, value in enumerate(expected):
        arrays |= {f"lo{number}": value.lo, f"hi{number}": value.hi, f"free{number}": value.free}
    files = {"inputs.npz": to_npz(case.inputs), "expected.npz": to_npz(arrays)}
    return ResultCheck("check_outputs", files, list(map(returned_dtype, expected)))


def returned_dtype(bounds: Bounds) -> str | None:
    """Name the dtype in which a program hands an output back, if that is known."""
    type_ = bounds.type
    return None if type_ == UNKNOWN else portable(np.empty(0, type_.dtype)).dtype.name


def program_of_bug(bug: Bug) -> Program:
    """Return the bug's program as text and files that need nothing of tensorhunt."""
    adapter = adapter_for(bug.trial.target.name)
    on_gpu = adapter.program_of(on_real_device(bug).trial) if bug.interpreted else None
    return standing_alone(adapter.program_of(bug.trial), bug.trial.target, on_gpu)


def reproducer(bug: Bug, program: Program, check: ResultCheck) -> str:
    target, real = bug.trial.target, on_real_device(bug)
    hits, runs = bug.reproduced
    adapter = adapter_for(target.name)
    place = f", {adapter.interpreter_note(bug.interpreted)}" if bug.interpreted else ""
    return render(
        "repro.py",
        bug=bug,
        found_in=f"{target.name} {bug.finding.version}{place}",
        interpreter=adapter.interpreter.format(bug.interpreted),
        memory=real.trial.target.memory_limit,
        timeout=_seconds(bug),
        start=START_SECONDS,
        attempts=1 if hits == runs else 5 * runs,
        broken_setup=BROKEN_SETUP,
        environment=environment_code(bug, program),
        gpu_environment=environment_code(real, program),
        future=FUTURE_IMPORT if program.source.startswith(FUTURE_IMPORT) else "",
        program=program.source.removeprefix(FUTURE_IMPORT),
        files=[name for name in (*check.files, *program.files) if not name.startswith(SUPPORT)],
        outside=inspect.getsource(outside),
        check=check.template,
        outputs=list(check.dtypes),
    )


def runnable_reproducer(bug: Bug) -> Program:
    """Return `repro.py` with the files that it needs, so that the bug can be confirmed by it."""
    program, check = program_of_bug(bug), result_check(bug)
    source, files = reproducer(bug, program, check), {**program.files, **check.files}
    return replace(program, source=source, files=files, seconds=_seconds(bug) + 2 * START_SECONDS)


def runnable_draft(bug: Bug) -> Program | None:
    """Return the draft's own script, if it has one, with the files that it says it needs."""
    source, stands_alone = draft_script(bug)
    if only_calls_reproducer(source):
        return None
    whole = runnable_reproducer(bug)
    return replace(whole, source=source, files={} if stands_alone else whole.files)


def _seconds(bug: Bug) -> int:
    """Return the time that a reproducer gives its program."""
    target = bug.trial.target
    allowance = 0 if bug.verdict.kind is Kind.TIMEOUT else START_SECONDS
    return math.ceil(target.timeout or adapter_for(target.name).timeout) + allowance
