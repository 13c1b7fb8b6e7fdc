"""What an expert would find out about a failing trial, besides the pass to blame."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from compilers.registry import adapter_for
from compilers.tracing import Trace
from compilers.trial import Trial
from graphs.reference import evaluate
from triage.backtrace import native_backtrace
from triage.baseline import stand_ins
from triage.bench import Bench
from triage.divergence import Divergence, first_divergence
from triage.verdicts import Verdict
from triage.wrong_elements import describe


@dataclass(frozen=True)
class Explanation:
    stage: str  # where it shows: import, lowering, code generation or run
    needs_optimizer: bool  # the compiler's lowest level passes
    divergence: Divergence | None = None
    elements: tuple[str, ...] = ()  # the pattern of the wrong ones
    backtrace: str = ""
    trace: Trace = field(default_factory=Trace)

    def to_json(self) -> dict[str, Any]:
        """Without the trace, which is large, and which the bundle has."""
        facts = asdict(replace(self, trace=Trace()))
        del facts["trace"]
        return facts

    @staticmethod
    def from_json(data: Mapping[str, Any]) -> "Explanation":
        divergence = data["divergence"] and Divergence(**data["divergence"])
        return Explanation(
            **{**data, "divergence": divergence, "elements": tuple(data["elements"])}
        )


def explain(bench: Bench, trial: Trial, verdict: Verdict) -> Explanation:
    adapter, failure = adapter_for(trial.target.name), verdict.failure
    needs_optimizer = not (
        adapter.baseline_defines_meaning or bench.judge(trial.choosing(optimize=False)).kind.is_bug
    )
    found = Explanation("run", needs_optimizer, trace=bench.trace(trial))
    if failure is None:
        bounds = evaluate(trial.case, strict=bench.strict)
        divergence = first_divergence(bench, trial, verdict, bounds)
        return replace(found, divergence=divergence, elements=wrong_elements(bench, trial, verdict))
    signs = adapter.stages.items()
    shown = (stage for stage, sign in signs if re.search(sign, failure.message + failure.log))
    stage = next(shown, "lowering" if failure.stage == "build" else "run")
    backtrace = native_backtrace(bench, trial) if failure.message.startswith("killed by") else ""
    return replace(found, stage=stage, backtrace=backtrace)


def wrong_elements(bench: Bench, trial: Trial, verdict: Verdict) -> tuple[str, ...]:
    """Of the first output whose values are wrong."""
    graph = trial.case.graph
    bounds = evaluate(trial.case, strict=bench.strict, outputs_only=True)
    bounds |= stand_ins(graph, verdict.baseline)
    for name, actual in zip(graph.outputs, bench.run(trial).outputs, strict=False):
        if name in verdict.mismatched and actual is not None and actual.shape == bounds[name].shape:
            return tuple(describe(actual, bounds[name]))
    return ()
