"""Check that two functions do the same, by their references and without the compiler."""

import numpy as np

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.function.compiler import FunctionTrial
from tensorhunt.functions.case import FunctionCase
from tensorhunt.triage.function.comparison import bounds_of
from tensorhunt.triage.function.reference import InvalidFunction, reference


def difference(executor: Executor, trial: FunctionTrial, other: FunctionCase) -> str:
    """Say how another function differs from the trial's, or return "" if it does not.

    Raises `InvalidFunction` if either cannot be run.
    """
    wanted, found = reference(executor, trial), reference(executor, trial.on(other))
    if found.refusal:
        raise InvalidFunction(found.refusal)
    for name, entry in wanted.entries.items():
        text = found.entries.get(name, {"text": "missing"})["text"]
        if text != entry["text"]:
            return f"{name} is {text}, not {entry['text']}"
        with np.errstate(all="ignore"):
            if "lo" in entry and not bounds_of(entry).overlaps(bounds_of(found.entries[name])):
                return f"{name} has other values"
    return ""
