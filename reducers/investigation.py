"""The one pipeline from a finding to a bug: recognize, confirm, reduce, blame, doubt, explain."""

import math
import time
import traceback
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.trial import AnyTrial
from tensorhunt.functions.case import FunctionCase
from tensorhunt.graphs.forms import AnyCase
from tensorhunt.reducers.culprit import Passes
from tensorhunt.reducers.faults import unfinished
from tensorhunt.reducers.function import FunctionReduction
from tensorhunt.reducers.function.counterpart import Sharing, ask_counterpart
from tensorhunt.reducers.function.forks import reproduces_in_fork, run_in_fork
from tensorhunt.reducers.graph import GraphReduction
from tensorhunt.reducers.plan import Plan
from tensorhunt.reducers.pool import ExecutorPool
from tensorhunt.reducers.reduction import Reduction
from tensorhunt.triage.cause import Cause
from tensorhunt.triage.dedup.builds import compare_builds, passes_on
from tensorhunt.triage.dedup.fingerprinting import take_fingerprint
from tensorhunt.triage.dedup.recognition import recognize
from tensorhunt.triage.diagnose.confirmation import (
    ask_witnesses,
    chosen_witnesses,
    find_doubt,
    is_disputed,
    on_filled_memory,
    reproduce,
    reproduce_by_script,
)
from tensorhunt.triage.diagnose.explanation import explain, wrong_elements
from tensorhunt.triage.diagnose.gpu import doubt_from_gpu
from tensorhunt.triage.diagnose.scripts import first_failing_draft, users_settings
from tensorhunt.triage.findings import DRAFT_STYLES, Bug, Finding, make_finding
from tensorhunt.triage.fingerprint import Fingerprint
from tensorhunt.triage.oracle.base import Judged
from tensorhunt.triage.oracle.verdicts import Kind, Verdict, is_cured, same_complaint
from tensorhunt.triage.registry import form_of, judge
from tensorhunt.triage.sites.candidates import Clues, find_sites
from tensorhunt.triage.sites.edits import Edit, find_edit, omission_cures
from tensorhunt.triage.trigger import Trigger

T = TypeVar("T")

_REDUCTIONS: Mapping[str, type[Reduction[Any]]] = {  # by form
    "graph": GraphReduction,
    "function": FunctionReduction,
}
_MISS_CHANCE = 0.05  # that a flaky candidate is taken for a passing one
_MOST_STRAYS = 3


