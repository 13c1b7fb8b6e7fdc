"""Run batches of cases on one target, count what happens, and learn from it."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from campaign.config.schema import Config
from campaign.worker.aim import Aim
from campaign.worker.corpus import Corpus
from campaign.worker.features import FeatureSupport
from campaign.worker.known_bugs import KnownBugFilter
from campaign.worker.scheduler import NEW_SYMPTOM, GeneratorScheduler, TimeSpent
from campaign.worker.source import BoundedCase, CaseSource
from campaign.worker.tasks import FuzzResult
from compilers.executor import Executor
from compilers.registry import adapter_for
from compilers.sandbox import BrokenTarget, Setback
from compilers.trial import AnyTrial, Target, Trial
from functions.case import FunctionCase
from generators import form_made_by
from graphs.forms import AnyCase
from graphs.scope import Scope
from triage.dedup.index import BugIndex
from triage.dedup.recognition import recognize
from triage.findings import make_finding
from triage.oracle.base import Batch, BoundedTrial, Judged
from triage.oracle.verdicts import Verdict
from triage.registry import form_named, form_of, judge

_INPUTS_SHARE = 0.04  # of the target's time, for further sets of inputs
_ATTRIBUTION_SHARE = 0.05  # for finding which member of a batch made a rare pass fire
_SCHEDULES_SHARE = 0.25  # for further schedules
_QUICK_BATCH_SECONDS = 0.5  # the members of a slower batch are not run again for attribution
_MOST_REMEMBERED = 100_000  # programs and symptoms


class TargetFuzzer:
    """Fuzzes one compiler target on one worker: it runs batches and reports their failures."""

    def __init__(
        self, target: Target, config: Config, executor: Executor, corpus: Corpus, known: BugIndex
    ) -> None:
        self._target, self._adapter = target, adapter_for(target.name)
        self._executor, self._sandbox = executor, executor.sandbox(target)
        self._corpus, self._known = corpus, known
        self._scope = self._adapter.narrowed(config.graph.scope())
        self._seen: set[str] = set()
        shares = config.generators.items()
        self.generators = GeneratorScheduler({g: s for g, s in shares if self._is_served_by(g)})
        self.spent, self.known_bugs = TimeSpent(), KnownBugFilter()
        self.aim = Aim()
        self.features = FeatureSupport(executor, target)
        self._variants_share = config.rewrite.share_on(self._adapter)
        self.batch_size = self._adapter.batch_size  # it falls while batches fail, and recovers

    def batch_size_for(self, form: str) -> int:
        functions = self._adapter.functions
        return functions.batch_size if functions and form == FunctionCase.form else self.batch_size

    def has_time_for_variants(self, generator: str) -> bool:
        """Whether the variants of a generator's cases have had less than their share of time."""
        ratio = self.spent.share_of(f"variants of {generator}", generator)
        return ratio / (1 + ratio) < self._variants_share

    def scope(self, *, filtered: bool) -> Scope:
        avoided = self.known_bugs.avoided if filtered else frozenset()
        return replace(self._scope, unsupported=self.features.unsupported, avoided=avoided)

    def run(
        self, cases: Sequence[BoundedCase], source: CaseSource, result: FuzzResult, filtered: bool
    ) -> list[BoundedCase]:
        """Run the cases that suit this target and are new. Returns those that ran and passed."""
        passed: list[BoundedCase] = []
        if source.generator not in self.generators.shares:
            return passed
        with self.charging(result):
            scope, form = self.scope(filtered=filtered), form_named(form_made_by(source.generator))
            admitted = (bounded for bounded in cases if scope.admits_case(bounded.case))
            new = [bounded for bounded in admitted if self._is_first(bounded.case.program_digest)]
            members = dict(zip(self._trials(new, source), new, strict=True))
            # This is lazy, since an earlier member may show that a later one will be declined.
            supported = (m for m in members if self.features.allows(m.trial.case.features))
            for batch in form.batches(self._executor, supported, self.batch_size):
                for member, (trial, verdict) in zip(batch, self._judge(batch, source), strict=True):
                    self._count(member.trial.case, verdict, result)
                    if verdict.kind.is_bug:
                        self._report(trial, verdict, source, result)
                    elif not verdict.declined:
                        passed.append(members[member])
                        self._try_other_schedules(member, source, result)
        return passed

    @contextmanager
    def timing(self, result: FuzzResult, activity: str) -> Iterator[None]:
        """Time an activity of a task that this target leads."""
        start = time.monotonic()
        try:
            yield
        finally:
            seconds = time.monotonic() - start
            self.spent.seconds[activity] += seconds
            activities = result.stats[self._target.label].activities
            activities[activity] = activities.get(activity, 0) + seconds

    @contextmanager
    def charging(self, result: FuzzResult) -> Iterator[None]:
        """Count the time against the target, and note if the target turns out to be broken."""
        label, sandbox = self._target.label, self._sandbox
        stats, start, waited = result.stats[label], time.monotonic(), sandbox.seconds
        cpu = time.process_time() + sandbox.cpu_seconds
        try:
            yield
        except Setback as error:
            result.setback = str(error)
        except BrokenTarget as error:
            result.broken[label] = str(error)
        finally:
            stats.seconds += time.monotonic() - start
            stats.compiler_seconds += sandbox.seconds - waited
            stats.cpu_seconds += time.process_time() + sandbox.cpu_seconds - cpu

    def _is_served_by(self, generator: str) -> bool:
        if (form := form_made_by(generator)) != FunctionCase.form:
            return form in self._adapter.case_forms
        return bool(self._adapter.functions and self._adapter.functions.framework == generator)

    def _trials(self, cases: Sequence[BoundedCase], source: CaseSource) -> Batch[Any]:
        """Make the trials. They may share a compile, so all take the options of the first."""
        choose, target = self._adapter.choose, self._target
        chosen = [
            choose(b.case, target, source.rng) if b.choices is None else b.choices for b in cases
        ]
        shared = {k: v for first in chosen[:1] for k, v in first.items() if k == "options"}
        own = ({k: v for k, v in choices.items() if k != "options"} for choices in chosen)
        return [
            BoundedTrial(Trial(b.case, self._target, choices | shared, source.strict), b.bounds)
            for b, choices in zip(cases, own, strict=True)
        ]

    def _judge(self, batch: Batch[Any], source: CaseSource) -> list[Judged[Any]]:
        """Judge a batch, adapt the size of the next, and reward the passes that it made fire."""
        start, form = time.monotonic(), form_of(batch[0].trial.case)
        judged = form.judge_batch(self._executor, batch, partial(self._more_inputs, source))
        is_quick = time.monotonic() - start < _QUICK_BATCH_SECONDS
        label = self._target.label
        fired = [(trial, verdict.fired) for trial, verdict in judged if not verdict.kind.is_bug]
        if form.shares_compiles:
            self._adapt_batch_size(judged)
        if form.shares_compiles and len(batch) > 1 and is_quick:
            is_rare = any(self._corpus.is_rare(label, passes) for _, passes in fired)
            if not (is_rare and self.spent.is_within(_ATTRIBUTION_SHARE, "attribution")):
                return judged
            with self.spent.part("attribution"):
                fired = [(trial, self._executor.run(trial).fired) for trial, some in fired if some]
        for trial, passes in fired:
            self.aim.note(trial.case, passes)
            reward = self._corpus.appraise(label, trial.case, passes)
            self.generators.rewards[source.generator] += reward
        return judged

    def _adapt_batch_size(self, judged: Sequence[Judged[Any]]) -> None:
        if any(verdict.failure and verdict.kind.is_bug for _, verdict in judged):
            self.batch_size = max(self.batch_size * 3 // 4, 1)
        else:
            self.batch_size = min(self.batch_size + 1, self._adapter.batch_size)

    def _try_other_schedules(
        self, member: BoundedTrial[Any], source: CaseSource, result: FuzzResult
    ) -> None:
        """Run a case that has passed under other choices. These count as no further programs."""
        for _ in range(self._adapter.schedules - 1):
            if self.spent.is_within(_SCHEDULES_SHARE, "schedules"):
                choices = self._adapter.choose(member.trial.case, self._target, source.rng)
                trial = replace(member.trial, choices=choices)
                with self.spent.part("schedules"):
                    verdict = judge(self._executor, trial, member.bounds)
                if verdict.kind.is_bug:
                    self._report(trial, verdict, source, result)

    def _more_inputs(self, source: CaseSource, batch: Batch[Any]) -> Iterator[Batch[Any]]:
        rounds = source.more_inputs(batch)
        while self.spent.is_within(_INPUTS_SHARE, "inputs"):
            with self.spent.part("inputs"):
                if not (fed := next(rounds, None)):
                    return
                yield fed

    def _count(self, case: AnyCase, verdict: Verdict, result: FuzzResult) -> None:
        stats = result.stats[self._target.label]
        stats.count(case, verdict.kind)
        stats.versions.add(self._sandbox.version)
        self.features.declined.update(verdict.declined)
        self.known_bugs.count_run(case)

    def _report(
        self, trial: AnyTrial, verdict: Verdict, source: CaseSource, result: FuzzResult
    ) -> None:
        """Count the known bugs in a failure, and make a finding of what fails without them."""
        case, recognition = trial.case, recognize(self._executor, trial, verdict, self._known)
        for bug, trigger in recognition.duplicates.items():
            result.known_hits[bug, self._sandbox.version][case.maker] += 1
            self.known_bugs.count_hit(case, trigger)
        if recognition.rest:
            finding = make_finding(self._executor, *recognition.rest)
            result.hits[finding.symptom][case.maker] += 1
            result.findings.setdefault(finding.symptom, finding)
            if self._is_first(finding.symptom):
                self.generators.rewards[source.generator] += NEW_SYMPTOM

    def _is_first(self, key: str) -> bool:
        if len(self._seen) > _MOST_REMEMBERED:
            self._seen.clear()
        before = len(self._seen)
        self._seen.add(key)
        return len(self._seen) > before
