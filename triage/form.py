"""The interface through which a form of case enters campaigns, reduction and bundles."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, Generic

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.trial import C, Trial
from tensorhunt.graphs.forms import Operation
from tensorhunt.graphs.patterns import Pattern
from tensorhunt.triage.fingerprint import Fingerprint
from tensorhunt.triage.oracle.base import Batch, BoundedTrial, Judged, Oracle
from tensorhunt.triage.oracle.contrast import Divergence
from tensorhunt.triage.oracle.verdicts import Verdict
from tensorhunt.triage.trigger import Trigger

Remover = Callable[[C, Collection[str]], C | None]
MoreInputs = Callable[[Batch[C]], Iterable[Batch[C]]]  # gives the same programs other inputs
FindOccurrence = Callable[[Fingerprint], Sequence[Operation]]  # those in which a known bug occurs

_MOST_OCCURRENCES = 6  # of one pattern in one case; each costs a run


class Form(ABC, Generic[C]):
    """How the cases of one form, such as ONNX graphs, are stored, cut down and judged.

    A new form needs `oracle` and the abstract methods. The other methods sharpen the results.
    """

    oracle: Oracle[C]
    shares_compiles = True  # whether one member of a batch can fail, or fire a pass, for them all
    can_fill_memory = False  # whether its programs obey a trial's choice `fill_memory`

    @abstractmethod
    def to_json(self, case: C) -> dict[str, Any]:
        """Encode a case for the journal."""

    @abstractmethod
    def from_json(self, data: Mapping[str, Any]) -> C: ...

    @abstractmethod
    def files(self, case: C) -> dict[str, bytes]:
        """Return the files that hold a case in a bundle, besides its `inputs.npz`."""

    @abstractmethod
    def read(self, folder: Path) -> C:
        """Read the case of a bundle back. Raises `UserError`."""

    @abstractmethod
    def remover(self) -> Remover[C]:
        """Return a function that takes operations out of a case by id, or gives None."""

    def check(self, executor: Executor, trial: Trial[C]) -> Judged[C]:
        """Judge a user's case as closely as possible. A part of it may be what fails."""
        return trial, self.oracle.judge(executor, trial)

    def batches(
        self, executor: Executor, trials: Iterable[BoundedTrial[C]], size: int
    ) -> Iterable[Batch[C]]:
        """Group trials into batches of at most `size` that can share a compile."""
        return ([bounded] for bounded in trials)

    def judge_batch(
        self, executor: Executor, batch: Batch[C], more_inputs: MoreInputs[C]
    ) -> list[Judged[C]]:
        """Give each trial of a batch a verdict, in order."""
        return [(b.trial, self.oracle.judge(executor, b.trial, b.bounds)) for b in batch]

    def stage(self, executor: Executor, trial: Trial[C], verdict: Verdict) -> str | None:
        """Name the first stage of the compiler that fails, if it can be run stage by stage."""
        return None

    def first_divergence(
        self, executor: Executor, trial: Trial[C], verdict: Verdict
    ) -> Divergence | None:
        """Find the first operation whose result is wrong, given a mismatch."""
        return None

    def place_of_failure(self, executor: Executor, trial: Trial[C], verdict: Verdict) -> str:
        """Say where a mismatch arises, for its symptom. Every finding must be able to afford it."""
        if not (divergence := self.first_divergence(executor, trial, verdict)):
            return ""
        label = trial.case.producer(divergence.node).label
        return f"{'up to' if divergence.fused else 'at'} {label}"

    def upstream_failure(
        self, executor: Executor, trial: Trial[C], verdict: Verdict
    ) -> Judged[C] | None:
        """Find an earlier, different failure in the case from which this one merely follows."""
        return None

    def needed_traits(
        self, executor: Executor, trial: Trial[C], verdict: Verdict
    ) -> tuple[str, ...]:
        """Name the properties of a case, beyond its operators, without which it passes."""
        return ()

    def shared_cause(
        self, executor: Executor, trial: Trial[C], verdict: Verdict, traits: Sequence[str]
    ) -> str:
        """Name a fault that shows in many operators, if the failure is due to one."""
        return ""

    def study_trigger(
        self,
        executor: Executor,
        trial: Trial[C],
        verdict: Verdict,
        culprit: Sequence[str],
        minimal: bool,
    ) -> tuple[Trigger, C]:
        """Find out what a failure needs. Also return the most ordinary case that still fails."""
        return Trigger(), trial.case

    def has_trigger(
        self,
        executor: Executor,
        trial: Trial[C],
        verdict: Verdict,
        culprit: Sequence[str],
        key: str,
    ) -> bool:
        """Whether a failure has the trigger with this key, which `study_trigger` has given."""
        return True

    def ordinary_case(self, like: C) -> C | None:
        """Return a small, usual program. What a compiler does for it is seldom at fault."""
        return None

    def disputes(self, case: C) -> Iterable[str]:
        """Say why the specification may leave the case's result open."""
        return ()

    def pattern_of(self, case: C, traits: Sequence[str], culprit: Sequence[str]) -> Pattern:
        """Return what to look for in larger cases, to recognize the bug of a reduced one."""
        return Pattern.of(case.operations)

    def occurrence_finder(
        self, executor: Executor, trial: Trial[C], verdict: Verdict
    ) -> FindOccurrence:
        """Make a search for operations that, cut out and run alone, fail as a known bug does.

        The faults of one fusion share their pattern, so each occurrence is run only once.
        """
        case, judge, remove = trial.case, self.oracle.judge, self.remover()

        @cache
        def run_without(others: frozenset[str]) -> Judged[C] | None:
            if not others:
                return trial, verdict
            alone = remove(case, others)
            return (trial.on(alone), judge(executor, trial.on(alone))) if alone else None

        def find(known: Fingerprint) -> Sequence[Operation]:
            for found in islice(known.operators.occurrences(case.operations), _MOST_OCCURRENCES):
                others = frozenset(op.id for op in case.operations) - {op.id for op in found}
                if (isolated := run_without(others)) and self._shows(executor, known, *isolated):
                    return found
            return ()

        return find

    def _shows(
        self, executor: Executor, known: Fingerprint, trial: Trial[C], verdict: Verdict
    ) -> bool:
        """Whether a trial fails as the known bug does, needs what it needs, and has its cure."""
        culprit, trigger = known.culprit, known.trigger
        return (
            (verdict.kind, verdict.as_wrong.complaint) == (known.kind, known.complaint)
            and self.needed_traits(executor, trial, verdict) == known.traits
            and not (culprit and self.oracle.judge(executor, trial.without(culprit)).kind.is_bug)
            and (not trigger or self.has_trigger(executor, trial, verdict, culprit, trigger))
        )

    def without_occurrence(self, case: C, occurrence: Sequence[Operation]) -> C | None:
        """Take a known bug that has no culprit out of a case, so that the rest can be judged."""
        return self.remover()(case, {operation.id for operation in occurrence})
