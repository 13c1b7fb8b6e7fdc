"""Run one stretch of the sweep: its calls in packs, and then alone those that may be at fault."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from tensorhunt.campaign.worker.fuzzer import TargetFuzzer
from tensorhunt.campaign.worker.source import BoundedCase, CaseSource, FunctionSource
from tensorhunt.campaign.worker.tasks import FuzzResult
from tensorhunt.compilers.function.compiler import FunctionTrial
from tensorhunt.compilers.trial import Trial
from tensorhunt.functions.case import FunctionCase
from tensorhunt.functions.statements import clear_of
from tensorhunt.generators.building.packs import LoneCall, behind, packed, packs_of
from tensorhunt.generators.tasks import Sweep
from tensorhunt.triage.function.batching import _outcomes
from tensorhunt.triage.function.oracle import FunctionOracle
from tensorhunt.triage.function.reference import InvalidFunction, reference
from tensorhunt.triage.oracle.verdicts import Kind, Verdict

Pack = Sequence[LoneCall]

_PAIRS_PER_FUNCTION = 4  # a stretch has so many for each function of the compiler's usual batch
_PACKS_PER_STRETCH = 8  # if each pair gives one call
_PARTS = 4  # into which a pack is split that fails as a whole


class Sweeper:
    """Sifts packs of calls for one task. Only what a fuzzer has then confirmed is reported."""

    def __init__(self, fuzzer: TargetFuzzer, source: CaseSource, result: FuzzResult) -> None:
        assert isinstance(source, FunctionSource)
        self._fuzzer, self._source, self._result = fuzzer, source, result
        self._stats = result.stats[source.target.label]
        self._choices, self._preserves = source.draw_choices()

    def run(self, number: int) -> None:
        source, suspects = self._source, list[tuple[Pack, Pack]]()
        length = _PAIRS_PER_FUNCTION * source.compiler.functions_per_batch
        with self._fuzzer.charging(self._result):
            stretch = source.perform(Sweep(source.compiler.aims, self._preserves, number, length))
            self._result.stretches = stretch.per_round  # a stretch that makes us fail is not redone
            calls = list(filter(self._is_clear_of_known_bugs, stretch.calls))
            self._stats.swept_calls += len(calls)
            packs = packs_of(calls, length // _PACKS_PER_STRETCH)
            self._result.cases += len(packs) or 1  # or the driver would give the target up
            suspects += self.sifted(packs)
        self._confirm(suspects)
        if self._result.setback or self._result.broken:
            self._result.stretches = 0

    def sifted(self, packs: Sequence[Pack]) -> Iterator[tuple[Pack, Pack]]:
        """Yield each failing pack with the calls in it that may be at fault.

        A wrong result tells which those are. A pack that fails as a whole, or of which nothing can
        be judged, is split and run again, so that no call hides another.
        """
        while packs:
            parts: list[Pack] = []
            trials = list(map(self._trial, packs))
            for pack, trial, verdict in zip(packs, trials, self._verdicts(trials), strict=True):
                if verdict and verdict.kind is Kind.OK:
                    self._stats.count(trial.case, verdict)
                    self._stats.fired.update(self._stats.passes.intersection(verdict.fired))
                elif verdict and verdict.kind.is_mismatch:
                    yield pack, behind(pack, verdict.mismatched)
                elif len(pack) > 1:
                    parts += packs_of(pack, -(-len(pack) // _PARTS))
                elif verdict and not verdict.kind.is_bug:
                    self._stats.count(trial.case, verdict)
                else:
                    yield pack, pack
            packs = parts

    def _confirm(self, suspects: Sequence[tuple[Pack, Pack]]) -> None:
        """Have the fuzzer judge each suspect alone, and the pack itself if all of them pass."""
        alone = {
            pack_number: [self._bounded([call]) for call in calls]
            for pack_number, (_, calls) in enumerate(suspects)
        }
        passed = self._judge([case for cases in alone.values() for case in cases])
        unexplained = (suspects[n][0] for n, cases in alone.items() if {*cases} <= {*passed})
        self._judge(list(map(self._bounded, unexplained)))

    def _judge(self, cases: Sequence[BoundedCase]) -> list[BoundedCase]:
        return self._fuzzer.run(cases, self._source, self._result, filtered=True)

    def _verdicts(self, trials: Sequence[FunctionTrial]) -> list[Verdict | None]:
        """Judge packs in one batch, and confirm nothing. One that was not run has no verdict."""
        executor, references, verdicts = self._source.executor, {}, {}
        for trial in trials:
            with suppress(InvalidFunction):
                if not (expected := reference(executor, trial)).refusal:
                    references[trial] = expected
        for trial, outcome in _outcomes(executor, list(references)).items():
            with suppress(InvalidFunction):
                expected = references[trial]
                verdicts[trial] = FunctionOracle().judge_outcome(executor, trial, outcome, expected)
        return list(map(verdicts.get, trials))

    def _is_clear_of_known_bugs(self, call: LoneCall) -> bool:
        avoided = self._source.scope.avoided
        return not avoided or clear_of(case := self._case([call]), avoided) is case

    def _case(self, pack: Pack) -> FunctionCase:
        return FunctionCase(packed(pack), "torch", origin=self._source.generator)

    def _bounded(self, pack: Pack) -> BoundedCase:
        return BoundedCase(self._case(pack), {}, replace(self._choices, stage=self._stage(pack)))

    def _trial(self, pack: Pack) -> FunctionTrial:
        choices = replace(self._choices, stage=self._stage(pack))
        return Trial(self._case(pack), self._source.target, choices, self._source.strict)

    def _stage(self, pack: Pack) -> str:
        stage = self._source.compiler.stage_of_part.get(pack[0].part, "")
        return stage if self._fuzzer.may_stop_early else ""
