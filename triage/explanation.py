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
from triage.contrast import Contrast, contrast
from triage.divergence import Divergence, first_divergence
from triage.verdicts import Verdict
from triage.wrong_elements import describe


@dataclass(frozen=True)
class Explanation:
    stage: str  # where it shows: import, lowering, code generation or run
    needs_optimizer: bool  # the compiler's lowest level passes
    divergence: Divergence | None = None
    elements: tuple[str, ...] = ()  # the pattern of the wrong ones
    contrast: Contrast | None = None
    contrast_as_found: Contrast | None = None  # reduction leaves too few elements for a pattern
    backtrace: str = ""
    machine: Mapping[str, str] = field(default_factory=dict)
    own_check: str = ""  # what the compiler's own way of comparing results says
    trace: Trace = field(default_factory=Trace)

    def to_json(self) -> dict[str, Any]:
        """Without the trace, which is large, and which the bundle has."""
        facts = asdict(replace(self, trace=Trace()))
        del facts["trace"]
        return facts

    @staticmethod
    def from_json(data: Mapping[str, Any]) -> "Explanation":
        kinds = {"divergence": Divergence, "contrast": Contrast, "contrast_as_found": Contrast}
        parts = {key: data[key] and kind(**data[key]) for key, kind in kinds.items()}
        return Explanation(**{**data, **parts, "elements": tuple(data["elements"])})


def explain(bench: Bench, trial: Trial, verdict: Verdict) -> Explanation:
    adapter, failure = adapter_for(trial.target.name), verdict.failure
    needs_optimizer = not (
        adapter.baseline_defines_meaning or bench.judge(trial.choosing(optimize=False)).kind.is_bug
    )
    machine = bench.sandbox(trial.target).machine
    found = Explanation("run", needs_optimizer, machine=machine, trace=bench.trace(trial))
    if failure is None:
        bounds = evaluate(trial.case, strict=bench.strict)
        divergence = first_divergence(bench, trial, verdict, bounds)
        elements, seen = wrong_elements(bench, trial, verdict)
        found = replace(found, divergence=divergence, elements=elements, contrast=seen)
        return replace(found, own_check=_own_check(bench, trial))
    signs = adapter.stages.items()
    shown = (stage for stage, sign in signs if re.search(sign, failure.message + failure.log))
    stage = next(shown, "lowering" if failure.stage == "build" else "run")
    backtrace = native_backtrace(bench, trial) if failure.message.startswith("killed by") else ""
    return replace(found, stage=stage, backtrace=backtrace)


def wrong_elements(
    bench: Bench, trial: Trial, verdict: Verdict
) -> tuple[tuple[str, ...], Contrast | None]:
    """Of the first output that is wrong: the pattern of its wrong values, and some of them."""
    graph = trial.case.graph
    bounds = evaluate(trial.case, strict=bench.strict, outputs_only=True)
    bounds |= stand_ins(graph, verdict.baseline)
    for name, actual in zip(graph.outputs, bench.run(trial).outputs, strict=False):
        if name in verdict.mismatched:
            seen = contrast(name, actual, bounds[name])
            return tuple(describe(actual, bounds[name]) if seen.cells else ()), seen
    return (), None


def _own_check(bench: Bench, trial: Trial) -> str:
    if not (program := adapter_for(trial.target.name).own_check(trial)):
        return ""
    outcome = bench.sandbox(trial.target).run(program, trial.case.inputs)
    return "" if outcome.failure else "passes" if all(outcome.outputs) else "fails"
