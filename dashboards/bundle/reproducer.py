"""Write `repro.py`: the program that ran, a watchdog, and a check of what the program returns."""

import inspect
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from compilers.functions import FUTURE_IMPORT
from compilers.registry import adapter_for
from compilers.sandbox.signs import BROKEN_SETUP
from compilers.trial import Program
from dashboards.report.templating import render
from functions.case import FunctionCase
from graphs.bounds import Bounds
from graphs.onnx_io.arrays import to_npz
from graphs.tensors import UNKNOWN, Array, portable
from triage.findings import Bug
from triage.oracle.comparison import outside
from triage.oracle.verdicts import Kind
from triage.registry import form_of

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
    trial = replace(bug.trial, strict=bug.strict)  # the journal keeps `strict` with the bug
    expected = list(form_of(case).oracle.expected(trial, bug.verdict).values())
    arrays: dict[str, Array] = {}
    for number, value in enumerate(expected):
        arrays |= {f"lo{number}": value.lo, f"hi{number}": value.hi, f"free{number}": value.free}
    files = {"inputs.npz": to_npz(case.inputs), "expected.npz": to_npz(arrays)}
    return ResultCheck("check_outputs", files, list(map(returned_dtype, expected)))


def returned_dtype(bounds: Bounds) -> str | None:
    """Name the dtype in which a program hands an output back, if that is known."""
    type_ = bounds.type
    return None if type_ == UNKNOWN else portable(np.empty(0, type_.dtype)).dtype.name


def reproducer(bug: Bug, program: Program, check: ResultCheck) -> str:
    target = bug.trial.target
    adapter = adapter_for(target.name)
    hits, runs = bug.reproduced
    allowance = 0 if bug.verdict.kind is Kind.TIMEOUT else START_SECONDS
    environment = {**adapter.settings, **program.environment}
    return render(
        "repro.py",
        bug=bug,
        found_in=f"{target.name} {bug.finding.version}",
        timeout=math.ceil(target.timeout or adapter.timeout) + allowance,
        start=START_SECONDS,
        attempts=1 if hits == runs else 5 * runs,
        broken_setup=BROKEN_SETUP,
        environment={name: value for name, value in environment.items() if value},
        future=f"{FUTURE_IMPORT}\n" if program.source.startswith(FUTURE_IMPORT) else "",
        program=program.source.removeprefix(FUTURE_IMPORT),
        files=[*check.files, *program.files],
        outside=inspect.getsource(outside),
        check=check.template,
        outputs=list(check.dtypes),
    )
