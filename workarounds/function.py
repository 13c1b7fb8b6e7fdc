"""Work around a compiler's bug in a function, by rewriting as few of its statements as possible.

Single rewrites near the first wrong value come first, the simplest of them first. Then each rule is
applied wherever it can be, and delta debugging finds the places that need it.
"""

import math
import time
from collections.abc import Iterable, Iterator, Sequence

from tensorhunt.compilers.function.compiler import FunctionTrial
from tensorhunt.functions.calling.loading import FILE
from tensorhunt.functions.case import FunctionCase
from tensorhunt.functions.facts import Facts
from tensorhunt.reducers.pool import ExecutorPool
from tensorhunt.reducers.search import all_except
from tensorhunt.rewriters.function.variants import rules_for
from tensorhunt.rewriters.remedies import Remedy
from tensorhunt.rewriters.saturation import Step
from tensorhunt.triage.function.divergence import first_divergence
from tensorhunt.triage.function.facts import find_facts
from tensorhunt.triage.function.reference import compiler_of
from tensorhunt.triage.oracle.contrast import Divergence
from tensorhunt.triage.oracle.verdicts import Kind, Verdict
from tensorhunt.workarounds.result import Workaround
from tensorhunt.workarounds.sources import Source, as_it_is, sources_of
from tensorhunt.workarounds.splicing import tidy_source
from tensorhunt.workarounds.variants import (
    Rewrites,
    Steps,
    facts_of,
    fewest,
    judge_variant,
    sentences,
    valid_other_inputs,
)

_FEW_STATEMENTS = 5  # more are worth a search for the first wrong value


async def rewritten_function(
    pool: ExecutorPool, trial: FunctionTrial, verdict: Verdict, deadline: float
) -> FunctionCase | None:
    """Search the function file until the deadline, for a variant that passes on the same inputs."""
    source, facts = as_it_is(trial.case), await pool.run(find_facts, trial)
    # If a lone operator does not compile, no copy before or after it helps.
    useless = [Remedy.COPY] if verdict.failure and len(trial.case.operations) == 1 else []
    search = _FunctionSearch(pool, trial, source, facts, (), deadline, useless)
    is_long = len(set(search.lines.values())) > _FEW_STATEMENTS and not verdict.failure
    first = await pool.run(first_divergence, trial, verdict) if is_long else None
    variant = search.variant(await search.run(first.line if first else None))
    return variant.case if variant else None


async def rewritten_code(
    pool: ExecutorPool, trial: FunctionTrial, first: Divergence | None, deadline: float
) -> Workaround | None:
    """Search the user's code, from the first divergence on. The result passes on other inputs too.

    Raises `UserError` if the code that runs is no longer that of the user's file.
    """
    probes = await pool.run(valid_other_inputs, trial)
    for source in sources_of(trial.case, first):
        facts = await pool.run(facts_of, trial, source)
        search = _FunctionSearch(pool, trial, source, facts, probes, deadline)
        is_there = first and (source.line or first.file in (FILE, str(source.path)))
        steps = await search.run(first.line if first and is_there else None)
        if variant := search.variant(steps):
            text = tidy_source(source.shown, variant)
            fixes_shapes = not search.for_any_size.issuperset(steps)
            found = source.case_with(text), sentences(variant), 1 + len(probes)
            return Workaround(*found, fixes_shapes=fixes_shapes, edit=source.edit(text))
    return None


class _FunctionSearch(Rewrites):
    """Tries sets of rewrites on one function."""

    def __init__(
        self,
        pool: ExecutorPool,
        trial: FunctionTrial,
        source: Source,
        facts: Facts,
        probes: Sequence[int],
        deadline: float,
        useless: Sequence[Remedy] = (),
    ) -> None:
        self._pool, self._trial, self._probes, self._deadline = pool, trial, probes, deadline
        self._passing: dict[str, bool] = {}  # by source
        self._source = source
        if compiler_of(trial).is_exporter:  # it takes one whole graph
            useless = [*useless, Remedy.BARRIER]
        rules = [r for r in rules_for(source.shown, "workaround") if r.remedy not in useless]
        super().__init__(source.shown, facts, rules)
        # The simplest comes first. A rewrite that spells out the sizes of tensors comes last.
        self._steps = sorted(
            self.plain, key=lambda s: (s not in self.for_any_size, self.plain[s], -self.lines[s])
        )

    async def run(self, line: int | None) -> Steps:
        """Return the fewest and simplest rewrites that were found to cure it, or none.

        It starts at the line. A barrier is likeliest to cure it, so barriers are tried out of turn
        once half of the time is spent. Each cure then gives way to a simpler one in its statement.
        """
        suspects = sorted(set(self.lines.values()), reverse=True)
        if line:
            suspects = [start for start in suspects if start <= line][:2]
        elif len(suspects) > _FEW_STATEMENTS:
            suspects = []
        general = [step for step in self._steps if step in self.for_any_size]
        near = ((step,) for step in general if self.lines[step] in suspects)
        steps = await self._first_cure(near, until=(time.monotonic() + self._deadline) / 2)
        steps = steps or await self._first_cure(self._candidates(general, suspects))
        steps = steps or await self._first_cure(self._candidates(self._steps, suspects))
        if len(steps) > 1:
            steps = await fewest(steps, self._cures, self._deadline)
        for step in tuple(steps):
            simpler = self._steps[: self._steps.index(step)]
            rest = all_except(steps, frozenset([step]))
            others = ((*rest, other) for other in simpler if self.lines[other] == self.lines[step])
            steps = await self._first_cure(others) or steps
        return steps

    def _candidates(self, allowed: Sequence[Step], suspects: Sequence[int]) -> Iterator[Steps]:
        steps = sorted(allowed, key=lambda step: self.plain[step].remedy is not Remedy.BARRIER)
        yield from ((step,) for step in steps if self.lines[step] in suspects)
        for rule in dict.fromkeys(step.rule for step in steps):
            yield tuple(step for step in steps if step.rule == rule)
        yield from ((step,) for step in steps)

    async def _first_cure(self, candidates: Iterable[Steps], until: float = math.inf) -> Steps:
        for steps in candidates:
            if time.monotonic() < min(until, self._deadline) and await self._cures(steps):
                return steps
        return ()

    async def _cures(self, steps: Steps) -> bool:
        if not (variant := self.variant(steps)):
            return False
        if (source := variant.case.source) not in self._passing:
            arguments = self._trial, self._source.case_with(source), self._probes
            verdict = await self._pool.run(judge_variant, *arguments)
            self._passing[source] = verdict is not None and verdict.kind is Kind.OK
        return self._passing[source]
