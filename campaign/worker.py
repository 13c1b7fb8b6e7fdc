"""A worker generates, rewrites, runs and judges on its own. It knows nothing of Ray."""

import time
import traceback
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import islice
from random import Random
from typing import Any

from campaign.config import Config
from campaign.feedback import NEW_SYMPTOM, Allotment, Corpus
from campaign.slices import Harvest, Slice
from campaign.steering import UNSTEERED_SHARE, Steering
from compilers.registry import adapter_for, why_missing
from compilers.sandbox import BrokenTarget
from compilers.trial import Target, Trial
from generators import GENERATORS
from generators.inputs import refed
from graphs.bounds import Bounds
from graphs.case import Case
from graphs.errors import MayTrap
from graphs.feedback import Scope
from graphs.reference import evaluate
from rewriters import variants
from triage.bench import Bench
from triage.findings import make_finding
from triage.known import recognize
from triage.verdicts import Verdict

_VARIANTS_SHARE = 0.25  # of a target's time, for making and running them
_FEEDING_SHARE = 0.2  # of a program's time, for further input sets; there always is one
_MOST_INPUT_SETS = 16
_REMEMBERED_PROGRAMS = 100_000


@dataclass(frozen=True)
class _Judged:
    """A case that is safe to run, with its bounds."""

    case: Case
    bounds: Mapping[str, Bounds]


@dataclass(frozen=True)
class _Turn:
    work: Slice
    rng: Random
    harvest: Harvest


