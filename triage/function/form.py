"""The function form, put together from the modules beside this one."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.function.compiler import FunctionTrial
from tensorhunt.functions import storage
from tensorhunt.functions.case import FunctionCase
from tensorhunt.functions.ordinary import ordinary_function
from tensorhunt.functions.steps import without_steps
from tensorhunt.graphs.errors import UserError
from tensorhunt.graphs.forms import Operation
from tensorhunt.triage.form import FindOccurrence, Form, Remover
from tensorhunt.triage.function import batching, divergence, identity, stages
from tensorhunt.triage.function.draws.sharing import judge_behind_draws
from tensorhunt.triage.function.draws.streams import ASPECT, with_repeats
from tensorhunt.triage.function.exceptions import judge_first_exception, loses_first_exception
from tensorhunt.triage.function.neighbours import with_neighbours
from tensorhunt.triage.function.oracle import FunctionOracle
from tensorhunt.triage.function.pieces.verdict import BY_PIECES, with_pieces
from tensorhunt.triage.function.reference import InvalidFunction
from tensorhunt.triage.function.rewrites.artifacts import check_artifact
from tensorhunt.triage.function.rewrites.verdict import check_with_reference
from tensorhunt.triage.function.trigger import read_trigger
from tensorhunt.triage.oracle.base import Judged
from tensorhunt.triage.oracle.contrast import Divergence
from tensorhunt.triage.oracle.verdicts import Kind, Verdict
from tensorhunt.triage.trigger import Trigger


class FunctionForm(Form[FunctionCase]):
    """Stores, cuts down and judges the cases that are Python functions."""

    oracle: FunctionOracle = FunctionOracle()
    shares_compiles = False
    to_json = staticmethod(storage.case_to_json)
    from_json = staticmethod(storage.case_from_json)
    files = staticmethod(storage.case_files)
    read = staticmethod(storage.read_case)
    batches = staticmethod(batching.group_into_batches)
    judge_batch = staticmethod(batching.judge_batch)
    stage = staticmethod(stages.first_failing_stage)
    needed_traits = staticmethod(identity.needed_traits)
    pattern_of = staticmethod(identity.pattern_of)

    def occurrence_finder(
        self, executor: Executor, trial: FunctionTrial, verdict: Verdict
    ) -> FindOccurrence:
        return lambda known: identity.find_occurrence(executor, known, trial, verdict)

    def first_divergence(
        self, executor: Executor, trial: FunctionTrial, verdict: Verdict
    ) -> Divergence | None:
        """Find the first wrong operation. A wrong distribution or a lost exception has none."""
        has_none = verdict.aspect == ASPECT or loses_first_exception(verdict)
        return None if has_none else divergence.first_divergence(executor, trial, verdict)

    def remover(self) -> Remover[FunctionCase]:
        return _without

    def check(self, executor: Executor, trial: FunctionTrial) -> Judged[FunctionCase]:
        """Judge a user's function: by its `REFERENCE` if it has one, whole, and piece by piece.

        The trial that is returned has the files that it reads, and the cuts, shared draws or
        repeated calls that its verdict needs.
        """
        trial = trial.choosing(oracle={})
        whole = with_neighbours(executor, trial)

        def by_itself() -> Judged[FunctionCase]:
            tried = with_repeats(executor, whole)
            verdict = self.oracle.judge_valid(executor, tried)
            if trial.case.nearby and _lacks_a_file(verdict):  # which only a back end or pass opens
                tried = with_repeats(executor, with_neighbours(executor, trial, also_compiled=True))
                verdict = self.oracle.judge_valid(executor, tried)
            judge = self.oracle.judge_valid
            tried, verdict = judge_behind_draws(executor, tried, verdict, judge, _in_pieces)
            return tried, _unless_partly_judged(verdict)

        try:
            if trial.choices.artifact:
                return whole, _unless_partly_judged(check_artifact(executor, whole))
            return check_with_reference(executor, whole, by_itself)
        except InvalidFunction as error:
            if (lost := judge_first_exception(executor, whole, error)) and lost.kind.is_bug:
                return whole, lost
            name, problem = trial.case.name, str(error)
            if trial.case.is_wrapper:  # its lines mean nothing to the user
                problem = re.sub(
                    r"^([\w.]+, )?line \d+: (the file cannot be run: \w+: )?", "", problem
                )
            raise UserError(f"{name}: {problem}") from None

    def place_of_failure(self, executor: Executor, trial: FunctionTrial, verdict: Verdict) -> str:
        return f"after {identity.place_of_failure(trial.case, verdict)}"

    def study_trigger(
        self,
        executor: Executor,
        trial: FunctionTrial,
        verdict: Verdict,
        culprit: Sequence[str],
        minimal: bool,
    ) -> tuple[Trigger, FunctionCase]:
        return read_trigger(trial.case, verdict, minimal=minimal), trial.case

    def ordinary_case(self, like: FunctionCase) -> FunctionCase:
        return ordinary_function(like)

    def without_occurrence(
        self, case: FunctionCase, occurrence: Sequence[Operation]
    ) -> FunctionCase | None:
        """Give up the rest, which is seldom worth the compile that it would cost."""
        return None


def _in_pieces(executor: Executor, trial: FunctionTrial, whole: Verdict) -> Judged[FunctionCase]:
    verdict = with_pieces(executor, trial, whole)
    needs_cuts = verdict.kind.is_bug and verdict.kind is not whole.kind
    return trial.choosing(oracle=BY_PIECES) if needs_cuts else trial, verdict


def _lacks_a_file(verdict: Verdict) -> bool:
    raises = verdict.failure.raises if verdict.failure else ()
    return any(raised.is_a("ImportError", "FileNotFoundError") for raised in raises)


def _unless_partly_judged(verdict: Verdict) -> Verdict:
    """Deny a user the all-clear while a result is unjudged. A search can do with the others."""
    is_partial = verdict.kind is Kind.OK and verdict.unjudged
    return replace(verdict, kind=Kind.UNDECIDED) if is_partial else verdict


def _without(case: FunctionCase, gone: Collection[str]) -> FunctionCase | None:
    smaller = replace(case, source=without_steps(case.tree, gone))
    return smaller if len(smaller.operations) < len(case.operations) else None
