"""A bug's explanation, as statements and as files."""

import difflib
import re
from dataclasses import dataclass
from itertools import pairwise

from compilers.tracing import Trace
from dashboards.templating import render
from triage.findings import Bug

_FUSED = "; making the values before it outputs cures it, so they are fused into the fault"


@dataclass(frozen=True)
class PassDiff:
    name: str
    text: str  # unified; empty if the pass failed
    blamed: bool


def statements(bug: Bug) -> dict[str, str]:
    explanation, found = bug.explanation, {}
    if bug.culprit:
        those = "it" if len(bug.culprit) == 1 else "them together"
        found["Culprit"] = f"{' + '.join(bug.culprit)} (disabling {those} cures it)"
    if explanation is None:
        return found
    if not bug.culprit and explanation.needs_optimizer:
        found["Culprit"] = "an optimization that cannot be disabled by itself"
    elif not bug.culprit:
        found["Culprit"] = f"also fails unoptimized (stage: {explanation.stage})"
    if where := explanation.divergence:
        found["First divergence"] = f"{where.op}: {where.detail}{_FUSED * where.fused}"
    if explanation.elements:
        found["Wrong elements"] = "; ".join(explanation.elements)
    return found


def pass_diffs(bug: Bug) -> list[PassDiff]:
    diffs = []
    for before, after in pairwise(_trace(bug).steps):
        lines = difflib.unified_diff(
            before.ir.splitlines(),
            after.ir.splitlines() if after.ir else before.ir.splitlines(),
            f"before {after.name}",
            f"after {after.name}",
            lineterm="",
        )
        diffs.append(PassDiff(after.name, "\n".join(lines), after.name in bug.culprit))
    return diffs


def explanation_files(bug: Bug) -> dict[str, str]:
    trace, files = _trace(bug), {}
    for number, step in enumerate(trace.steps):
        files[f"passes/{number:02}-{_file_name(step.name)}.txt"] = step.ir or "The pass failed.\n"
    if diffs := [diff.text for diff in pass_diffs(bug) if diff.text]:
        files["passes.diff"] = "\n".join(diffs) + "\n"
    files |= {f"generated/{_file_name(name)}": text for name, text in trace.sources.items()}
    if bug.explanation and bug.explanation.backtrace:
        files["backtrace.txt"] = bug.explanation.backtrace + "\n"
    if bug.verdict.failure and bug.verdict.failure.kind != "error":
        files["debug.gdb"] = render("debug.gdb", bug=bug)
    return files


def _trace(bug: Bug) -> Trace:
    return bug.explanation.trace if bug.explanation else Trace()


def _file_name(name: str) -> str:
    return re.sub(r"[^\w.-]", "_", name)[:100]
