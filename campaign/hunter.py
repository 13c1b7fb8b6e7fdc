"""A worker's side of one target: it runs batches there, keeps the accounts, and learns."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from campaign.config import Config
from campaign.feedback import NEW_SYMPTOM, Allotment, Corpus
from campaign.slices import Support, Turn
from campaign.steering import Steering
from campaign.supply import Batch, Bounded, Supply
from compilers.registry import adapter_for
from compilers.sandbox import BrokenTarget, Setback
from compilers.trial import Target, Trial
from graphs.case import Case
from graphs.scope import Scope, features
from triage.bench import Bench
from triage.findings import make_finding
from triage.known import recognize
from triage.packs import Member, Pack, Result, judge_pack, pack_up
from triage.verdicts import Verdict

_FEEDING_SHARE = 0.04  # of the target's time, for further input sets
_ASKING_SHARE = 0.05  # and for asking which member of a pack made a rare pass fire
_RESCHEDULING_SHARE = 0.25  # and for further schedules
_QUICK_PACK_SECONDS = 0.5  # a slower one is not worth asking
_REMEMBERED = 100_000  # programs, and symptoms


class Hunter:
    def __init__(self, target: Target, config: Config, bench: Bench, corpus: Corpus) -> None:
        self._target, self._adapter = target, adapter_for(target.name)
        self._wanted = self._adapter.narrowed(config.graph.scope())
        self._bench, self._corpus = bench, corpus
        self._seen: set[str] = set()
        self._sandbox, self._supported = bench.sandbox(target), bench.supported[target.label]
        self._declined: set[str] = set()
        self._told: dict[bool, set[str]] = {True: set(), False: set()}
        self.allotment, self.steering = Allotment(config.generators), Steering()
        self.pack_size = self._adapter.batch_size  # it falls while packs fail, and recovers

    def scope(self, steered: bool, corpus: Sequence[Case] = (), opset: int | None = None) -> Scope:
        return replace(
            self._wanted,
            unsupported=frozenset(self._declined - self._supported),
            avoided=self.steering.avoided if steered else frozenset(),
            corpus=corpus,
            opset=opset,
        )

    def hear(self, facts: Iterable[Support]) -> None:
        """Other nodes may have other releases, whose facts do not hold here."""
        version = self._sandbox.version
        for fact in facts:
            if fact.version == version:
                (self._supported if fact.ran else self._declined).add(fact.feature)
                self._told[fact.ran].add(fact.feature)

    def tell(self) -> Iterator[Support]:
        """What it has learned since it was last asked."""
        for ran, held in ((True, self._supported), (False, self._declined)):
            for feature in held - self._told[ran]:
                self._told[ran].add(feature)
                yield Support(self._target.label, self._sandbox.version, feature, ran)

    def run(self, turn: Turn, batch: Batch, supply: Supply, steered: bool) -> list[Bounded]:
        """Returns those that ran, and showed no bug."""
        passed = []
        with self.charging(turn):
            scope = self.scope(steered)
            new = [b for b in batch if scope.admits_graph(b.case.graph) and self._is_new(b.case)]
            members = dict(zip(self._members(turn, new), new, strict=True))
            hopeful = (member for member in members if not self._is_declined(member))
            for pack in pack_up(self._bench, hopeful, self.pack_size):
                for member, result in zip(pack, self._judge(pack, supply), strict=True):
                    self._count(turn, member.trial, result[1])
                    if result[1].kind.is_bug:
                        self._report(turn, *result)
                    elif not result[1].declined:
                        passed.append(members[member])
                        self._reschedule(turn, member)
        return passed

    @contextmanager
    def timing(self, turn: Turn, activity: str) -> Iterator[None]:
        """Of the slices that this target leads."""
        start = time.monotonic()
        try:
            yield
        finally:
            spent = time.monotonic() - start
            self.allotment.seconds[activity] += spent
            activities = turn.harvest.tallies[self._target.label].activities
            activities[activity] = activities.get(activity, 0) + spent

    @contextmanager
    def charging(self, turn: Turn) -> Iterator[None]:
        """Put the time on the target's account, and note if the target turns out to be broken."""
        label, sandbox = self._target.label, self._sandbox
        tally, start, waited = turn.harvest.tallies[label], time.monotonic(), sandbox.seconds
        cpu = time.process_time() + sandbox.cpu_seconds
        try:
            yield
        except Setback as error:
            turn.harvest.setback = str(error)
        except BrokenTarget as error:
            turn.harvest.broken[label] = str(error)
        finally:
            tally.seconds += time.monotonic() - start
            tally.compiler_seconds += sandbox.seconds - waited
            tally.cpu_seconds += time.process_time() + sandbox.cpu_seconds - cpu

    def _is_declined(self, member: Member) -> bool:
        """An earlier member of its batch may have shown that it will be."""
        return not features(member.trial.case.graph) & self._declined <= self._supported

    def _members(self, turn: Turn, batch: Batch) -> list[Member]:
        """They may share a compile, so all take the options that were chosen for the first."""
        chosen = [self._adapter.choose(b.case, self._target, turn.rng) for b in batch]
        shared = {k: v for first in chosen[:1] for k, v in first.items() if k == "options"}
        own = ({k: v for k, v in choices.items() if k != "options"} for choices in chosen)
        return [
            Member(Trial(bounded.case, self._target, choices | shared), bounded.bounds)
            for bounded, choices in zip(batch, own, strict=True)
        ]

    def _judge(self, pack: Pack, supply: Supply) -> list[Result]:
        start = time.monotonic()
        results = judge_pack(self._bench, pack, partial(self._refed, supply))
        is_quick = time.monotonic() - start < _QUICK_PACK_SECONDS
        if any(verdict.failure and verdict.kind.is_bug for _, verdict in results):
            self.pack_size = max(self.pack_size * 3 // 4, 1)
        else:
            self.pack_size = min(self.pack_size + 1, self._adapter.batch_size)
        label, passing = self._target.label, [r for r in results if not r[1].kind.is_bug]
        if len(pack) > 1 and is_quick:
            rare = any(self._corpus.is_rare(label, verdict.fired) for _, verdict in passing)
            if not (rare and self.allotment.is_within(_ASKING_SHARE, "asking")):
                return results
            with self.allotment.part("asking"):
                passing = [
                    (t, replace(v, fired=self._bench.run(t).fired)) for t, v in passing if v.fired
                ]
        for trial, verdict in passing:
            self._reward(trial.case, self._corpus.appraise(label, trial.case, verdict.fired))
        return results

    def _reschedule(self, turn: Turn, member: Member) -> None:
        """Other schedules are variants of a graph that passes, and no further programs."""
        case = member.trial.case
        for _ in range(self._adapter.schedules - 1):
            if self.allotment.is_within(_RESCHEDULING_SHARE, "rescheduling"):
                trial = Trial(
                    case, self._target, self._adapter.choose(case, self._target, turn.rng)
                )
                with self.allotment.part("rescheduling"):
                    verdict = self._bench.judge(trial, member.bounds)
                if verdict.kind.is_bug:
                    self._report(turn, trial, verdict)

    def _refed(self, supply: Supply, pack: Pack) -> Iterator[Pack]:
        rounds = supply.refed(pack)
        while self.allotment.is_within(_FEEDING_SHARE, "feeding"):
            with self.allotment.part("feeding"):
                if not (fed := next(rounds, None)):
                    return
                yield fed

    def _count(self, turn: Turn, trial: Trial, verdict: Verdict) -> None:
        tally = turn.harvest.tallies[self._target.label]
        tally.count(trial.case, verdict.kind)
        tally.versions.add(self._sandbox.version)
        self._declined.update(verdict.declined)
        self.steering.ran(trial.case.graph)

    def _report(self, turn: Turn, trial: Trial, verdict: Verdict) -> None:
        harvest, case = turn.harvest, trial.case
        recognition = recognize(self._bench, trial, verdict, turn.known)
        for bug, nodes in recognition.duplicates.items():
            harvest.repeats[bug, self._sandbox.version][case.maker] += 1
            self.steering.struck(case.graph, nodes)
        if recognition.rest:
            finding = make_finding(self._bench, *recognition.rest)
            harvest.hits[finding.symptom][case.maker] += 1
            harvest.findings.setdefault(finding.symptom, finding)
            self._reward(case, NEW_SYMPTOM * self._is_first(finding.symptom))

    def _reward(self, case: Case, reward: float) -> None:
        self.allotment.rewards[case.origin] += reward

    def _is_new(self, case: Case) -> bool:
        return self._is_first(case.graph_digest)

    def _is_first(self, key: str) -> bool:
        if len(self._seen) > _REMEMBERED:
            self._seen.clear()
        before = len(self._seen)
        self._seen.add(key)
        return len(self._seen) > before
