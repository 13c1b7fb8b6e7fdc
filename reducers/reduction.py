"""The part of shrinking a failing trial that all forms of case share."""

import math
import time
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any, Generic, cast

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.trial import AnyTrial, C, Trial
from tensorhunt.graphs.forms import AnyCase
from tensorhunt.reducers.culprit import Passes, find_cures
from tensorhunt.reducers.pool import ExecutorPool
from tensorhunt.reducers.search import Problem, Search
from tensorhunt.triage.form import Form
from tensorhunt.triage.oracle.base import Judged
from tensorhunt.triage.oracle.verdicts import Kind, Verdict, same_complaint
from tensorhunt.triage.registry import form_of, judge

_MOST_PASSING = 40
# Lists cases that compute what a trial's does with fewer operations. It runs as a task of the pool.
FindSimpler = Callable[[Executor, AnyTrial], Sequence[AnyCase]]


class Reduction(Generic[C]):
    """Shrinks a failing trial of any form, for as long as it fails with the same complaint.

    It removes operations and choices. A form's subclass adds the passes that know its cases.
    Each `shrink_` method that returns a bool returns False if time ran out.
    """

    def __init__(
        self,
        pool: ExecutorPool,
        trial: Trial[C],
        verdict: Verdict,
        progress: Callable[[int], None] = lambda length: None,
    ) -> None:
        self._pool, self._form = pool, cast("Form[C]", form_of(trial.case))
        self.attempts = 1  # how often a candidate must pass before it counts as passing
        self.condition: Callable[[Trial[C]], Awaitable[object]] | None = None  # besides failing
        self.cheapest_stage = ""  # after which a compiler that is cut short still fails alike
        self.simpler_variants: FindSimpler | None = None
        self.strays: dict[str, Judged[C]] = {}  # other failures that were met, by complaint
        self.passing: deque[C] = deque(maxlen=_MOST_PASSING)  # the latest candidates that pass
        self._problem: Problem[Any] = Problem(
            test=self._fails,
            key=self._key,
            size=self._size,
            width=lambda: pool.width,
            on_improvement=lambda best: progress(self._case(best).length),
        )
        self.search: Search[Any] = Search(self._problem, None, math.inf)
        self.restart(trial, verdict)

    def restart(self, trial: Trial[C], verdict: Verdict) -> None:
        """Go on from another failure. The deadline, the count of runs and the strays stay."""
        runs = self.search.runs
        self.search = Search(self._problem, self._start(trial.case), self.search.deadline)
        self.search.runs = runs
        self._template, self._original, self._remove = trial, verdict, self._form.remover()
        self._verdicts = {trial.case.digest: verdict}
        self.strays.pop(verdict.complaint, None)

    @property
    def may_drift(self) -> bool:
        """Whether shrinking details may lead to another bug with the same complaint."""
        return True

    @property
    def trial(self) -> Trial[C]:
        """The smallest failing trial so far."""
        return self._template.on(self._case(self.search.best))

    @property
    def verdict(self) -> Verdict:
        return self._verdicts[self._case(self.search.best).digest]

    def adopt_choices(self, trial: Trial[C]) -> None:
        self._template = trial

    async def shrink_structure(self) -> bool:
        """Remove operations. This is quick, and decides which bug it is."""
        return await self.search.settle([self._remove_operations])

    async def shrink_choices(self) -> None:
        """Drop the spellings, layouts and options that the failure does not need."""

        async def fails(trial: Trial[C]) -> bool:
            self.search.runs += 1
            is_same = same_complaint(self._original, await self._pool.run(judge, trial))
            return is_same and (not self.condition or bool(await self.condition(trial)))

        while time.monotonic() < self.search.deadline:
            if not (simpler := await self._pool.first(self.trial.simpler(), fails)):
                return
            self.adopt_choices(simpler)

    async def shrink_operators(self) -> bool:
        """Replace operators by plainer ones."""
        return True

    async def shrink_sizes(self) -> bool:
        return True

    async def shrink_details(self) -> bool:
        """Simplify all that is left: sizes, attributes, dtypes and values."""
        return True

    async def find_cures(self) -> list[Passes]:
        """List the sets of passes whose removal cures the failure as it stands, the best first."""
        return await find_cures(self._pool, self.trial, self.verdict, self.attempts)

    def _start(self, case: C) -> Any:
        """Return the first candidate of the search. A form may search over more than its cases."""
        return case

    def _case(self, candidate: Any) -> C:
        return cast("C", candidate)

    def _key(self, candidate: Any) -> str:
        return self._case(candidate).digest

    def _size(self, candidate: Any, /) -> Any:
        """Return the sort key of a candidate: the smaller key belongs to the simpler one."""
        return len(candidate.operations)

    def _is_stray(self, candidate: Any, verdict: Verdict) -> bool:
        """Whether a candidate's other failure is a new one, and not the same, only fainter."""
        return not (verdict.kind.is_mismatch and verdict.aspect == self._original.aspect)

    async def _remove_operations(self, search: Search[C]) -> None:
        await search.remove(lambda case: [op.id for op in case.operations], self._remove)

    async def _take_variants(self, search: Search[Any]) -> None:
        """Try the equivalent cases with fewer operations, until one of them still fails."""
        await search.finish()
        base = search.best

        def instead(variant: C, candidate: Any) -> Any:
            return self._as_candidate(variant) if candidate is base else None

        find = self.simpler_variants
        for variant in await self._pool.run(find, self.trial) if find else ():
            await search.start(partial(instead, cast("C", variant)), chance=0)

    def _as_candidate(self, variant: C) -> Any:
        """Turn a variant of the best case into a candidate of the search."""
        return variant

    async def _fails(self, candidate: Any) -> bool:
        trial = self._template.on(case := self._case(candidate))
        for _ in range(self.attempts):
            verdict = await self._pool.run(judge, trial)
            if same_complaint(self._original, verdict):
                self._verdicts[case.digest] = verdict
                return not self.condition or bool(await self.condition(trial))
        if verdict.kind is Kind.OK:
            self.passing.append(case)
        if verdict.kind.is_bug and self._is_stray(candidate, verdict):
            self.strays.setdefault(verdict.complaint, (trial, verdict))
        return False
