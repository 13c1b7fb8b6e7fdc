"""Judge functions in one batch, and confirm no failure."""

from collections.abc import Sequence
from contextlib import suppress

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.function.compiler import FunctionTrial
from tensorhunt.triage.function.batching import _outcomes
from tensorhunt.triage.function.oracle import FunctionOracle
from tensorhunt.triage.function.reference import InvalidFunction, reference
from tensorhunt.triage.oracle.verdicts import Verdict

_ORACLE = FunctionOracle()


def screen(executor: Executor, trials: Sequence[FunctionTrial]) -> list[Verdict | None]:
    """Return each trial's verdict in the batch, or None if it could not be run there."""
    references, verdicts = {}, {}
    for trial in trials:
        with suppress(InvalidFunction):
            if not (expected := reference(executor, trial)).refusal:
                references[trial] = expected
    for trial, outcome in _outcomes(executor, list(references)).items():
        with suppress(InvalidFunction):
            verdicts[trial] = _ORACLE.judge_outcome(executor, trial, outcome, references[trial])
    return list(map(verdicts.get, trials))
