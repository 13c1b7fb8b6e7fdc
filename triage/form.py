"""The interface through which a form of case enters campaigns, reduction and bundles."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Generic

from compilers.executor import Executor
from compilers.trial import C, Trial
from triage.oracle.base import Batch, BoundedTrial, Judged, Oracle
from triage.oracle.contrast import Divergence
from triage.oracle.verdicts import Verdict

Remover = Callable[[C, Collection[str]], C | None]
MoreInputs = Callable[[Batch[C]], Iterable[Batch[C]]]  # gives the same programs other inputs


class Form(ABC, Generic[C]):
    """How the cases of one form, such as ONNX graphs, are stored, cut down and judged.

    A new form needs `oracle` and the abstract methods. The other methods sharpen the results.
    """

    oracle: Oracle[C]
    has_quick_divergence = True  # whether every finding can afford `first_divergence`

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

    def upstream_failure(
        self, executor: Executor, trial: Trial[C], verdict: Verdict
    ) -> Judged[C] | None:
        """Find an earlier, different failure in the case from which this one merely follows."""
        return None

    def needed_traits(self, executor: Executor, trial: Trial[C]) -> tuple[str, ...]:
        """Name the properties of a case, beyond its operators, without which it passes."""
        return ()

    def broader_cause(self, case: C, traits: Sequence[str], culprit: Sequence[str]) -> list[str]:
        """Describe a cause that other operators are likely to share, for a second signature."""
        return []
