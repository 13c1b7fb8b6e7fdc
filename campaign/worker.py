"""A worker generates, rewrites, runs and judges on its own. It knows nothing of Ray."""

import time
import traceback
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any

from campaign.config import Config
from campaign.steering import UNSTEERED_SHARE, Steering
from campaign.tally import Tally
from compilers.registry import why_missing
from compilers.sandbox import BrokenTarget
from compilers.trial import Target, Trial
from generators import GENERATORS
from graphs.bounds import Bounds
from graphs.case import Case
from graphs.errors import MayTrap
from graphs.feedback import Scope
from graphs.reference import evaluate
from rewriters import variants
from triage.bench import Bench
from triage.findings import Finding, make_finding
from triage.known import Known, recognize
from triage.verdicts import Verdict

# Rewriting a graph takes as long as several programs on the fastest compilers.
REWRITING_SHARE = 0.25
_REMEMBERED_PROGRAMS = 100_000


@dataclass(frozen=True)
class Slice:
    """A short turn of hunting."""

    lead: Target  # graphs are made for it
    followers: Sequence[Target]  # faster ones, which run the same graphs
    seed: str
    seconds: float
    cases: float  # at most; may be infinite
    unsupported: Mapping[str, frozenset[str]]  # by label
    known: Known


@dataclass
class Harvest:
    """What a slice came to. Its size does not grow with the number of cases."""

    cases: int = 0
    tallies: dict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    findings: dict[str, Finding] = field(default_factory=dict)  # the first of each symptom
    hits: Counter[str] = field(default_factory=Counter)  # by symptom, or by a known bug's id
    declined: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    supported: dict[str, set[str]] = field(default_factory=dict)
    broken: dict[str, str] = field(default_factory=dict)  # targets that cannot run here, and why
    fault: str = ""  # of tensorhunt's own


@dataclass(frozen=True)
class _Judged:
    """A case that is safe to run, with its bounds."""

    case: Case
    bounds: Mapping[str, Bounds]


class Worker:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._bench = Bench(strict=config.oracle.strict)
        self._seconds: dict[tuple[str, str], float] = defaultdict(float)  # by target and activity
        self._programs: set[tuple[str, str]] = set()
        self._steering = Steering()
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
        harvest, rng = Harvest(), Random(work.seed)
        deadline = time.monotonic() + work.seconds
        while time.monotonic() < deadline and harvest.cases < work.cases and not harvest.broken:
            try:
                self._hunt_once(work, rng, harvest)
            except Exception:  # one odd graph must not end a night; the driver reports it
                harvest.fault = traceback.format_exc()
        for label, supported in self._bench.supported.items():
            harvest.supported[label] = supported - self._told[label]
            self._told[label] |= supported
        return harvest

    def _hunt_once(self, work: Slice, rng: Random, harvest: Harvest) -> None:
        lead, shares = work.lead.label, self._config.generators
        name = min(
            (name for name, share in shares.items() if share),
            key=lambda name: self._seconds[lead, name] / shares[name],
        )
        steered = rng.random() >= UNSTEERED_SHARE

        def scope(target: Target) -> Scope:
            label = target.label
            declined = harvest.declined[label] - self._bench.supported[label]
            return replace(
                self._config.graph.scope(),
                unsupported=work.unsupported[label] | declined,
                avoided=self._steering.avoided(label) if steered else frozenset(),
            )

        with self._timing(lead, name):
            with self._charging(work.lead, harvest):
                family = self._family(name, scope(work.lead), lead, rng)
            harvest.cases += bool(family)
            for target in (work.lead, *work.followers):
                with self._charging(target, harvest):
                    self._try(family, target, scope(target), work.known, harvest)

    def _family(self, generator: str, scope: Scope, lead: str, rng: Random) -> list[_Judged]:
        """A new case and its variants."""
        case = GENERATORS[generator](rng, scope)
        first = case and self._with_bounds(case)
        if not first:
            return []
        spent = sum(self._seconds[lead, name] for name in self._config.generators)
        if (
            not self._config.rewrite.enabled
            or self._seconds[lead, "rewrite"] > REWRITING_SHARE * spent
        ):
            return [first]
        with self._timing(lead, "rewrite"):
            others = [self._with_bounds(variant) for variant in variants(first.case, rng, scope)]
        family = [first, *filter(None, others)]
        for other in family[1:]:
            if not all(first.bounds[n].overlaps(other.bounds[n]) for n in first.case.graph.outputs):
                raise AssertionError(
                    f"unsound rewrite by {other.case.rules} of\n{first.case.graph}"
                )
        return family

    def _with_bounds(self, case: Case) -> _Judged | None:
        try:
            return _Judged(case, evaluate(case, strict=self._bench.strict))
        except MayTrap:
            return None

    def _try(
        self,
        family: Sequence[_Judged],
        target: Target,
        scope: Scope,
        known: Known,
        harvest: Harvest,
    ) -> None:
        tally = harvest.tallies[target.label]
        fresh = [
            m for m in family if scope.admits_graph(m.case.graph) and self._is_new(target, m.case)
        ]
        tally.cases += bool(fresh)
        for member in fresh:
            trial = Trial(member.case, target)
            verdict = self._bench.judge(trial, member.bounds)
            tally.verdicts[str(verdict.kind)] += 1
            tally.version = self._bench.sandbox(target).version
            harvest.declined[target.label].update(verdict.declined)
            self._steering.ran(trial, known)
            if verdict.kind.is_bug:
                self._report(trial, verdict, known, harvest)
            if verdict.kind.is_bug or verdict.declined:
                return  # its variants would most likely say the same

    def _report(self, trial: Trial, verdict: Verdict, known: Known, harvest: Harvest) -> None:
        recognition = recognize(self._bench, trial, verdict, known)
        for bug, nodes in recognition.duplicates.items():
            harvest.hits[bug] += 1
            self._steering.struck(trial, nodes)
        if recognition.rest:
            finding = make_finding(self._bench, *recognition.rest)
            harvest.hits[finding.symptom] += 1
            harvest.findings.setdefault(finding.symptom, finding)

    def _is_new(self, target: Target, case: Case) -> bool:
        if len(self._programs) > _REMEMBERED_PROGRAMS:
            self._programs.clear()
        before = len(self._programs)
        self._programs.add((target.label, case.graph_digest))
        return len(self._programs) > before

    @contextmanager
    def _timing(self, label: str, activity: str) -> Iterator[None]:
        start = time.monotonic()
        try:
            yield
        finally:
            self._seconds[label, activity] += time.monotonic() - start

    @contextmanager
    def _charging(self, target: Target, harvest: Harvest) -> Iterator[None]:
        """Put the time on the target's account, and note if the target turns out to be broken."""
        sandbox, tally = self._bench.sandbox(target), harvest.tallies[target.label]
        start, cpu = time.monotonic(), time.process_time() + sandbox.cpu_seconds
        try:
            yield
        except BrokenTarget as error:
            harvest.broken[target.label] = str(error)
        finally:
            tally.seconds += time.monotonic() - start
            tally.cpu_seconds += time.process_time() + sandbox.cpu_seconds - cpu
