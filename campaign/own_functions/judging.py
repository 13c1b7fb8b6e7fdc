"""Bring a function file of the user's to a worker, to judge it as `check` would or to cut it."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from random import Random

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.function.compiler import FunctionTrial
from tensorhunt.compilers.sandbox.scratch import scratch_folder
from tensorhunt.functions.case import FunctionCase
from tensorhunt.generators.windows.task import CutWindows
from tensorhunt.graphs.errors import UserError
from tensorhunt.graphs.forms import derived_origin
from tensorhunt.rewriters.function.variants import function_variants
from tensorhunt.runner.tasks import write_files
from tensorhunt.triage.function.facts import find_facts
from tensorhunt.triage.function.form import FunctionForm
from tensorhunt.triage.function.reference import InvalidFunction, study
from tensorhunt.triage.oracle.base import Judged
from tensorhunt.triage.oracle.verdicts import Kind, Verdict

WINDOWS = derived_origin("windows", from_user=True)  # their origin
_CUTTING_SECONDS = 120
_MOST_BYTES = 2**28  # of the files around one function that are sent along
_VARIANTS = 3
_FORM = FunctionForm()


@dataclass(frozen=True)
class OwnFunction:
    """A trial of a user's function, with the files that it may read. Workers lack its folder."""

    trial: FunctionTrial
    nearby: Mapping[str, bytes]

    @staticmethod
    def packed(trial: FunctionTrial) -> "OwnFunction":
        """Read the files around the function, the smallest first."""
        sizes, files, room = {}, {}, _MOST_BYTES
        for name, path in trial.case.nearby.items():
            with suppress(OSError):  # if the function needs the file, its check says so
                sizes[name] = path.stat().st_size
        for name in sorted(sizes, key=sizes.__getitem__):
            with suppress(OSError):
                if (room := room - sizes[name]) >= 0:
                    files[name] = trial.case.nearby[name].read_bytes()
        return OwnFunction(trial.on(replace(trial.case, nearby={})), files)

    def judged(self, executor: Executor, *, rewrite: bool) -> Iterator[Judged[FunctionCase]]:
        """Yield the function's own verdict and, if it passes, those of some variants."""
        with scratch_folder() as folder:
            write_files({str(folder / name): data for name, data in self.nearby.items()})
            case = replace(self.trial.case, nearby={name: folder / name for name in self.nearby})
            try:
                trial, verdict = _FORM.check(executor, self.trial.on(case))
            except UserError as error:
                problem = str(error).removeprefix(f"{case.name}: ")
                trial, verdict = self.trial, Verdict(Kind.UNDECIDED, f"not run: {problem}")
        yield trial, verdict
        if rewrite and verdict.kind is Kind.OK:
            facts = find_facts(executor, trial)
            for variant in function_variants(trial.case, facts, Random(case.digest), _VARIANTS):
                yield trial.on(variant), _FORM.oracle.judge(executor, trial.on(variant))


def cut_windows(executor: Executor, own: OwnFunction, most: int) -> tuple[list[FunctionCase], str]:
    """Return some windows of a user's function, or else none and the reason."""
    case = own.trial.case
    whole = own.trial.on(replace(case, neighbours={**case.neighbours, **own.nearby}))
    try:
        sources = study(executor, whole, partial(CutWindows, most=most), _CUTTING_SECONDS)
    except InvalidFunction as error:
        return [], str(error)
    blank = FunctionCase("", case.framework, origin=WINDOWS, cut_from=case.name)
    windows = [replace(blank, source=source) for source in sources]
    return windows, "" if windows else "none of its operations runs on small random tensors"
