"""Give a user's function case the files beside it that a run of it reads."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.function.compiler import FunctionTrial
from tensorhunt.compilers.sandbox.reading import ReadsTooMuch, files_read
from tensorhunt.compilers.standalone import SUPPORT
from tensorhunt.compilers.trial import Program
from tensorhunt.functions.calling.loading import FILE
from tensorhunt.functions.tasks import CallUncompiled
from tensorhunt.graphs.errors import UserError
from tensorhunt.runner.tasks import InFolder
from tensorhunt.triage.function.reference import REFERENCE_SECONDS, compiler_of

_NAMES_IN_A_BUNDLE = {SUPPORT, "repro.py", "bug.json", "function.json", "expected.json"}


def with_neighbours(
    executor: Executor, trial: FunctionTrial, *, also_compiled: bool = False
) -> FunctionTrial:
    """Run the case among its nearby files, and keep those that it reads. Raises `UserError`."""
    case, compiler, sandbox = trial.case, compiler_of(trial), executor.sandbox(trial.target)
    if not case.nearby:
        return trial

    def has_crashed(program: Program[Any], folder: Path) -> bool:
        elsewhere = program.doing(InFolder(program.work, str(folder)))
        failure = sandbox.run(replace(elsewhere, seconds=REFERENCE_SECONDS), {}).failure
        return failure is not None and failure.kind != "error"

    def run(folder: Path) -> None:
        (folder / FILE).write_text(case.source, "utf-8")
        uncompiled = compiler.on_case(trial, CallUncompiled(compiler.conditions(trial)))
        if has_crashed(uncompiled, folder) or also_compiled:
            has_crashed(compiler.program_of(trial), folder)

    try:
        names = files_read(case.nearby, run)
    except ReadsTooMuch as error:
        raise UserError(f"{case.name}: {error}") from None
    for name in _NAMES_IN_A_BUNDLE.intersection(name.partition("/")[0] for name in names):
        raise UserError(
            f"{case.name} reads {name}, and a bundle has a file of that name; rename it"
        )
    neighbours = {name: case.nearby[name].read_bytes() for name in names}
    return trial.on(replace(case, neighbours=neighbours, nearby={}))
