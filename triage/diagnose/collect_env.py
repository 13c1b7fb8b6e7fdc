"""Run `torch.utils.collect_env`, which PyTorch's trackers require, and keep what is public."""

import re

import numpy as np

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.trial import AnyTrial
from tensorhunt.runner.tasks import RunSource

_PROGRAM = """\
import numpy as np
from torch.utils import collect_env


def build():
    return lambda inputs: [np.frombuffer(collect_env.get_pretty_env_info().encode(), "uint8")]
"""
_PACKAGE = re.compile(r"\[(pip3?|conda)\] ")
_PUBLIC_PACKAGE = re.compile(
    r"\[pip3?\] (torch(ao|audio|vision)?|executorch|numpy|optree|(pytorch-)?triton|nvidia-[\w-]+|"
    r"onnx(-ir|script|runtime(-gpu)?)?)==[\w.+]+"
)
# The machine's state of patching, and the folders of its libraries.
_PRIVATE = re.compile(r"Vulnerability |/")


def collect_env(executor: Executor, trial: AnyTrial) -> str:
    """Return the report of the target's interpreter, or nothing if it cannot be made."""
    sandbox = executor.sandbox(trial.target)
    if not sandbox.environment_report:  # it takes a second, and is the same for every bug
        program = adapter_for(trial.target.name).program_of(trial).doing(RunSource(_PROGRAM))
        if not (outcome := sandbox.run(program, {})).failure:
            report = np.asarray(outcome.outputs[0]).tobytes().decode(errors="replace")
            sandbox.environment_report = public_part(report)
    return sandbox.environment_report


def public_part(report: str) -> str:
    """Leave out paths, and the packages and channels that may be the user's own."""
    return "\n".join(
        re.sub(r":  +", ": ", line)
        for line in report.splitlines()
        if _PUBLIC_PACKAGE.fullmatch(line) or not (_PACKAGE.match(line) or _PRIVATE.match(line))
    )
