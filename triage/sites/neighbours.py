"""Record the compiler's lines for a failing trial, and for passing trials that are close to it."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import islice

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.function.compiler import FunctionCompiler
from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.trial import AnyTrial
from tensorhunt.graphs.forms import AnyCase
from tensorhunt.triage.oracle.verdicts import Kind
from tensorhunt.triage.registry import form_of, judge
from tensorhunt.triage.sites.lines import Spectrum

_MOST_NEIGHBOURS = 5
_MOST_TRIED = 8  # removals of one operation, where no reduction has left neighbours


def record_spectrum(
    executor: Executor,
    trial: AnyTrial,
    stage: str,
    culprit: Sequence[str],
    passing: Sequence[AnyCase],
    words: Sequence[str],
) -> Spectrum:
    """Compile as far as the first stage that fails. `passing` has a reduction's neighbours."""
    adapter, unrelated = adapter_for(trial.target.name), []
    if stage and isinstance(adapter, FunctionCompiler):
        trial, number = trial.choosing(stage=stage), adapter.stages.index(stage)
        unrelated += [trial.choosing(stage=adapter.stages[number - 1])] if number else []
    if ordinary := form_of(trial.case).ordinary_case(trial.case):
        unrelated.append(trial.on(ordinary))
    text = str(trial.case)
    by_likeness = sorted(passing, key=lambda case: -SequenceMatcher(None, text, str(case)).ratio())
    cases = islice(by_likeness or _without_one_operation(executor, trial), _MOST_NEIGHBOURS)
    neighbours = [trial.on(case) for case in cases]
    if culprit and not any(map(adapter.only_exposes, culprit)):
        unrelated.append(trial.without(culprit))
    executor.run(trial)  # so that what the compiler does only once is not counted
    far, near = (
        [set(executor.execution(t).lines) for t in trials] for trials in (unrelated, neighbours)
    )
    return Spectrum(
        executor.execution(trial, words), list(filter(None, near)), list(filter(None, far))
    )


def _without_one_operation(executor: Executor, trial: AnyTrial) -> Iterator[AnyCase]:
    remove = form_of(trial.case).remover()
    for operation in trial.case.operations[: -_MOST_TRIED - 1 : -1]:
        case = remove(trial.case, {operation.id})
        if case and judge(executor, trial.on(case)).kind is Kind.OK:
            yield case
