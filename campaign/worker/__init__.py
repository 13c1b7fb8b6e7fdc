"""The worker, which generates, rewrites, runs and judges on its own. It knows nothing of Ray."""

import platform
import time
import traceback
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from random import Random
from typing import Any

from tensorhunt.campaign.config.schema import Config
from tensorhunt.campaign.own_functions.judging import OwnFunction
from tensorhunt.campaign.worker.corpus import Corpus
from tensorhunt.campaign.worker.fuzzer import TargetFuzzer
from tensorhunt.campaign.worker.known_bugs import KnownBugs
from tensorhunt.campaign.worker.source import SOURCES, BoundedCase, CaseSource
from tensorhunt.campaign.worker.sweep import Sweeper
from tensorhunt.campaign.worker.tasks import (
    CaseNews,
    CauseNews,
    FeatureNews,
    FuzzResult,
    FuzzTask,
    SeedNews,
)
from tensorhunt.campaign.worker.watchdog import cpu_limit
from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.registry import adapter_for, why_missing
from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.functions.case import FunctionCase
from tensorhunt.generators.growth import draw_opset
from tensorhunt.generators.registry import SWEEP, form_made_by, framework_of, generator_names
from tensorhunt.graphs.forms import AnyCase
from tensorhunt.graphs.scope import Scope
from tensorhunt.release import VERSION
from tensorhunt.triage.oracle.verdicts import Verdict

_CORPUS_CHANCE = 0.3  # that a batch of variants has some of a case in the corpus
_MAKING_SHARE = 0.15  # of a generator's time; if making cases takes more, each one is reused
_FEWER_VARIANTS = 4  # a whole batch of functions would take their share of many minutes at once
_MOST_EMPTY_BATCHES = 10  # in a task without a time limit
_BATCH_CPU_SECONDS = 120  # of the worker itself, which usually needs less than one


