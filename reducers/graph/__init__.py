"""Shrink a failing case until nothing more can go."""

from collections.abc import Awaitable, Callable, Iterable
from functools import partial

from compilers.trial import Trial
from graphs.case import Case
from reducers.graph import details, dimensions, structure
from reducers.graph.order import size
from reducers.lab import Lab
from reducers.search import Edit, Problem, Search
from triage.bench import Bench
from triage.signatures import complaint, same_complaint
from triage.verdicts import Verdict


class Reduction:
    """The bug stays the same bug. Other failures met on the way are kept in `strays`."""

    def __init__(self, lab: Lab, trial: Trial, verdict: Verdict, deadline: float) -> None:
        self._lab, self._start = lab, trial
        self._original = verdict
        self._verdicts = {trial.case.digest: verdict}
        self.attempts = 1  # runs of a candidate before it counts as passing; more if flaky
        self.strays: dict[str, tuple[Trial, Verdict]] = {}
        problem: Problem[Case] = Problem(
            self._fails, lambda case: case.digest, size, lambda: lab.width
        )
        self.search = Search(problem, trial.case, deadline)

    @property
    def trial(self) -> Trial:
        return self._start.on(self.search.best)

    @property
    def verdict(self) -> Verdict:
        return self._verdicts[self.search.best.digest]

    async def shrink_structure(self) -> bool:
        """Remove nodes. This is quick, and decides what bug it is. False if time ran out."""
        return await self.search.settle(self._structural)

    async def shrink_all(self) -> bool:
        sweeps = (
            dimensions.shrink_dimensions,
            dimensions.drop_axes,
            details.drop_attributes,
            details.simplify_dtypes,
            details.free_constants,
            details.simplify_values,
        )
        return await self.search.settle([*map(_sweeping, sweeps), *self._structural])

    @property
    def _structural(self) -> list[Callable[[Search[Case]], Awaitable[None]]]:
        return [
            _sweeping(lambda case: structure.keep_one_output(case, self.verdict.mismatched)),
            partial(Search.remove, items=structure.node_ids, without=structure.Cutter()),
            _sweeping(structure.drop_outputs),
            _sweeping(structure.bypass_nodes),
            _sweeping(structure.drop_operands),
        ]

    async def _fails(self, case: Case) -> bool:
        trial = self._start.on(case)
        for _ in range(self.attempts):
            verdict = await self._lab.run(Bench.judge, trial)
            if same_complaint(self._original, verdict):
                self._verdicts[case.digest] = verdict
                return True
        # An edit next to an opaque node can make a model invalid without our knowing.
        trusted = not any(node.opaque for node in case.graph.nodes)
        faded = verdict.kind.is_mismatch and verdict.aspect == self._original.aspect
        if verdict.kind.is_bug and trusted and not faded:
            self.strays.setdefault(complaint(verdict), (trial, verdict))
        return False


def _sweeping(
    propose: Callable[[Case], Iterable[Edit[Case]]],
) -> Callable[[Search[Case]], Awaitable[None]]:
    return lambda search: search.sweep(propose)
