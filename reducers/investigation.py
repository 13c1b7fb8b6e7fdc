"""From a finding to a bug: reduce it, then doubt it."""

import math
from collections.abc import Sequence
from dataclasses import replace

from compilers.trial import Target
from graphs.case import Case
from reducers.graph import Reduction
from reducers.lab import Lab
from triage import scrutiny
from triage.bench import Bench
from triage.findings import Bug, Finding, make_finding
from triage.signatures import digest, signature
from triage.verdicts import Kind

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

    async def reduce(self) -> bool:
        """False if the failure cannot be had again."""
        finding = self._finding
        hits, runs = await self._lab.run(
            scrutiny.reproduce, finding.trial, finding.verdict, fresh=False
        )
        if not hits:
            self._bug = replace(self._bug, doubt=f"it did not happen again in {runs} runs")
            return False
        if hits < runs:
            self._reduction.attempts = math.ceil(math.log(_MISS_CHANCE, 1 - hits / runs))
        minimal = await self._reduction.shrink_structure() and await self._reduction.shrink_all()
        bug = self.bug
        self._bug = replace(bug, minimal=minimal, signatures=(signature(bug.trial, bug.verdict),))
        return True

    async def scrutinize(self, others: Sequence[Target]) -> None:
        """Confirm it in a fresh process, and hear the other compilers."""
        run, bug = self._lab.run, self.bug
        trial, verdict = bug.trial, bug.verdict
        reproduced = await run(scrutiny.reproduce, trial, verdict, fresh=True)
        if not reproduced[0]:
            self._bug = replace(bug, reproduced=reproduced, doubt="it passes in a fresh process")
            return
        witnesses = await run(scrutiny.hear_witnesses, trial.case, others)
        strangers = {t.label for t in others if t.name != trial.target.name}
        independent = {label: kind for label, kind in witnesses.items() if label in strangers}
        doubt = await run(scrutiny.find_doubt, trial, verdict, independent)
        disputed = await run(scrutiny.is_disputed, trial, verdict)
        self._bug = replace(
            bug, reproduced=reproduced, witnesses=witnesses, doubt=doubt, disputed=disputed
        )

    async def pair(self, equivalents: Sequence[Case]) -> None:
        """Keep the smallest of these equivalents of the reduced case that passes."""
        bug = self.bug
        for case in sorted(equivalents, key=lambda case: len(case.graph.nodes)):
            if (await self._lab.run(Bench.judge, bug.trial.on(case))).kind is Kind.OK:
                self._bug = replace(bug, equivalent=case)
                return

    async def strays(self) -> list[Finding]:
        """Other failures that the reduction met."""
        met = list(self._reduction.strays.values())[:_STRAYS]
        return [await self._lab.run(make_finding, trial, verdict) for trial, verdict in met]


def unconfirmed(finding: Finding, *, strict: bool) -> Bug:
    """A finding as it is stored when there was no time to look into it."""
    doubt = "time ran out before it was confirmed"
    signatures = (digest([finding.symptom]),)
    return Bug(signatures, finding, finding.trial, finding.verdict, strict=strict, doubt=doubt)