class Worker:
    """One process of a campaign, which runs the driver's fuzzing tasks and investigations."""

    def __init__(self, config: Config, seeds: Sequence[AnyCase] = ()) -> None:
        self._config, self._seeds, self._executor = config, seeds, Executor()
        self._unread: dict[str, list[FeatureNews]] = defaultdict(list)  # by target
        self._start_afresh()

    def missing(self, targets: Sequence[Target], release: str) -> dict[str, str]:
        """Name the targets that this machine lacks, and why. `release` is the driver's version."""
        problem = ""
        if release != VERSION:
            problem = f"{platform.node()} has tensorhunt {VERSION}; install {release} there too"
        elif lacking := self._config.generators.keys() - generator_names():
            problem = f"{platform.node()} lacks the plug-in of the generator {min(lacking)}"
        return {t.label: why for t in targets if (why := problem or why_missing(t))}

    def perform(
        self, task: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any]
    ) -> Any:
        """Call a function with this worker's executor."""
        return task(self._executor, *args, **kwargs)

    def close(self) -> None:
        self._executor.close()

    def fuzz(self, task: FuzzTask) -> FuzzResult:
        if self._config.repeatable:  # what a task does must not depend on who has it
            self._start_afresh()
        result, rng, empty = FuzzResult(), Random(task.seed), 0
        self._read_news(task, result)  # this starts the sandboxes, which can outlast a task
        deadline, lead = time.monotonic() + task.seconds, self.fuzzer(task.lead)
        while time.monotonic() < deadline and result.cases < task.cases:
            if result.broken or result.setback or not lead.shares:
                break
            before, name = result.cases, ""
            try:
                with cpu_limit(_BATCH_CPU_SECONDS):
                    if task.replays:
                        self._replay(task, rng, result)
                    elif (name := lead.next_generator(task, rng)) == SWEEP:
                        self._sweep(task, rng, result)
                    else:
                        self._fuzz_batch(task, name, rng, result)
            except Exception:  # one odd case must not end a night; the driver reports it
                result.fault = traceback.format_exc()
            empty += result.cases == before
            if name == SWEEP:  # a task has only one stretch
                break
            if task.replays or (self._config.repeatable and empty >= _MOST_EMPTY_BATCHES):
                break
        result.news += [
            item for fuzzer in self._fuzzers.values() for item in fuzzer.features.news()
        ]
        return result

    def judge_own_function(self, own: OwnFunction) -> tuple[Verdict | None, FuzzResult]:
        """Judge a function of the user's corpus. There is no verdict if tensorhunt has failed."""
        result, verdict = FuzzResult(), None
        try:
            verdict = self.fuzzer(own.trial.target).run_own(own, result)
        except Exception:
            result.fault = traceback.format_exc()
        return verdict, result

    def fuzzer(self, target: Target) -> TargetFuzzer:
        if target.label not in self._fuzzers:
            parts = self._config, self._executor, self._corpus, self._known
            self._fuzzers[target.label] = TargetFuzzer(target, *parts)
        return self._fuzzers[target.label]

    def _start_afresh(self) -> None:
        self._corpus, self._known = Corpus(Random(self._config.seed), self._seeds), KnownBugs()
        self._fuzzers: dict[str, TargetFuzzer] = {}
        self._executor.supported.clear()

    def _read_news(self, task: FuzzTask, result: FuzzResult) -> None:
        """News of a target waits until that runs here, since only then is its release known."""
        for item in task.news:
            if isinstance(item, CauseNews):
                self._known.learn(item)
            elif isinstance(item, CaseNews):
                self._corpus.adopt(item.label, item.kept.case, item.kept.passes)
            elif isinstance(item, SeedNews):
                self._corpus.add_seed(item.case)
            else:
                self._unread[item.label].append(item)
        for target in (task.lead, *task.followers):
            with (fuzzer := self.fuzzer(target)).charging(result):
                fuzzer.features.learn(self._unread[target.label])
                del self._unread[target.label]
                result.stats[target.label].passes.update(fuzzer.feedback.catalogue.listing.passes)

    def _fuzz_batch(self, task: FuzzTask, name: str, rng: Random, result: FuzzResult) -> None:
        """Run one generator's batch on every target, and then variants of what has passed."""
        lead, *_ = fuzzers = [self.fuzzer(target) for target in (task.lead, *task.followers)]
        filtered = lead.known_bugs.is_on
        source = self._source(task, name, rng, lead.scope(filtered=filtered))
        name, focus = source.generator, lead.feedback.focus
        with lead.timing(result, name):
            cases: Sequence[BoundedCase] = []
            with lead.charging(result), lead.spent.part(f"making {name}"):
                size = min(lead.batch_size_for(form_made_by(name)), task.cases - result.cases)
                cases = self._generate(source, int(size))
                cases = focus.worth_running(cases, name) if focus else cases
            result.cases += len(cases)
            lead.known_bugs.count_made(len(cases) or 1)  # the filter may leave nothing to make
            passed = {fuzzer: fuzzer.run(cases, source, result, filtered) for fuzzer in fuzzers}
        if not task.is_opening and lead.has_time_for_variants(name):
            with lead.spent.part(f"variants of {name}"):
                self._fuzz_variants(passed, source, result, filtered)

    def _sweep(self, task: FuzzTask, rng: Random, result: FuzzResult) -> None:
        """Run the task's stretch of the sweep on the lead. It has none before the first result."""
        if task.stretch is not None:
            lead = self.fuzzer(task.lead)
            source = self._source(task, SWEEP, rng, lead.scope(filtered=True))
            with lead.timing(result, SWEEP):
                Sweeper(lead, source, result).run(task.stretch)
            result.cases = int(min(result.cases, task.cases))

    def _source(self, task: FuzzTask, name: str, rng: Random, scope: Scope) -> CaseSource:
        lead, form = self.fuzzer(task.lead), form_made_by(name)
        kind = SOURCES.get(form, CaseSource)
        bugs = task.bugs if kind.mutates_bugs else ()
        corpus: Sequence[Any] = self._corpus.parents(form, bugs, framework_of(name))
        scope = replace(scope, corpus=corpus, opset=draw_opset(rng))
        if focus := lead.feedback.focus:
            scope = focus.aimed(scope, name, form, rng)
        if name == "mutation" and self._config.repeatable and not scope.corpus:
            name = "dense"  # or it would start from NNSmith's solver
        amortize = lead.spent.share_of(f"making {name}", name) > _MAKING_SHARE and not focus
        strict = self._config.oracle.strict
        return kind(name, rng, scope, strict, amortize, self._executor, task.lead)

    def _replay(self, task: FuzzTask, rng: Random, result: FuzzResult) -> None:
        """Run stored cases on the lead. Those with the same form and options share a batch."""
        lead, groups = self.fuzzer(task.lead), defaultdict(list)
        generators = {form_made_by(name): name for name in lead.shares}
        for kept in (kept for kept in task.replays if kept.case.form in generators):
            if isinstance(kept.case, FunctionCase) and not kept.case.is_generated:
                if adapter_for(task.lead.name).takes(kept.case):
                    lead.run_own(OwnFunction(Trial(kept.case, task.lead, kept.choices), {}), result)
            else:
                groups[generators[kept.case.form], repr(kept.choices.options)].append(kept)
        for (name, _), group in groups.items():
            source = self._source(task, name, rng, lead.scope(filtered=False))
            with lead.timing(result, "replaying"):
                made = ((source.with_bounds(kept.case), kept.choices) for kept in group)
                cases = [replace(b, choices=choices) for some, choices in made for b in some]
                result.cases += len(cases)
                lead.run(cases, source, result, filtered=False)

    def _fuzz_variants(
        self,
        passed: Mapping[TargetFuzzer, Sequence[BoundedCase]],
        source: CaseSource,
        result: FuzzResult,
        filtered: bool,
    ) -> None:
        """Run variants of what has passed, and of the corpus. The first target is the lead."""
        lead, form = next(iter(passed)), form_made_by(source.generator)
        originals: dict[BoundedCase, BoundedCase] = {}  # by variant
        kept: list[BoundedCase] = []
        most = lead.batch_size_for(form) // (_FEWER_VARIANTS if form == FunctionCase.form else 1)
        most = max(most, 1)
        with lead.timing(result, "rewriting"), lead.charging(result):
            if source.rng.random() < _CORPUS_CHANCE:
                framework = framework_of(source.generator)
                kept = source.with_bounds(self._corpus.one_to_rewrite(form, framework))
            for original in (*kept, *source.rng.sample(passed[lead], len(passed[lead]))):
                if len(originals) < most:
                    made = source.variants(original, lead.feedback.aim, result.warnings)
                    originals |= dict.fromkeys(made, original)
        with lead.timing(result, "variants"):
            for fuzzer, good in passed.items():
                own = [v for v, old in originals.items() if old in good or old in kept]
                fuzzer.run(own, source, result, filtered)

    def _generate(self, source: CaseSource, size: int) -> list[BoundedCase]:
        cases: list[BoundedCase] = []
        for _ in range(source.most_calls(size)):
            if len(cases) < size and (made := source.fresh(size - len(cases))):
                cases += made
                # NNSmith's solver is slow, and a repeatable campaign has no other parents.
                if source.generator == "nnsmith" or self._config.repeatable:
                    self._corpus.add(made[0].case)
        return cases[:size]
