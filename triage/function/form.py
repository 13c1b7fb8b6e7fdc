"""The function form, put together from the modules beside this one."""

import re
from collections.abc import Collection
from dataclasses import replace

from compilers.executor import Executor
from compilers.functions import FunctionTrial
from functions import storage
from functions.case import FunctionCase
from functions.steps import without_steps
from graphs.errors import UserError
from triage.form import Form, Remover
from triage.function import divergence, stages
from triage.function.oracle import FunctionOracle
from triage.function.reference import InvalidFunction
from triage.oracle.base import Judged


class FunctionForm(Form[FunctionCase]):
    """Stores, cuts down and judges the cases that are Python functions."""

    oracle: FunctionOracle = FunctionOracle()
    has_quick_divergence = False
    to_json = staticmethod(storage.case_to_json)
    from_json = staticmethod(storage.case_from_json)
    files = staticmethod(storage.case_files)
    read = staticmethod(storage.read_case)
    stage = staticmethod(stages.first_failing_stage)
    first_divergence = staticmethod(divergence.first_divergence)

    def remover(self) -> Remover[FunctionCase]:
        return _without

    def check(self, executor: Executor, trial: FunctionTrial) -> Judged[FunctionCase]:
        try:
            return trial, self.oracle.judge_valid(executor, trial)
        except InvalidFunction as error:
            name, problem = trial.case.name, str(error)
            if trial.case.is_wrapper:  # its lines mean nothing to the user
                problem = re.sub(
                    r"^([\w.]+, )?line \d+: (the file cannot be run: \w+: )?", "", problem
                )
            raise UserError(f"{name}: {problem}") from None

    def needed_traits(self, executor: Executor, trial: FunctionTrial) -> tuple[str, ...]:
        verdict = self.oracle.judge(executor, trial)
        return (f"stage {self.stage(executor, trial, verdict)}",)


def _without(case: FunctionCase, gone: Collection[str]) -> FunctionCase | None:
    smaller = replace(case, source=without_steps(case.tree, gone))
    return smaller if len(smaller.operations) < len(case.operations) else None
