"""The worker, which generates, rewrites, runs and judges on its own. It knows nothing of Ray."""

import platform
import time
import traceback
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from importlib.metadata import version
from random import Random
from typing import Any

from campaign.config.schema import Config
from campaign.worker.corpus import Corpus
from campaign.worker.fuzzer import TargetFuzzer
from campaign.worker.source import SOURCES, BoundedCase, CaseSource
from campaign.worker.tasks import CauseNews, FeatureNews, FuzzResult, FuzzTask
from compilers.executor import Executor
from compilers.registry import why_missing
from compilers.trial import Target
from generators import form_made_by, generator_names
from generators.growth import draw_opset
from graphs.forms import AnyCase
from triage.dedup.index import BugIndex

_CORPUS_CHANCE = 0.3  # that a batch of variants has some of a case in the corpus
_MAKING_SHARE = 0.15  # of a generator's time; if making cases takes more, each one is reused


class Worker:
    """One process of a campaign, which runs the driver's fuzzing tasks and investigations."""

    def __init__(self, config: Config, seeds: Sequence[AnyCase] = ()) -> None:
        self._config, self._executor, self._known = config, Executor(), BugIndex()
        self._corpus = Corpus(Random(config.seed), seeds)
        self._fuzzers: dict[str, TargetFuzzer] = {}
        self._unread: dict[str, list[FeatureNews]] = defaultdict(list)  # by target

    def missing(self, targets: Sequence[Target], release: str) -> dict[str, str]:
        """Name the targets that this machine lacks, and why. `release` is the driver's version."""
        problem = ""
        if (own := version("tensorhunt")) != release:
            problem = f"{platform.node()} has tensorhunt {own}; install {release} there too"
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
        result, rng = FuzzResult(), Random(task.seed)
        self._read_news(task, result)  # this starts the sandboxes, which can outlast a task
        deadline, lead = time.monotonic() + task.seconds, self.fuzzer(task.lead)
        while time.monotonic() < deadline and result.cases < task.cases:
            if result.broken or result.setback or not lead.generators.shares:
                break
            try:
                self._fuzz_batch(task, rng, result)
            except Exception:  # one odd case must not end a night; the driver reports it
                result.fault = traceback.format_exc()
        result.news = [item for fuzzer in self._fuzzers.values() for item in fuzzer.features.news()]
        return result

    def fuzzer(self, target: Target) -> TargetFuzzer:
        if target.label not in self._fuzzers:
            parts = self._config, self._executor, self._corpus, self._known
            self._fuzzers[target.label] = TargetFuzzer(target, *parts)
        return self._fuzzers[target.label]

    def _read_news(self, task: FuzzTask, result: FuzzResult) -> None:
        """News of a target waits until that runs here, since only then is its release known."""
        for item in task.news:
            if isinstance(item, CauseNews):
                self._known.add(item.bug, causes=[item.cause])
            else:
                self._unread[item.label].append(item)
        for target in (task.lead, *task.followers):
            with self.fuzzer(target).charging(result):
                self.fuzzer(target).features.learn(self._unread[target.label])
                del self._unread[target.label]

    def _fuzz_batch(self, task: FuzzTask, rng: Random, result: FuzzResult) -> None:
        """Run one generator's batch on every target, and then variants of what has passed."""
        lead, *_ = fuzzers = [self.fuzzer(target) for target in (task.lead, *task.followers)]
        name, filtered = lead.generators.next(lead.spent), lead.known_bugs.is_on
        form, making = form_made_by(name), f"making {name}"
        kind = SOURCES.get(form, CaseSource)
        corpus: Sequence[Any] = self._corpus.parents(form, task.bugs if kind.mutates_bugs else ())
        scope = replace(lead.scope(filtered=filtered), corpus=corpus, opset=draw_opset(rng))
        amortize = lead.spent.share_of(making, name) > _MAKING_SHARE
        strict = self._config.oracle.strict
        source = kind(name, rng, scope, strict, amortize, self._executor, task.lead)
        with lead.timing(result, name):
            cases: list[BoundedCase] = []
            with lead.charging(result), lead.spent.part(making):
                size = min(lead.batch_size_for(form), task.cases - result.cases)
                cases = self._generate(source, int(size))
            result.cases += len(cases)
            lead.known_bugs.count_made(len(cases) or 1)  # the filter may leave nothing to make
            passed = {fuzzer: fuzzer.run(cases, source, result, filtered) for fuzzer in fuzzers}
        if lead.has_time_for_variants(name):
            with lead.spent.part(f"variants of {name}"):
                self._fuzz_variants(passed, source, result, filtered)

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
        with lead.timing(result, "rewriting"), lead.charging(result):
            if source.rng.random() < _CORPUS_CHANCE:
                kept = source.with_bounds(self._corpus.one_to_rewrite(form))
            for original in (*kept, *source.rng.sample(passed[lead], len(passed[lead]))):
                if len(originals) < lead.batch_size_for(form):
                    made = source.variants(original, lead.aim, result.warnings)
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
                if source.generator == "nnsmith":  # its solver is slow, so its cases are mutated
                    self._corpus.add(made[0].case)
        return cases[:size]