class Investigation:
    """Turns one finding into a bug, step by step. `bug` can be stored as it stands at any time."""

    def __init__(self, pool: ExecutorPool, finding: Finding, plan: Plan) -> None:
        self._pool, self._finding, self._plan = pool, finding, plan
        self._form, self._bug = form_of(finding.trial.case), Bug.unconfirmed(finding)
        kind = _REDUCTIONS.get(finding.trial.case.form, Reduction)
        self._reduction = kind(pool, finding.trial, finding.verdict, plan.on_progress)
        self._reduction.condition = self._stays_a_regression
        self._reduction.simpler_variants = plan.simpler
        self._cures: list[Passes] = []
        self._edit: Edit | None = None
        self._sharing = Sharing()
        self._failing_witnesses: list[Judged[AnyCase]] = []
        self._was_marginal = finding.verdict.is_marginal  # as it was found
        self.duplicate_of: str | None = None  # the id of the known bug that it turned out to be
        self.faults: list[str] = []  # the traceback of each step in which tensorhunt has failed

    @property
    def bug(self) -> Bug:
        reduction = self._reduction
        return replace(
            self._bug, trial=reduction.trial, verdict=reduction.verdict, runs=reduction.search.runs
        )

    @property
    def _fingerprint(self) -> Fingerprint:
        """The latest one that `identify` has taken."""
        return self._bug.causes[0].fingerprint

    def hurry(self, deadline: float) -> None:
        """Stop reducing at this time on the monotonic clock, or sooner."""
        search = self._reduction.search
        search.deadline = min(search.deadline, deadline)

    async def run(self) -> Bug:
        """Take the finding through the steps that the plan asks for.

        If tensorhunt fails in a step, the others go on from the best result so far.
        """
        plan, take = self._plan, self._take
        if await take("comparing it with known bugs", self.is_duplicate):
            return self.bug
        self.hurry(time.monotonic() + plan.seconds)
        if await take("running it again", self.recurs) is False:
            return self.bug
        if plan.follow_upstream and not self._finding.passes_on:
            await take("reducing it", self.follow_upstream)
        if plan.reduce:
            reduce = self.reduce_as_pair if plan.as_pair else self.reduce
            if await take("reducing it", reduce) is False:
                return self.bug
        if self.faults or not plan.reduce:
            await take("looking for the culprit", self.identify)
        plan.on_reduced()
        if not plan.is_confirmed(self.bug):
            await self._gather_evidence()
        return self.bug

    async def _gather_evidence(self) -> None:
        async def take(doing: str, step: Callable[[], Awaitable[None]]) -> None:
            await self._take(doing, step)

        steps = {
            "confirming it": self.confirm,
            "explaining it": self.explain,
            "looking for its trigger": self.describe_trigger,
        }
        unconfirmed = self._bug.doubt
        await self._pool.each(partial(take, *step) for step in steps.items())
        if self._bug.doubt == unconfirmed:
            self._bug = replace(self.bug, doubt="tensorhunt failed before it was confirmed")
        await take("running it on a GPU", self.confirm_on_gpu)
        await take("trying the draft's script", self.try_draft)
        if not self._bug.doubt:
            await take("looking for a workaround", self._find_equivalent)

    async def _take(self, doing: str, step: Callable[[], Awaitable[T]]) -> T | None:
        """Take a step. If tensorhunt fails in it, say so in the bug and return None."""
        try:
            return await step()
        except self._plan.interruptions:
            raise
        except Exception as error:
            self.faults.append(traceback.format_exc())
            self._bug = replace(self._bug, fault=self._bug.fault or unfinished(doing, error))
            return None

    async def is_duplicate(self) -> bool:
        """Whether taking the causes of known bugs out of the case cures it."""
        found = self._finding
        known = self._plan.known.causes_on(found.trial.target.label)
        recognition = await self._pool.run(recognize, found.trial, found.verdict, known)
        self.duplicate_of = None if recognition.rest else next(iter(recognition.duplicates))
        return not recognition.rest

    async def recurs(self) -> bool:
        """Whether the failure happens again. If only sometimes, candidates get several runs."""
        run, reduction = self._pool.run, self._reduction
        if filled := await run(on_filled_memory, reduction.trial, reduction.verdict):
            reduction.restart(*filled)
        verdicts = await run(reproduce, reduction.trial, reduction.verdict, fresh=False)
        again = [verdict for verdict in verdicts if verdict]
        hits, runs = len(again), len(verdicts)
        # A finding that has come from a journal may not say so itself.
        self._was_marginal |= hits > 0 and all(verdict.is_marginal for verdict in again)
        if self._was_marginal and not reduction.verdict.is_marginal:
            reduction.restart(reduction.trial, replace(reduction.verdict, is_marginal=True))
        if again and (failure := reduction.verdict.failure) and not failure.raises:
            reduction.restart(reduction.trial, again[0])  # a journal does not keep its frames
        if not hits:
            self._bug = replace(self._bug, doubt=f"it did not happen again in {runs} runs")
        elif hits < runs:
            reduction.attempts = math.ceil(math.log(_MISS_CHANCE, 1 - hits / (runs + 2)))
        return hits > 0

    async def follow_upstream(self) -> None:
        """Turn to an earlier failure in the case, if this one only follows from it."""
        reduction, find = self._reduction, self._form.upstream_failure
        await reduction.shrink_structure()
        if earlier := await self._pool.run(find, reduction.trial, reduction.verdict):
            reduction.restart(*earlier)

    async def reduce(self) -> None:
        """Shrink and sign the case. It stops early if the structure shows that the bug is known."""
        reduction = self._reduction
        finished = await reduction.shrink_structure()
        await reduction.shrink_choices()
        original, unsigned = (reduction.trial, reduction.verdict), self._bug
        finished = finished and await reduction.shrink_operators()
        is_changed = reduction.trial.case is not original[0].case
        await self.identify()
        if is_changed and self._bug.trigger.key and not await self._has_trigger(original[0]):
            self._go_back_to(*original)  # the plainer operator has another fault of the same pass
            self._bug = unsigned
            await self.identify()
        known = self._fingerprint
        operators = self._form.pattern_of(original[0].case, known.traits, known.culprit)
        cause = Cause(reduction.trial.target.label, replace(known, operators=operators))
        self._bug = replace(self._bug, causes=tuple(dict.fromkeys((*self._bug.causes, cause))))
        if finished and not self._plan.is_confirmed(self.bug):
            await self._reduce_details()

    async def _reduce_details(self) -> None:
        """Simplify the rest. If that drifts to another bug, go back and shrink only the sizes."""
        reduction, before, cures, edit = self._reduction, self.bug, self._cures, self._edit
        if before.trigger.key:
            reduction.condition = self._has_trigger
        finished = await reduction.shrink_details()
        await reduction.shrink_choices()
        await self.identify()
        may_have_drifted = reduction.may_drift and len(before.ops) == len(self.bug.ops)
        if may_have_drifted and set(before.signatures).isdisjoint(self._bug.signatures):
            self._go_back_to(before.trial, before.verdict)
            self._bug, self._cures, self._edit = before, cures, edit
            finished = await reduction.shrink_sizes()
        self._bug = replace(self._bug, minimal=finished)

    def _go_back_to(self, trial: AnyTrial, verdict: Verdict) -> None:
        """Undo a reduction that has drifted to another bug, and keep that as a further finding."""
        reduction = self._reduction
        reduction.strays = {"drifted": (reduction.trial, reduction.verdict), **reduction.strays}
        reduction.restart(trial, verdict)

    async def reduce_as_pair(self) -> bool:
        """Shrink the case while an equivalent passes. Returns False if none does at the start."""
        reduction = self._reduction
        reduction.condition = self._passing_equivalent
        if not await reduction.condition(reduction.trial):
            return False
        finished = await reduction.shrink_structure() and await reduction.shrink_sizes()
        await self.identify()
        self._bug = replace(self._bug, minimal=finished)
        return True

    async def identify(self) -> None:
        """Find the culprit of the case as it stands, and sign it."""
        run, reduction, bug = self._pool.run, self._reduction, self._bug
        trial, verdict, culprit = reduction.trial, reduction.verdict, bug.culprit
        if trial.disabled and same_complaint(verdict, await run(judge, trial.with_all_passes())):
            # Another bug's culprit no longer has to be kept out of the way.
            reduction.adopt_choices(trial := trial.with_all_passes())
        # Several passes, or a group of them, may have been needed only for a larger case.
        is_least = len(culprit) == 1 and not adapter_for(trial.target.name).is_group(culprit[0])
        if not (is_least and is_cured(verdict, await run(judge, trial.without(culprit)))):
            self._cures = await reduction.find_cures()
            culprit = self._cures[0] if self._cures else ()
        trigger = bug.trigger if culprit == bug.culprit else Trigger()
        is_narrow = any(map(adapter_for(trial.target.name).is_narrow, culprit))
        if is_narrow and not trigger.key:
            trigger = await self._isolate_trigger(culprit)
            trial, verdict = reduction.trial, reduction.verdict
        is_same = bug.is_signed and culprit == bug.culprit
        is_same = await self._update_edit(culprit, has_same_culprit=is_same) and is_same
        facts = self._cures, trigger.key, self._edit, self._plan.name_formula
        found = await run(take_fingerprint, trial, verdict, *facts)
        signatures, causes = [*found.signatures], [Cause(trial.target.label, found)]
        if is_same_bug := is_same and set(found.manner) >= set(self._fingerprint.manner):
            signatures += bug.signatures  # those of the larger case stay valid
            causes += bug.causes
        builds, is_flaky = self._plan.builds, reduction.attempts > 1
        self._bug = replace(
            bug,
            culprit=culprit,
            signatures=tuple(dict.fromkeys(signatures)),
            causes=tuple(dict.fromkeys(causes)),
            trigger=trigger,
            builds=await run(compare_builds, trial, verdict, builds, is_flaky) if builds else {},
        )
        await self._ask_counterpart(is_same_bug)

    async def _update_edit(self, culprit: Passes, *, has_same_culprit: bool) -> bool:
        """Find the edit to blame as the case stands. Returns False if it was another before."""
        run, failing, before = self._pool.run, self.bug, self._edit
        trial, verdict = failing.trial, failing.verdict
        stands = has_same_culprit and (
            not before or await run(omission_cures, trial, verdict, before.key)
        )
        if not stands:
            self._edit = await run(find_edit, trial, verdict, culprit)
        return before in (None, self._edit)

    async def _ask_counterpart(self, is_same_bug: bool) -> None:
        """Sign the bug as the counterpart's if that shares it, or has shared it in a larger case.

        A known bug is spared the question, which may cost a cold compile.
        """
        bug, name = self.bug, adapter_for(self.bug.trial.target.name).counterpart
        if not (name and isinstance(bug.trial.case, FunctionCase)) or self._plan.is_confirmed(bug):
            return
        trial, before = bug.trial.on(bug.trial.case), self._sharing
        now = await ask_counterpart(self._pool, trial, bug.verdict, self._fingerprint, before)
        self._sharing = now = before if is_same_bug and before.causes and not now.causes else now
        theirs = (signature for cause in now.causes for signature in cause.fingerprint.signatures)
        self._bug = replace(
            self._bug,
            signatures=tuple(dict.fromkeys((*theirs, *bug.signatures))),
            causes=tuple(dict.fromkeys((*bug.causes, *now.causes))),
            shared_with={name: now.is_shared} if now.was_asked else {},
        )

    async def _isolate_trigger(self, culprit: Passes) -> Trigger:
        """Find which check a pass omits. Of a case that has several such faults, keep only one."""
        run, reduction, form = self._pool.run, self._reduction, self._form
        trial, verdict = reduction.trial, reduction.verdict
        trigger, ordinary = await run(form.study_trigger, trial, verdict, culprit, False)
        if not trigger.key or await run(form.has_trigger, trial, verdict, culprit, trigger.key):
            return trigger
        if self._plan.reduce and await self._stays_a_regression(trial.on(ordinary)):
            reduction.restart(trial := trial.on(ordinary), await run(judge, trial))
        return trigger

    async def _has_trigger(self, trial: AnyTrial) -> bool:
        bug = self.bug
        arguments = trial, bug.verdict, bug.culprit, bug.trigger.key
        has_trigger = await self._pool.run(self._form.has_trigger, *arguments)
        return has_trigger and await self._stays_a_regression(trial)

    async def _stays_a_regression(self, trial: AnyTrial) -> bool:
        """Whether a candidate passes where the finding did, and so is no bug of both builds."""
        for build in self._plan.builds:
            if build.label == self._finding.passes_on:
                return await self._pool.run(passes_on, trial, self._finding.verdict, build)
        return True

    async def confirm(self) -> None:
        """Run its `repro.py` and other compilers, and note any reason to doubt it."""
        run, bug, plan = self._pool.run, self.bug, self._plan
        trial, verdict = bug.trial, bug.verdict
        if verdict.is_marginal and self._was_marginal:
            # It stays provisional, so that it cannot hide a later hit that is further off.
            doubt = "it is off by less than twice the allowed error, and the range may be too tight"
            self._bug = replace(self.bug, doubt=doubt)
            return
        reproduced, doubt = await self._reproduce_afresh()
        if doubt:
            self._bug = replace(self.bug, reproduced=reproduced, doubt=doubt)
            return
        unasked = [other for other in plan.witnesses(bug) if other.name not in bug.shared_with]
        independent, related = chosen_witnesses(trial, unasked)
        asked = await run(ask_witnesses, trial, independent, until_majority=plan.until_majority)
        votes = {other.target.label: str(theirs.kind) for other, theirs in asked}
        asked += await run(ask_witnesses, trial, related) if related else []
        witnesses = {other.target.label: str(theirs.kind) for other, theirs in asked}
        doubt = await run(find_doubt, trial, verdict, votes, bug.culprit)
        if plan.follow_witnesses and not doubt:
            self._failing_witnesses = [judged for judged in asked if judged[1].kind.is_bug]
        disputed = await run(is_disputed, trial, verdict) or self._bug.disputed
        self._bug = replace(
            self.bug, reproduced=reproduced, witnesses=witnesses, doubt=doubt, disputed=disputed
        )

    async def _reproduce_afresh(self) -> tuple[tuple[int, int], str]:
        """Return the failures and the runs in fresh processes, and a doubt if none has failed."""
        run, bug, write = self._pool.run, self.bug, self._plan.reproducer
        trial, verdict, flaky = bug.trial, bug.verdict, self._reduction.attempts > 1
        if not write:
            verdicts = await run(reproduce, trial, verdict, fresh=True, flaky=flaky)
            doubt = "" if any(verdicts) else "it passes in a fresh process"
            return (sum(map(bool, verdicts)), len(verdicts)), doubt
        script = write(bug)
        if not flaky and await run(reproduces_in_fork, trial, verdict, script):
            return (1, 1), ""
        ends = await run(reproduce_by_script, trial, verdict, script, flaky=flaky)
        if not any(end.shows_bug for end in ends) and (own := await run(users_settings, trial)):
            script = write(replace(bug, environment=own))
            ends = await run(reproduce_by_script, trial, verdict, script, flaky=flaky)
            if any(end.shows_bug for end in ends):
                self._bug = replace(self.bug, environment=own)
        hits = sum(end.shows_bug for end in ends)
        doubt = f"in a clean environment its repro.py does not show it, and {ends[-1]}"
        return (hits, len(ends)), "" if hits else doubt

    async def confirm_on_gpu(self) -> None:
        """Note what a GPU does. A failure that the counterpart shares needs no interpreter."""
        bug, ask = self.bug, self._plan.on_gpu
        if ask and bug.interpreted and (run := await ask(bug)):
            is_shared = any(bug.shared_with.values())
            doubt = "" if is_shared else doubt_from_gpu(run, bug.verdict, bug.finding.version)
            self._bug = replace(self.bug, on_gpu=run, doubt=bug.doubt or doubt)

    async def try_draft(self) -> None:
        """Have the draft refer to `repro.py`, unless its own short script is seen to fail.

        Only `repro.py` repeats a flaky failure, and ends a program that hangs. The script of a
        bug that was found on an interpreter needs a GPU, so its draft says that it is untried.
        """
        bug, write = self.bug, self._plan.draft
        if not write or bug.interpreted:
            return
        self._bug = replace(bug, needs_reproducer=True)
        hits, runs = bug.reproduced
        if hits == runs and bug.verdict.kind is not Kind.TIMEOUT:
            written = {style: write(replace(bug, draft_style=style)) for style in DRAFT_STYLES}
            scripts = {style: script for style, script in written.items() if script}
            run, trial = self._pool.run, bug.trial
            if style := await run(first_failing_draft, trial, bug.verdict, scripts, run_in_fork):
                self._bug = replace(self.bug, needs_reproducer=False, draft_style=style)

    async def explain(self) -> None:
        """Gather the evidence. The case as found may show a pattern that reduction has lost."""
        bug, found = self.bug, self._finding
        stage = self._reduction.cheapest_stage
        explanation = await self._pool.run(explain, bug.trial, bug.verdict, stage)
        if explanation.elements and bug.trial.case is not found.trial.case:
            before, seen = await self._pool.run(wrong_elements, found.trial, found.verdict)
            if before and before != explanation.elements:
                elements = (*explanation.elements, f"before reduction: {'; '.join(before)}")
                explanation = replace(explanation, elements=elements, contrast_as_found=seen)
        self._bug = replace(self.bug, explanation=explanation)
        clues = Clues(explanation, bug.culprit, self._edit, list(self._reduction.passing))
        sites = await self._pool.run(
            find_sites, bug.trial, bug.verdict, clues, self._plan.all_sites
        )
        self._bug = replace(self.bug, sites=sites)

    async def describe_trigger(self) -> None:
        """Say what the final case needs. A dispute only counts if the ordinary case has it too."""
        bug, form = self.bug, self._form
        arguments = bug.trial, bug.verdict, bug.culprit, bug.minimal
        trigger, ordinary = await self._pool.run(form.study_trigger, *arguments)
        further: tuple[str, ...] = ()
        if bug.is_signed and trigger.is_key_attribute and not bug.trigger.key:
            # Even a broad pass has one fault for each attribute that it mishandles.
            further = replace(self._fingerprint, trigger=trigger.key).signatures
        shared = (why for why in form.disputes(bug.trial.case) if why in form.disputes(ordinary))
        follows_onnx = adapter_for(bug.trial.target.name).reads_onnx  # and not PyTorch or JAX
        dispute = next(shared, "") if follows_onnx and bug.verdict.kind is not Kind.CRASH else ""
        self._bug = replace(
            self.bug,
            signatures=tuple(dict.fromkeys(bug.signatures + further)),
            trigger=trigger if trigger.key or not bug.trigger.key else bug.trigger,
            ordinary=None if ordinary.digest == bug.trial.case.digest else ordinary,
            disputed=self._bug.disputed or bool(dispute),
            dispute=dispute,
        )

    async def strays(self) -> list[Finding]:
        """Return the other failures that the reduction or a witness met, as findings."""
        met = list(self._reduction.strays.values())[:_MOST_STRAYS] + self._failing_witnesses
        found: list[Finding] = []

        async def add(trial: AnyTrial, verdict: Verdict) -> None:
            found.append(await self._pool.run(make_finding, trial, verdict))

        for judged in met:
            await self._take("looking at another failure", partial(add, *judged))
        return found

    async def _find_equivalent(self) -> None:
        equivalent = await self._passing_equivalent(self.bug.trial)
        self._bug = replace(self.bug, equivalent=equivalent)

    async def _passing_equivalent(self, trial: AnyTrial) -> AnyCase | None:
        find = self._plan.equivalent
        return await find(self._pool, trial, self._reduction.verdict) if find else None
