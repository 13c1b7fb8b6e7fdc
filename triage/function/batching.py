"""Judge generated functions in batches. What fails there is run again alone, and judged alone."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.function.compiler import FunctionTrial
from tensorhunt.compilers.trial import Outcome
from tensorhunt.functions.calling.replies import Observed
from tensorhunt.functions.case import FunctionCase
from tensorhunt.functions.reference.notes import Reference
from tensorhunt.triage.form import MoreInputs
from tensorhunt.triage.function.oracle import FunctionOracle, not_run
from tensorhunt.triage.function.reference import InvalidFunction, compiler_of, reference
from tensorhunt.triage.oracle.base import Batch, BoundedTrial, Judged
from tensorhunt.triage.oracle.messages import headline
from tensorhunt.triage.oracle.verdicts import Verdict, only_in_batch

_Outcomes = dict[FunctionTrial, Outcome[Observed | None]]
_Seconds = dict[FunctionTrial, float]
_ORACLE = FunctionOracle()


def group_into_batches(
    executor: Executor, trials: Iterable[BoundedTrial[FunctionCase]], size: int
) -> Iterator[Batch[FunctionCase]]:
    """Put all into one batch, since each is compiled by itself and can only fail itself."""
    return filter(None, [list(trials)])


def judge_batch(
    executor: Executor, batch: Batch[FunctionCase], more_inputs: MoreInputs[FunctionCase]
) -> list[Judged[FunctionCase]]:
    trials, judged = [member.trial for member in batch], []
    for trial, in_batch in zip(trials, screen(executor, trials), strict=True):
        start = time.monotonic()
        tried, verdict = _confirmed(executor, trial, in_batch)
        seconds = time.monotonic() - start + (in_batch.seconds if in_batch else 0)
        judged.append((tried, replace(verdict, seconds=seconds)))
    return judged


def screen(executor: Executor, trials: Sequence[FunctionTrial]) -> list[Verdict | None]:
    """Return each trial's unconfirmed verdict in one batch, or None if it has none there."""
    references: dict[FunctionTrial, Reference] = {}
    verdicts: dict[FunctionTrial, Verdict] = {}
    seconds: _Seconds = defaultdict(float)
    for trial in trials:
        start = time.monotonic()
        try:
            if not (expected := reference(executor, trial)).refusal:
                references[trial] = expected
        except InvalidFunction as error:
            verdicts[trial] = not_run(error)
        seconds[trial] += time.monotonic() - start
    for trial, outcome in _outcomes(executor, list(references), seconds).items():
        with suppress(InvalidFunction):
            verdicts[trial] = _ORACLE.judge_outcome(executor, trial, outcome, references[trial])
    return [replace(verdicts[t], seconds=seconds[t]) if t in verdicts else None for t in trials]


def _confirmed(
    executor: Executor, member: FunctionTrial, in_batch: Verdict | None
) -> Judged[FunctionCase]:
    """Run a member alone if the batch has failed it. A pass there does not erase the failure."""
    whole = member.choosing(stage="", watched=False)
    if in_batch is None:
        return whole, _ORACLE.judge(executor, whole)
    if not in_batch.kind.is_bug:
        return whole, in_batch
    alone = replace(_ORACLE.judge(executor, whole), fired=in_batch.fired)
    if not alone.kind.is_bug and (stage := member.choices.stage):
        if stage not in compiler_of(whole).stages:  # it has only predicted a failure
            return whole, alone
        cut_short = compiler_of(whole).with_stage_as_settings(whole, stage)
        if (verdict := _ORACLE.judge(executor, cut_short)).kind.is_bug:
            return cut_short, replace(verdict, fired=in_batch.fired)
    return whole, alone if alone.kind.is_bug else only_in_batch(in_batch, alone)


def _outcomes(executor: Executor, trials: Sequence[FunctionTrial], seconds: _Seconds) -> _Outcomes:
    """Run a batch. If one member ends the process, those without an outcome form a new batch."""
    if not trials:
        return {}
    program = compiler_of(trials[0]).batch(trials)
    sandbox, waiting = executor.sandbox(trials[0].target), list(enumerate(trials))
    outcomes: _Outcomes = {}
    for turn, (number, trial) in enumerate(waiting):  # the list grows
        inputs, start = {"member": np.array(number)}, time.monotonic()
        outcome = sandbox.rerun(inputs) if turn else sandbox.run(program, inputs)
        sharing = waiting[len(trials) :] if turn >= len(trials) else [(number, trial)]
        for _, member in sharing:  # those that have waited share one build
            seconds[member] += (time.monotonic() - start) / len(sharing)
        if outcome.failure and outcome.failure.phase == "build":
            cause = headline(outcome.failure)
            executor.warnings.add(
                f"{trial.target.label}: a batch of functions cannot be built, so each is compiled "
                f"alone, which is slower and gives no feedback: {cause}"
            )
            return outcomes
        if outcome.failure or outcome.reply:
            outcomes[trial] = outcome
        else:
            waiting.append((number, trial))
        if not sandbox.is_running:
            return outcomes | _outcomes(executor, [t for t in trials if t not in outcomes], seconds)
    return outcomes
