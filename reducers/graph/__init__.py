"""Shrink a failing case until nothing more can go."""

import time
from collections.abc import Awaitable, Callable, Iterable
from functools import partial

from compilers.trial import Trial
from graphs.case import Case
from graphs.cutting import Cutter
from reducers.graph import details, dimensions, operators, structure
from reducers.graph.order import size
from reducers.lab import Lab
from reducers.search import Edit, OutOfTime, Problem, Search
from triage.bench import Bench
from triage.signatures import complaint, same_complaint
from triage.verdicts import Kind, Verdict

Propose = Callable[[Case], Iterable[Edit[Case]]]


class Reduction:
    """The bug stays the same bug. Other failures met on the way are kept in `strays`."""

    def __init__(self, lab: Lab, trial: Trial, verdict: Verdict, deadline: float) -> None:
        self._lab, self._start = lab, trial
        self._original, self._cut = verdict, Cutter()
        self._verdicts = {trial.case.digest: verdict}
        self.attempts = 1  # runs of a candidate before it counts as passing; more if flaky
        self.condition: Callable[[Trial], Awaitable[object]] | None = None  # beside failing
        self.strays: dict[str, tuple[Trial, Verdict]] = {}
        problem: Problem[Case] = Problem(
            self._fails, lambda case: case.digest, size, lambda: lab.width
        )
        self.search = Search(problem, trial.case, deadline)

    @property
    def trial(self) -> Trial:
        return self._start.on(self.search.best)

    @trial.setter
    def trial(self, trial: Trial) -> None:
        """Take over its choices."""
        self._start = trial

    @property
    def verdict(self) -> Verdict:
        return self._verdicts[self.search.best.digest]

    async def shrink_structure(self) -> bool:
        """Remove nodes. This is quick, and decides what bug it is. False if time ran out."""
        passes = [_sweeping(*self._pruning), self._removing]
        return await self.remove_nodes() and await self.search.settle(passes)

    async def remove_nodes(self) -> bool:
        """Work backwards from the output: find the last node that it takes, then what feeds it."""
        search = self.search
        try:
            await search.sweep(lambda c: structure.keep_one_output(c, self.verdict.mismatched))
            kept = await search.truncate(structure.node_ids(search.best), self._cut)
            chances = partial(structure.chances, last=kept[-1:])
            await search.remove(structure.node_ids, self._cut, chances)
        except OutOfTime:
            return False
        return await search.settle([self._removing])

    async def shrink_choices(self) -> None:
        """Spellings, layouts and options that the failure does not need."""
        trial = self.trial
        while time.monotonic() < self.search.deadline:
            for simpler in trial.simpler():
                self.search.runs += 1
                if same_complaint(self._original, await self._lab.run(Bench.judge, simpler)):
                    trial = self.trial = simpler
                    break
            else:
                return

    async def shrink_operators(self) -> bool:
        sweep = _sweeping(self._plainer_operators, *self._pruning)
        return await self.search.settle([sweep, self._removing])

    async def shrink_sizes(self) -> bool:
        return await self.search.settle([_sweeping(dimensions.shrink_dimensions)])

    async def shrink_all(self) -> bool:
        sweeps = (
            dimensions.shrink_dimensions,
            dimensions.drop_axes,
            details.drop_attributes,
            details.use_usual_opset,
            details.simplify_dtypes,
            details.free_constants,
            details.simplify_values,
            self._plainer_operators,
        )
        return await self.search.settle([_sweeping(*sweeps, *self._pruning), self._removing])

    @property
    def _pruning(self) -> list[Propose]:
        return [
            lambda case: structure.keep_one_output(case, self.verdict.mismatched),
            structure.drop_outputs,
            structure.bypass_nodes,
            structure.drop_operands,
        ]

    def _plainer_operators(self, case: Case) -> Iterable[Edit[Case]]:
        return operators.simplify_operators(case, has_message=self._original.kind is Kind.ERROR)

    async def _removing(self, search: Search[Case]) -> None:
        await search.remove(structure.node_ids, self._cut)

    async def _fails(self, case: Case) -> bool:
        trial = self._start.on(case)
        for _ in range(self.attempts):
            verdict = await self._lab.run(Bench.judge, trial)
            if same_complaint(self._original, verdict):
                self._verdicts[case.digest] = verdict
                return not self.condition or bool(await self.condition(trial))
        # An edit next to an opaque node can make a model invalid without our knowing.
        trusted = not any(node.opaque for node in case.graph.nodes)
        faded = verdict.kind.is_mismatch and verdict.aspect == self._original.aspect
        if verdict.kind.is_bug and trusted and not faded:
            self.strays.setdefault(complaint(verdict), (trial, verdict))
        return False


def _sweeping(*proposers: Propose) -> Callable[[Search[Case]], Awaitable[None]]:
    return lambda search: search.sweep(*proposers)
