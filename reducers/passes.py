"""Find the culprit: the smallest set of passes whose removal cures a failure."""

import asyncio
from collections.abc import Sequence
from itertools import combinations

from compilers.registry import adapter_for
from compilers.trial import Trial
from reducers.lab import Lab
from reducers.search import Problem, Search
from triage.bench import Bench
from triage.signatures import same_complaint
from triage.verdicts import Kind, Verdict

Passes = tuple[str, ...]


async def find_cures(lab: Lab, trial: Trial, verdict: Verdict, attempts: int = 1) -> list[Passes]:
    """None if it also fails with all passes disabled. A flaky failure takes several attempts.

    The first is the culprit: of equally small sets the one that acts last, since the others only
    lead up to it.
    """
    everything = tuple(p for p in await lab.run(Bench.passes, trial) if p not in trial.disabled)
    results: dict[Passes, Verdict] = {(): verdict}

    async def without(passes: Passes) -> Verdict:
        if passes not in results:
            for _ in range(attempts):
                results[passes] = await lab.run(Bench.judge, trial.without(passes))
                if results[passes].kind.is_bug:
                    break
        return results[passes]

    async def cures(passes: Passes) -> bool:
        return is_cured(verdict, await without(passes))

    cures_found: list[Passes] = []
    while await cures(everything):
        problem: Problem[Passes] = Problem(cures, lambda passes: passes, len, lambda: lab.width)
        search = Search(problem, everything)
        await search.settle([lambda s: s.remove(list, _less)])
        cures_found.append(tuple(sorted(search.best)))
        everything = _less(everything, frozenset(search.best))
    if not cures_found and same_complaint(verdict, await without(everything)):
        return []
    if len(cures_found) == 1:
        return cures_found
    acted = [step.name for step in (await lab.run(Bench.trace, trial)).steps]
    suspects = [name for name in dict.fromkeys(acted) if name in everything]
    for size in (1, 2):  # disabling them all broke something else, so try those that acted
        sets = [] if cures_found else list(combinations(suspects, size))
        cured = await asyncio.gather(*map(cures, sets))
        cures_found += [passes for passes, yes in zip(sets, cured, strict=True) if yes]
    cures_found.sort(key=lambda passes: (len(passes), -_last_act(passes, acted)))
    culprit = [tuple(adapter_for(trial.target.name).culprit(cures_found))] if cures_found else []
    return list(dict.fromkeys([*culprit, *cures_found]))


def is_cured(original: Verdict, other: Verdict) -> bool:
    """An error may have hidden that the graph is unsupported; a wrong result has to come right."""
    return not other.kind.is_bug if original.failure else other.kind is Kind.OK


def _less(passes: Passes, gone: frozenset[str]) -> Passes:
    return tuple(name for name in passes if name not in gone)


def _last_act(passes: Passes, acted: Sequence[str]) -> int:
    return max((turn for turn, name in enumerate(acted) if name in passes), default=-1)
