"""Judge several trials by one compile. What fails there is run again alone, and blamed alone."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from compilers.adapter import Unsupported
from compilers.registry import adapter_for
from compilers.trial import Outcome, Trial
from graphs.bounds import Bounds
from graphs.errors import InvalidNode
from graphs.packing import merged, packed
from graphs.scope import features
from triage.bench import Bench
from triage.verdicts import Kind, Verdict, judge_outputs


@dataclass(frozen=True, eq=False)
class Member:
    trial: Trial
    bounds: Mapping[str, Bounds]


Pack = Sequence[Member]  # of one target, with the same options
Result = tuple[Trial, Verdict]
Refeed = Callable[[Pack], Iterable[Pack]]  # the same graphs with other inputs


def pack_up(bench: Bench, members: Iterable[Member], size: int) -> Iterator[Pack]:
    """A member that the compiler may well refuse stays alone: it would take its pack with it."""
    groups: dict[int, list[Member]] = defaultdict(list)
    for member in members:
        trial = member.trial
        if size > 1 and _is_likely_to_compile(bench, trial):
            groups[trial.case.graph.opset * adapter_for(trial.target.name).reads_onnx].append(
                member
            )
        else:
            yield [member]
    for group in groups.values():
        count = -(-len(group) // size)
        yield from (group[start::count] for start in range(count))


def judge_pack(bench: Bench, pack: Pack, refeed: Refeed) -> list[Result]:
    """A result for each member. If only the pack as a whole fails, it stands in for one of them."""
    verdicts = _first_verdicts(bench, pack)
    if verdicts is None:
        half = len(pack) // 2
        results = judge_pack(bench, pack[:half], refeed) + judge_pack(bench, pack[half:], refeed)
        explained = any(verdict.failure or verdict.declined for _, verdict in results)
        return results if explained else _with_whole(bench, pack, results)
    results = [(member.trial, verdict) for member, verdict in zip(pack, verdicts, strict=True)]
    suspects = _suspects(verdicts)
    if len(pack) == 1 and (suspects or not verdicts[0].elements):
        return results
    if not suspects:
        pack, suspects = _fed_until_wrong(bench, pack, refeed)
    for position in suspects:
        member = pack[position]
        results[position] = member.trial, bench.judge(member.trial, member.bounds)
    explained = not suspects or any(verdict.kind.is_bug for _, verdict in results)
    return results if explained or len(pack) == 1 else _with_whole(bench, pack, results)


def _is_likely_to_compile(bench: Bench, trial: Trial) -> bool:
    if not adapter_for(trial.target.name).runs_eagerly:
        return features(trial.case.graph) <= bench.supported[trial.target.label]
    with suppress(Unsupported):
        return not bench.run(trial.choosing(optimize=False)).failure
    return False


def _first_verdicts(bench: Bench, pack: Pack) -> list[Verdict] | None:
    """None if the pack does not run."""
    if len(pack) == 1:
        return [bench.judge(pack[0].trial, pack[0].bounds)]
    with suppress(Unsupported):
        if not (outcome := bench.run(_trial(pack).choosing(packed=True))).failure:
            supported = bench.supported[pack[0].trial.target.label]
            supported.update(*(features(member.trial.case.graph) for member in pack))
            return _verdicts(outcome, pack)
    return None


def _fed_until_wrong(bench: Bench, pack: Pack, refeed: Refeed) -> tuple[Pack, list[int]]:
    """Further inputs for the program that has just been compiled."""
    for fed in refeed(pack):
        inputs = [member.trial.case.inputs for member in fed]
        sandbox = bench.sandbox(pack[0].trial.target)
        outcome = sandbox.rerun(merged(inputs) if len(fed) > 1 else inputs[0])
        suspects = list(range(len(fed))) if outcome.failure else _suspects(_verdicts(outcome, fed))
        if suspects:
            return fed, suspects
    return pack, []


def _verdicts(outcome: Outcome, pack: Pack) -> list[Verdict]:
    outputs, verdicts = iter(outcome.outputs), []
    for member in pack:
        expected = {name: member.bounds[name] for name in member.trial.case.graph.outputs}
        verdict = judge_outputs(list(islice(outputs, len(expected))), expected)
        verdicts.append(replace(verdict, fired=outcome.fired))
    return verdicts


def _suspects(verdicts: Sequence[Verdict]) -> list[int]:
    return [position for position, verdict in enumerate(verdicts) if verdict.kind.is_bug]


def _with_whole(bench: Bench, pack: Pack, results: list[Result]) -> list[Result]:
    """A pack is a graph like any other, except that the limits were not set for its size."""
    with suppress(InvalidNode):
        trial = _trial(pack)
        verdict = bench.judge(trial := trial.on(trial.case.edited()))
        too_large = verdict.kind is Kind.TIMEOUT or verdict.detail.startswith("out of memory")
        if verdict.kind.is_bug and not too_large:
            spare = next((n for n, (_, own) in enumerate(results) if not own.kind.is_bug), None)
            return [(trial, verdict) if n == spare else own for n, own in enumerate(results)]
    return results


def _trial(pack: Pack) -> Trial:
    """Every kind of choice but the options is by the names of values."""
    trials = [member.trial for member in pack]
    kinds = {kind for trial in trials for kind in trial.choices} - {"options"}
    choices = {kind: merged([trial.choices.get(kind, {}) for trial in trials]) for kind in kinds}
    return trials[0].on(packed([trial.case for trial in trials])).choosing(**choices)
