"""From a finding to a bug: reduce it, find the pass, doubt it, explain it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from compilers.trial import Target, Trial
from graphs.case import Case
from graphs.patterns import Pattern
from reducers.graph import Reduction
from reducers.lab import Lab
from reducers.passes import Passes, find_cures, is_cured
from triage import scrutiny
from triage.bench import Bench
from triage.explanation import explain, wrong_elements
from triage.findings import Bug, Finding, make_finding
from triage.known import Cause
from triage.signatures import digest, label, same_complaint, signatures
from triage.traits import needed_traits
from triage.upstream import upstream_failure
from triage.verdicts import Kind, Verdict

_MISS_CHANCE = 0.05  # that a flaky candidate is taken for a passing one
_STRAYS = 3


class Investigation:
    """Each step improves `bug`, which can be stored as it stands at any moment."""

    def __init__(
        self, lab: Lab, finding: Finding, *, strict: bool, deadline: float = math.inf
    ) -> None:
        self._lab, self._finding = lab, finding
        self._reduction = Reduction(lab, finding.trial, finding.verdict, deadline)
        self._bug = unconfirmed(finding, strict=strict)
        self._cures: list[Passes] = []

    @property
    def bug(self) -> Bug:
        reduction = self._reduction
        return replace(
            self._bug, trial=reduction.trial, verdict=reduction.verdict, runs=reduction.search.runs
        )

    def hurry(self, deadline: float) -> None:
        """Stop reducing at this time on the monotonic clock, or sooner."""
        search = self._reduction.search
        search.deadline = min(search.deadline, deadline)

    async def recurs(self) -> bool:
        """Whether the failure can be had again. The later steps need that."""
        finding = self._finding
        hits, runs = await self._lab.run(
            scrutiny.reproduce, finding.trial, finding.verdict, fresh=False
        )
        if not hits:
            self._bug = replace(self._bug, doubt=f"it did not happen again in {runs} runs")
        elif hits < runs:
            self._reduction.attempts = math.ceil(math.log(_MISS_CHANCE, 1 - hits / (runs + 2)))
        return hits > 0

    async def follow_upstream(self) -> None:
        """Where the failure only follows from an earlier one in the graph, turn to that."""
        reduction = self._reduction
        await reduction.shrink_structure()
        if found := await self._lab.run(upstream_failure, reduction.trial, reduction.verdict):
            self._restart(*found)

    async def reduce(self, is_known: Callable[[Bug], object] = lambda _: False) -> None:
        """The structure decides what bug it is, so a known one is not reduced any further."""
        reduction = self._reduction
        finished = await reduction.shrink_structure()
        await reduction.shrink_choices()
        as_found = reduction.trial.case.graph.nodes
        finished = finished and await reduction.shrink_operators()
        await self.identify()
        cause = replace(self._bug.causes[0], pattern=Pattern.of(as_found, label))
        self._bug = replace(self._bug, causes=tuple(dict.fromkeys((*self._bug.causes, cause))))
        if finished and not is_known(self.bug):
            await self._reduce_details()

    async def _reduce_details(self) -> None:
        """Other values and constants can lead to another bug. Then only sizes are shrunk."""
        reduction, outline, cures = self._reduction, self.bug, self._cures
        finished = await reduction.shrink_all()
        await reduction.shrink_choices()
        await self.identify()
        same_nodes = len(outline.ops) == len(self.bug.ops)
        if same_nodes and set(outline.signatures).isdisjoint(self._bug.signatures):
            drifted = reduction.trial, reduction.verdict
            self._restart(outline.trial, outline.verdict)
            self._reduction.strays["drifted"] = drifted
            self._bug, self._cures = outline, cures
            finished = await self._reduction.shrink_sizes()
        self._bug = replace(self._bug, minimal=finished)

    def _restart(self, trial: Trial, verdict: Verdict) -> None:
        old = self._reduction
        self._reduction = Reduction(self._lab, trial, verdict, old.search.deadline)
        self._reduction.search.runs, self._reduction.attempts = old.search.runs, old.attempts

    async def identify(self) -> None:
        """Find the culprit of the case as it stands, and sign it."""
        lab, reduction, bug = self._lab, self._reduction, self._bug
        trial, verdict, culprit = reduction.trial, reduction.verdict, bug.culprit
        if trial.disabled and same_complaint(
            verdict, await lab.run(Bench.judge, trial.with_all_passes())
        ):  # another bug's culprit no longer has to be kept out of the way
            trial = reduction.trial = trial.with_all_passes()
        if not (culprit and is_cured(verdict, await lab.run(Bench.judge, trial.without(culprit)))):
            self._cures = await find_cures(lab, trial, verdict, reduction.attempts)
            culprit = self._cures[0] if self._cures else ()
        traits = await lab.run(needed_traits, trial)
        same = bug.is_signed and culprit == bug.culprit and set(traits) >= set(bug.causes[0].traits)
        signed = signatures(trial, verdict, self._cures, traits) + (bug.signatures if same else ())
        causes = (Cause.of(trial, verdict, culprit, traits), *(bug.causes if same else ()))
        self._bug = replace(
            bug,
            culprit=culprit,
            signatures=tuple(dict.fromkeys(signed)),
            causes=tuple(dict.fromkeys(causes)),
        )

    async def scrutinize(self, others: Sequence[Target], *, until_majority: bool = False) -> None:
        """Confirm it in a fresh process, and hear the other compilers."""
        run, bug = self._lab.run, self.bug
        trial, verdict = bug.trial, bug.verdict
        flaky = self._reduction.attempts > 1
        reproduced = await run(scrutiny.reproduce, trial, verdict, fresh=True, flaky=flaky)
        if not reproduced[0]:
            self._bug = replace(bug, reproduced=reproduced, doubt="it passes in a fresh process")
            return
        witnesses = await run(
            scrutiny.hear_witnesses, trial.case, others, until_majority=until_majority
        )
        strangers = {t.label for t in others if t.name != trial.target.name}
        independent = {label: kind for label, kind in witnesses.items() if label in strangers}
        doubt = await run(scrutiny.find_doubt, trial, verdict, independent)
        disputed = await run(scrutiny.is_disputed, trial, verdict)
        self._bug = replace(
            bug, reproduced=reproduced, witnesses=witnesses, doubt=doubt, disputed=disputed
        )

    async def explain(self) -> None:
        """Reduction leaves few elements, so their pattern is also told of the case as found."""
        bug, found = self.bug, self._finding
        explanation = await self._lab.run(explain, bug.trial, bug.verdict)
        if explanation.elements and bug.trial.case is not found.trial.case:
            before, seen = await self._lab.run(wrong_elements, found.trial, found.verdict)
            if before and before != explanation.elements:
                elements = (*explanation.elements, f"before reduction: {'; '.join(before)}")
                explanation = replace(explanation, elements=elements, contrast_as_found=seen)
        self._bug = replace(bug, explanation=explanation)

    async def pair(self, equivalents: Sequence[Case]) -> None:
        """Keep the smallest of these equivalents of the reduced case that passes."""
        bug = self.bug
        self._bug = replace(bug, equivalent=await self._passing(bug.trial, equivalents))

    async def reduce_as_pair(self, equivalents: Callable[[Case], Sequence[Case]]) -> bool:
        """Take only steps after which some equivalent still passes. False if none does at first."""
        reduction = self._reduction
        reduction.condition = lambda trial: self._passing(trial, equivalents(trial.case))
        if not await reduction.condition(reduction.trial):
            return False
        finished = await reduction.shrink_structure() and await reduction.shrink_sizes()
        await self.identify()
        self._bug = replace(self._bug, minimal=finished)
        await self.pair(equivalents(reduction.trial.case))
        return True

    async def _passing(self, trial: Trial, cases: Sequence[Case]) -> Case | None:
        for case in sorted(cases, key=lambda case: len(case.graph.nodes)):
            if (await self._lab.run(Bench.judge, trial.on(case))).kind is Kind.OK:
                return case
        return None

    async def strays(self) -> list[Finding]:
        """Other failures that the reduction met."""
        met = list(self._reduction.strays.values())[:_STRAYS]
        return [await self._lab.run(make_finding, trial, verdict) for trial, verdict in met]


def unconfirmed(finding: Finding, *, strict: bool) -> Bug:
    """A finding as it is stored when there was no time to look into it."""
    doubt = "time ran out before it was confirmed"
    signatures = (digest([finding.symptom]),)
    return Bug(signatures, finding, finding.trial, finding.verdict, strict=strict, doubt=doubt)