class Worker:
    def __init__(self, config: Config, seeds: Sequence[Case] = ()) -> None:
        self._config = config
        self._bench = Bench(strict=config.oracle.strict)
        self._corpus, self._steering = Corpus(Random(config.seed), seeds), Steering()
        self._allotments: dict[str, Allotment] = defaultdict(lambda: Allotment(config.generators))
        self._symptoms: set[str] = set()
        self._programs: set[tuple[str, str]] = set()
        self._told: dict[str, set[str]] = defaultdict(set)

    def missing(self, targets: Sequence[Target]) -> dict[str, str]:
        """The targets that this machine lacks, and why."""
        return {target.label: why for target in targets if (why := why_missing(target))}

    def perform(
        self, task: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any]
    ) -> Any:
        return task(self._bench, *args, **kwargs)

    def close(self) -> None:
        self._bench.close()

    def hunt(self, work: Slice) -> Harvest:
        harvest = Harvest()
        turn, deadline = _Turn(work, Random(work.seed), harvest), time.monotonic() + work.seconds
        while time.monotonic() < deadline and harvest.cases < work.cases and not harvest.broken:
            try:
                self._hunt_once(turn)
            except Exception:  # one odd graph must not end a night; the driver reports it
                harvest.fault = traceback.format_exc()
        for label, supported in self._bench.supported.items():
            harvest.supported[label] = supported - self._told[label]
            self._told[label] |= supported
        return harvest

    def _hunt_once(self, turn: _Turn) -> None:
        work, lead = turn.work, turn.work.lead
        allotment, steered = self._allotments[lead.label], turn.rng.random() >= UNSTEERED_SHARE
        name, scope = allotment.next(), self._scope(turn, lead, steered)
        with self._timing(turn, name):
            with self._charging(turn, lead):
                scope = replace(scope, corpus=self._corpus.parents(work.bugs))
                case = GENERATORS[name](turn.rng, scope)
                first = case and self._with_bounds(case)
            if not first:
                return
            turn.harvest.cases += 1
            if name == "nnsmith":  # one solve, many cases
                self._corpus.add(first.case)
            passed = [t for t in (lead, *work.followers) if self._try(turn, first, t, steered)]
        spent = allotment.seconds
        due = spent["rewriting"] + spent["variants"] <= _VARIANTS_SHARE * sum(spent.values())
        if self._config.rewrite.enabled and due and lead in passed:
            with self._timing(turn, "rewriting"), self._charging(turn, lead):
                others = self._variants(first, turn.rng, scope)
            with self._timing(turn, "variants"):
                for other in others:  # after one failure the rest would most likely say the same
                    passed = [t for t in passed if self._try(turn, other, t, steered)]

    def _scope(self, turn: _Turn, target: Target, steered: bool) -> Scope:
        label = target.label
        declined = turn.harvest.declined[label] - self._bench.supported[label]
        return replace(
            self._config.graph.scope(),
            unsupported=turn.work.unsupported[label] | declined,
            avoided=self._steering.avoided(label) if steered else frozenset(),
        )

    def _variants(self, first: _Judged, rng: Random, scope: Scope) -> list[_Judged]:
        found = list(filter(None, map(self._with_bounds, variants(first.case, rng, scope))))
        graph = first.case.graph
        for other in found:
            if not all(first.bounds[name].overlaps(other.bounds[name]) for name in graph.outputs):
                raise AssertionError(f"unsound rewrite by {other.case.rules} of\n{graph}")
        return found

    def _with_bounds(self, case: Case) -> _Judged | None:
        with suppress(MayTrap):
            return _Judged(case, evaluate(case, strict=self._bench.strict))
        return None

    def _try(self, turn: _Turn, member: _Judged, target: Target, steered: bool) -> bool:
        """Whether it ran, and showed no bug."""
        case, label = member.case, target.label
        with self._charging(turn, target):
            scope = self._scope(turn, target, steered)
            if not scope.admits_graph(case.graph) or not self._is_new(target, case):
                return False
            trial = Trial(case, target, adapter_for(target.name).choose(case, target, turn.rng))
            start = time.monotonic()
            verdict = self._bench.judge(trial, member.bounds)
            if not verdict.kind.is_bug and verdict.elements:
                reward = self._corpus.appraise(label, case, verdict.fired)
                self._allotments[turn.work.lead.label].rewards[case.origin] += reward
                trial, verdict = self._feed_again(trial, verdict, turn.rng, start)
            tally = turn.harvest.tallies[label]
            tally.cases += not case.rules
            tally.verdicts[str(verdict.kind)] += 1
            tally.version = self._bench.sandbox(target).version
            turn.harvest.declined[label].update(verdict.declined)
            self._steering.ran(trial, turn.work.known)
            if verdict.kind.is_bug:
                self._report(turn, trial, verdict)
            return not verdict.kind.is_bug and not verdict.declined
        return False  # the target is broken

    def _feed_again(
        self, trial: Trial, verdict: Verdict, rng: Random, start: float
    ) -> tuple[Trial, Verdict]:
        """More input sets for the program that has just been compiled."""
        deadline = time.monotonic() + _FEEDING_SHARE * (time.monotonic() - start)
        for case in islice(refed(trial.case, rng), _MOST_INPUT_SETS):
            other = self._with_bounds(case)
            if other and not self._bench.passes_again(trial.on(case), other.bounds):
                again = self._bench.judge(trial.on(case), other.bounds)
                return (trial.on(case), again) if again.kind.is_bug else (trial, verdict)
            if time.monotonic() > deadline:
                break
        return trial, verdict

    def _report(self, turn: _Turn, trial: Trial, verdict: Verdict) -> None:
        harvest, case = turn.harvest, trial.case
        recognition = recognize(self._bench, trial, verdict, turn.work.known)
        for bug, nodes in recognition.duplicates.items():
            harvest.hits[bug][case.maker] += 1
            self._steering.struck(trial, nodes)
        if recognition.rest:
            finding = make_finding(self._bench, *recognition.rest)
            harvest.hits[finding.symptom][case.maker] += 1
            harvest.findings.setdefault(finding.symptom, finding)
            if finding.symptom not in self._symptoms:
                self._symptoms.add(finding.symptom)
                self._allotments[turn.work.lead.label].rewards[case.origin] += NEW_SYMPTOM

    def _is_new(self, target: Target, case: Case) -> bool:
        if len(self._programs) > _REMEMBERED_PROGRAMS:
            self._programs.clear()
        before = len(self._programs)
        self._programs.add((target.label, case.graph_digest))
        return len(self._programs) > before

    @contextmanager
    def _timing(self, turn: _Turn, activity: str) -> Iterator[None]:
        label, start = turn.work.lead.label, time.monotonic()
        try:
            yield
        finally:
            spent = time.monotonic() - start
            self._allotments[label].seconds[activity] += spent
            activities = turn.harvest.tallies[label].activities
            activities[activity] = activities.get(activity, 0) + spent

    @contextmanager
    def _charging(self, turn: _Turn, target: Target) -> Iterator[None]:
        """Put the time on the target's account, and note if the target turns out to be broken."""
        sandbox, tally = self._bench.sandbox(target), turn.harvest.tallies[target.label]
        start, cpu = time.monotonic(), time.process_time() + sandbox.cpu_seconds
        try:
            yield
        except BrokenTarget as error:
            turn.harvest.broken[target.label] = str(error)
        finally:
            tally.seconds += time.monotonic() - start
            tally.cpu_seconds += time.process_time() + sandbox.cpu_seconds - cpu
