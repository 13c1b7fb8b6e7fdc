"""The part of judging a trial that all forms of case share."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Generic

from tensorhunt.compilers.adapter import Unsupported
from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.trial import C, Failure, Outcome, Trial
from tensorhunt.graphs.bounds import Bounds
from tensorhunt.graphs.errors import MayTrap
from tensorhunt.graphs.tensors import Array
from tensorhunt.triage.oracle.verdicts import Kind, Verdict, judge_failure, judge_outputs

BoundsByName = Mapping[str, Bounds]


@dataclass(frozen=True, eq=False)
class BoundedTrial(Generic[C]):
    """A trial with the bounds of its case, so that judging it need not compute them again."""

    trial: Trial[C]
    bounds: BoundsByName


Batch = Sequence[BoundedTrial[C]]  # trials of one target with the same options
Judged = tuple[Trial[C], Verdict]
WrongOutput = tuple[str, Array | None, Bounds]  # its name, what came, and what should have


class Oracle(ABC, Generic[C]):
    """Judges the outcomes of one form's trials against what a correct compiler may return."""

    @abstractmethod
    def bounds(self, case: C, *, strict: bool, outputs_only: bool = True) -> BoundsByName:
        """Compute the permitted range of each output, or of every value. Raises `MayTrap`."""

    def expected(self, trial: Trial[C], verdict: Verdict) -> BoundsByName:
        """Return the ranges that a verdict held the outputs against, in the outputs' order."""
        bounds = self.bounds(trial.case, strict=trial.strict)
        return {name: bounds[name] for name in trial.case.outputs}

    def judge(
        self, executor: Executor, trial: Trial[C], bounds: BoundsByName | None = None
    ) -> Verdict:
        """Run a trial and judge it. Pass `bounds` if they are at hand. Raises `BrokenTarget`."""
        case = trial.case
        try:
            bounds = bounds or self.bounds(case, strict=trial.strict)
            outcome = executor.run(trial)
        except MayTrap as trap:
            return Verdict(Kind.UNDECIDED, f"not run: {trap}")
        except Unsupported as refusal:
            declined = case.feature(case.producer(refusal.node_id))
            return Verdict(Kind.UNSUPPORTED, str(refusal), declined=(declined,))
        if outcome.failure:
            return self.judge_failure(executor, trial, outcome.failure)
        executor.supported[trial.target.label] |= case.features
        return self.judge_results(executor, trial, outcome, bounds)

    def judge_failure(self, executor: Executor, trial: Trial[C], failure: Failure) -> Verdict:
        return judge_failure(failure)

    def judge_results(
        self, executor: Executor, trial: Trial[C], outcome: Outcome, bounds: BoundsByName
    ) -> Verdict:
        expected = {name: bounds[name] for name in trial.case.outputs}
        return replace(judge_outputs(outcome.outputs, expected), fired=outcome.fired)

    def wrong_output(
        self, executor: Executor, trial: Trial[C], verdict: Verdict
    ) -> WrongOutput | None:
        """Run a mismatching trial again, to get its first wrong output whole."""
        bounds = self.expected(trial, verdict)
        outputs = zip(trial.case.outputs, executor.run(trial).outputs, strict=False)
        return next(((n, x, bounds[n]) for n, x in outputs if n in verdict.mismatched), None)

    def fails_uncompiled(self, executor: Executor, trial: Trial[C]) -> str:
        """Say how the framework fails on the case by itself, which casts doubt on our program."""
        if not adapter_for(trial.target.name).baseline_defines_meaning:
            return ""
        baseline = self.judge(executor, trial.choosing(optimize=False))
        return baseline.detail if baseline.kind.is_bug or baseline.kind is Kind.UNSUPPORTED else ""

    def doubt(self, executor: Executor, trial: Trial[C]) -> str:
        """Say why a mismatch may be no fault of the compiler, if this oracle knows a reason."""
        return ""
