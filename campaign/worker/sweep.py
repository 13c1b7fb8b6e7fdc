"""Run one stretch of the sweep: its calls in packs, and then alone those that may be at fault."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from tensorhunt.campaign.worker.fuzzer import TargetFuzzer
from tensorhunt.campaign.worker.source import BoundedCase, CaseSource, FunctionSource
from tensorhunt.campaign.worker.tasks import FuzzResult
from tensorhunt.compilers.function.compiler import FunctionTrial
from tensorhunt.compilers.trial import Trial
from tensorhunt.functions.case import FunctionCase
from tensorhunt.functions.statements import clear_of
from tensorhunt.generators.building.packs import LoneCall, Stretch, behind, packed, packs_of
from tensorhunt.generators.tasks import Sweep
from tensorhunt.triage.function.batching import screen
from tensorhunt.triage.oracle.verdicts import Kind

Pack = Sequence[LoneCall]

_PAIRS_PER_FUNCTION = 3  # a stretch has so many for each function of the compiler's usual batch
# This makes packs of 16 calls on Inductor. A call alone costs twice as much, and larger packs
# save no more.
_PACKS_PER_STRETCH = 6
_PARTS = 4  # into which a pack is split that fails as a whole


class Suspicion(NamedTuple):
    """A pack that has failed, and the calls in it that may be at fault."""

    pack: Pack
    calls: Pack
    is_mismatch: bool


class Sweeper:
    """Sifts packs of calls for one task. Only what a fuzzer has then confirmed is reported."""

    def __init__(self, fuzzer: TargetFuzzer, source: CaseSource, result: FuzzResult) -> None:
        assert isinstance(source, FunctionSource)
        self._fuzzer, self._source, self._result = fuzzer, source, result
        self._stats = result.stats[source.target.label]
        self._choices, self._preserves = source.draw_choices()

    def run(self, number: int) -> None:
        """Run a stretch, and say in the result that it is done unless something has gone wrong."""
        source, result = self._source, self._result
        length = _PAIRS_PER_FUNCTION * source.compiler.functions_per_batch
        stretch = Stretch([], 0)
        with self._fuzzer.charging(result):
            stretch = source.perform(Sweep(source.compiler.aims, self._preserves, number, length))
        calls = filter(self._is_clear_of_known_bugs, stretch.calls)
        self.run_packs(packs := packs_of(calls, length // _PACKS_PER_STRETCH))
        if not (result.setback or result.broken):
            result.stretches = stretch.per_round
            result.cases += len(packs) or 1  # or the driver would give the target up

    def run_packs(self, packs: Sequence[Pack]) -> None:
        """Sift the packs, judge each suspected call alone, and judge a pack if all of those pass.

        Calls of the same operators that fail alike would have one symptom, so one stands for all.
        """
        suspicions: list[Suspicion] = []
        with self._fuzzer.charging(self._result):
            suspicions += self._sifted(packs)
            self._stats.swept_calls += sum(map(len, packs))
        alone: dict[object, BoundedCase] = {}

        def standing_for(suspicion: Suspicion) -> set[BoundedCase]:
            cases = (self._bounded([call]) for call in suspicion.calls)
            return {alone.setdefault((b.case.features, suspicion.is_mismatch), b) for b in cases}

        suspected = [(suspicion.pack, standing_for(suspicion)) for suspicion in suspicions]
        passed = set(self._judge(list(alone.values())))
        self._judge([self._bounded(pack) for pack, cases in suspected if cases <= passed])

    def _sifted(self, packs: Sequence[Pack]) -> Iterator[Suspicion]:
        """Count the packs that pass, and yield what is known of the others.

        A wrong result tells which call it is of. A pack that fails as a whole, or of which nothing
        can be judged, is split and run again, so that no call hides another.
        """
        while packs:
            parts: list[Pack] = []
            trials = list(map(self._trial, packs))
            verdicts = screen(self._source.executor, trials)
            for pack, trial, verdict in zip(packs, trials, verdicts, strict=True):
                if verdict and verdict.kind.is_mismatch:
                    yield Suspicion(pack, behind(pack, verdict.mismatched), is_mismatch=True)
                elif len(pack) > 1 and not (verdict and verdict.kind is Kind.OK):
                    parts += packs_of(pack, -(-len(pack) // _PARTS))
                elif not verdict or verdict.kind.is_bug:
                    yield Suspicion(pack, pack, is_mismatch=False)
                else:
                    self._fuzzer.count(trial.case, verdict, self._result)
                    self._stats.fired.update(self._stats.passes.intersection(verdict.fired))
            packs = parts

    def _judge(self, cases: Sequence[BoundedCase]) -> list[BoundedCase]:
        return self._fuzzer.run(cases, self._source, self._result, filtered=True)

    def _is_clear_of_known_bugs(self, call: LoneCall) -> bool:
        avoided = self._source.scope.avoided
        return not avoided or clear_of(case := self._case([call]), avoided) is case

    def _case(self, pack: Pack) -> FunctionCase:
        return FunctionCase(packed(pack), "torch", origin=self._source.generator)

    def _bounded(self, pack: Pack) -> BoundedCase:
        stage = self._source.compiler.stage_of_part.get(pack[0].part, "")
        choices = replace(self._choices, stage=stage if self._fuzzer.may_stop_early else "")
        return BoundedCase(self._case(pack), {}, choices)

    def _trial(self, pack: Pack) -> FunctionTrial:
        bounded = self._bounded(pack)
        assert bounded.choices is not None
        return Trial(bounded.case, self._source.target, bounded.choices, self._source.strict)
