"""Give a user's function case the files beside it that a run of it reads."""

from dataclasses import replace
from pathlib import Path

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.functions import FunctionTrial
from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.sandbox.reading import ReadsTooMuch, files_read
from tensorhunt.compilers.trial import Program
from tensorhunt.functions.calling.loading import FILE
from tensorhunt.graphs.errors import UserError
from tensorhunt.triage.function.reference import REFERENCE_SECONDS, compiler_of

_NAMES_IN_A_BUNDLE = {"probe.py", "repro.py", "bug.json", "function.json", "expected.json"}
_ELSEWHERE = """

def build(build=build):
    import os

    run, home = build(), os.getcwd()

    def elsewhere(inputs):
        os.chdir({folder!r})
        try:
            return run(inputs)
        finally:
            os.chdir(home)

    return elsewhere
"""


def with_neighbours(
    executor: Executor, trial: FunctionTrial, *, also_compiled: bool = False
) -> FunctionTrial:
    """Run the case among its nearby files, and keep those that it reads. Raises `UserError`."""
    case, sandbox = trial.case, executor.sandbox(trial.target)
    if not case.nearby:
        return trial

    def has_crashed(program: Program, folder: Path) -> bool:
        source = program.source + _ELSEWHERE.format(folder=str(folder))
        failure = sandbox.run(
            replace(program, source=source, seconds=REFERENCE_SECONDS), {}
        ).failure
        return failure is not None and failure.kind != "error"

    def run(folder: Path) -> None:
        (folder / FILE).write_text(case.source, "utf-8")
        uncompiled = compiler_of(trial).study(trial, "calling.uncompiled.uncompiled_calls")
        if has_crashed(uncompiled, folder) or also_compiled:
            has_crashed(adapter_for(trial.target.name).program_of(trial), folder)

    try:
        names = files_read(case.nearby, run)
    except ReadsTooMuch as error:
        raise UserError(f"{case.name}: {error}") from None
    for name in _NAMES_IN_A_BUNDLE.intersection(names):
        raise UserError(
            f"{case.name} reads {name}, and a bundle has a file of that name; rename it"
        )
    neighbours = {name: case.nearby[name].read_bytes() for name in names}
    return trial.on(replace(case, neighbours=neighbours, nearby={}))
