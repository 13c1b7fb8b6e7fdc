"""Measure how long the compiled code of a trial takes for one call."""

from dataclasses import replace
from typing import Any

import numpy as np

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.functions import importing
from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.trial import Trial
from tensorhunt.functions.case import FunctionCase

_TIMED = """

def build(build=build):
    run = build()
    return lambda inputs: quickest_call(run, lambda: [inputs])
"""


def run_time(executor: Executor, trial: Trial[Any]) -> float | None:
    """Return the seconds of the quickest of some calls, or None if the program fails."""
    adapter, case = adapter_for(trial.target.name), trial.case
    if (compiler := adapter.functions) and isinstance(case, FunctionCase):
        task = f"{case.framework}.timing.run_time"
        program = compiler.study(trial, task, compiler.options(trial))
    else:
        program, timer = (
            adapter.program(trial),
            importing("functions", "calling.timing.quickest_call"),
        )
        program = replace(program, source=f"{program.source}\n{timer}{_TIMED}")
    outcome = executor.sandbox(trial.target).run(program, case.inputs)
    return None if outcome.failure else float(np.asarray(outcome.outputs[0]))
