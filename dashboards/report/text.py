"""Put what is known of a bug into words, for its pages and for the terminal."""

import ast
import json
import re
from collections.abc import Sequence

from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.tracing import Step, Trace
from tensorhunt.dashboards.report.diffs import pass_diffs
from tensorhunt.dashboards.report.sources import source_link
from tensorhunt.dashboards.report.templating import render, without_installation, without_paths
from tensorhunt.functions.case import FunctionCase
from tensorhunt.graphs.forms import AnyCase
from tensorhunt.triage.diagnose.gpu import GpuRun
from tensorhunt.triage.findings import Bug
from tensorhunt.triage.oracle.verdicts import Verdict

_FUSED = "; making the values before it outputs cures it, so they are fused into the fault"
_MOST_QUOTED = 600  # characters
_STATES = {True: "fails", False: "passes", None: "cannot tell"}
_SHARING = {
    True: "{} on a CPU fails in the same way, so it is one bug",
    False: "{} on a CPU passes this case",
    None: "not known, since {} on a CPU could not run this case here, or failed in another way",
}
_BY_EVIDENCE = {
    "raised": "{} raises the error",
    "edit": "{}; it passes if this edit of the graph is skipped",
    "culprit": "{}, the code of the culprit",
    "ran": "perhaps {}, which the failing case runs more than its passing neighbours do",
}
_DISPUTED_GRAPH = "ONNX leaves this behaviour open; the expected values are NumPy's."
_DISPUTED_FUNCTION = "It takes a NaN or a signed overflow, which the compiler may treat otherwise."


def sentence(bug: Bug) -> str:
    """Say in one sentence what is wrong."""
    return f"{bug.trial.target.name} {bug.finding.version}: {bug.headline.statement}."


def dispute(bug: Bug) -> str:
    """Say why a disputed bug may be no bug."""
    usual = _DISPUTED_FUNCTION if isinstance(bug.trial.case, FunctionCase) else _DISPUTED_GRAPH
    return f"{bug.dispute}." if bug.dispute else usual


def contrasts(bug: Bug) -> Sequence[Sequence[str]]:
    """List a few results, each with what was expected and what came."""
    if bug.explanation and bug.explanation.contrast:
        return bug.explanation.contrast.samples
    case, verdict = bug.trial.case, bug.verdict
    detail = without_installation(verdict.detail)
    if isinstance(case, FunctionCase):
        demands = json.loads(verdict.demands or "{}") if verdict.kind.is_mismatch else {}
        rows = [
            [name, wanted["text"], wanted.get("seen", detail)] for name, wanted in demands.items()
        ]
        return rows or [["result", "what it returns uncompiled", detail]]
    types = ", ".join(map(case.type_of, case.outputs[:4]))
    return [["result", types if verdict.failure else "within the bounds", detail]]


def statements(bug: Bug) -> dict[str, str]:
    """Describe the culprit, the first wrong value, the wrong elements and the workaround."""
    explanation, found = bug.explanation, {}
    is_function = isinstance(bug.trial.case, FunctionCase)
    if bug.interpreted:
        found["Found"] = adapter_for(bug.trial.target.name).interpreter_note(bug.interpreted)
    if bug.on_gpu:
        found["On a GPU"] = on_gpu(bug.on_gpu, bug.verdict)
    for name, is_shared in bug.shared_with.items():
        if name == "inductor":
            found["C++ kernels"] = _SHARING[is_shared].format(name)
    if bug.link != bug.trial.target.name:
        found["Link"] = f"{bug.link} is the part of the chain that is at fault"
    if bug.trigger.needs:
        found["It needs"] = f"that {bug.trigger}"
    if bug.trigger.spares:
        found["It does not depend on"] = ", ".join(bug.trigger.spares)
    if explanation and explanation.own_code:
        found["Your code"] = f"it passes without {explanation.own_code}"
    elif explanation and is_function:
        found["Stage"] = f"{explanation.stage} is the first that fails"
    if bug.culprit:
        those = "it" if len(bug.culprit) == 1 else "them together"
        found["Culprit"] = f"{' + '.join(bug.culprit)} (disabling {those} cures it)"
        if all(map(adapter_for(bug.trial.target.name).only_exposes, bug.culprit)):
            found["Culprit"] = f"not known; disabling {' + '.join(bug.culprit)} only hides it"
    if explanation is None:
        return found
    if not bug.culprit and is_function:
        found["Culprit"] = "no pass, lowering or switch that was tried cures it"
    elif not bug.culprit and explanation.needs_optimizer:
        found["Culprit"] = "an optimization that cannot be disabled by itself"
    elif not bug.culprit:
        found["Culprit"] = f"{_without_optimizer(bug)} (stage: {explanation.stage})"
    if first := explanation.divergence:
        heading = "Fails at" if bug.verdict.failure else "First divergence"
        found[heading] = f"{first.where}: {first.detail}{_FUSED if first.fused else ''}"
    if bug.verdict.undefined:
        found["Not judged"] = "; ".join(bug.verdict.undefined)
    if explanation.elements:
        found["Wrong elements"] = "; ".join(explanation.elements)
    adapter = adapter_for(bug.trial.target.name)
    ways = [adapter.switch(bug.culprit)] if adapter.has_switch(bug.culprit) else []
    ways += [_workaround(bug.trial.case, bug.equivalent)] if bug.equivalent else []
    if ways:
        found["Workaround"] = "; or ".join(ways)
    return found


def on_gpu(run: GpuRun, verdict: Verdict) -> str:
    """Say what a real GPU did with a bug that was found on an interpreter."""
    place, detail = f"{run.gpu or 'a GPU'}, with {run.version}", without_paths(run.detail)
    if run.agrees is None:
        return f"not known ({detail:.{_MOST_QUOTED}})"
    if run.agrees:
        return f"it fails too, on {place}"
    by_chance = "; a GPU shows such a fault only by chance" if verdict.may_hide_on_a_gpu else ""
    return f"it passed on {place}{by_chance}"


def _without_optimizer(bug: Bug) -> str:
    """Say what has been run, of a bug that no pass is to blame for."""
    adapter, trial = adapter_for(bug.trial.target.name), bug.trial
    has_mode = adapter.has_unoptimized_mode and not adapter.baseline_defines_meaning
    if has_mode and adapter.program_of(trial) != adapter.program_of(trial.choosing(optimize=False)):
        return "also fails unoptimized"
    return "no pass that can be disabled cures it" if adapter.passes else "no pass can be disabled"


def _workaround(case: AnyCase, equivalent: AnyCase) -> str:
    """Quote the lines in which a passing equivalent differs from the case."""
    before, after = (_stripped_lines(some) for some in (case, equivalent))
    new = "; ".join(line for line in after if line not in before)
    old = "; ".join(line for line in before if line not in after)
    if not (new and old):
        return f"add {new:.{_MOST_QUOTED}}" if new else f"remove {old:.{_MOST_QUOTED}}"
    return f"write {new:.{_MOST_QUOTED}} in place of {old:.{_MOST_QUOTED}}"


def _stripped_lines(case: AnyCase) -> list[str]:
    """List the lines, each of which holds a whole statement."""
    text = ast.unparse(case.tree) if isinstance(case, FunctionCase) else str(case)
    return [line.strip() for line in text.splitlines()]


def site_statements(bug: Bug) -> dict[str, str]:
    """Say where in the compiler's own code the bug lies, and on what evidence."""
    if not bug.site:
        return {}
    return {
        "Site": _BY_EVIDENCE[bug.site.evidence].format(bug.site),
        "Source": source_link(bug, bug.site),
        "Other candidates": ", ".join(map(str, bug.sites[1:])),
    }


def facts(bug: Bug) -> dict[str, str]:
    """Describe where the bug lies, and how it was found, reduced and confirmed, by heading."""
    target, found = bug.trial.target, bug.finding.trial.case
    hits, runs = bug.reproduced
    options = bug.trial.options
    effort = f"from {found.length} to {bug.trial.case.length} {found.unit}s in {bug.runs} runs"
    effort += "" if bug.minimal else " (not finished)"
    device = f"an interpreter, as {bug.interpreted}" if bug.interpreted else target.device
    said = {
        **site_statements(bug),
        "Compiler": f"{target.name} {bug.finding.version} on {device}",
        "Options": ", ".join(f"{key}={value}" for key, value in options.items()),
        "Setup": str(target.setup or ""),
        "Disabled passes": ", ".join(bug.trial.disabled),
        "Reproduced": f"{hits} of {runs} fresh processes" if runs else "",
        "Other compilers": ", ".join(f"{label}: {kind}" for label, kind in bug.witnesses.items()),
        "Builds": ", ".join(f"{label}: {_STATES[fails]}" for label, fails in bug.builds.items()),
        "Reduced": effort if bug.runs else "",
        "Found by": ", then ".join([found.origin, *found.rules]),
        "From a window of": found.cut_from,
    }
    return {name: value for name, value in said.items() if value}


def explanation_files(bug: Bug) -> dict[str, str]:
    trace, files = trace_of(bug), {}
    for number, step in enumerate(trace.steps):
        files[f"passes/{number:02}-{_file_name(step.name)}.txt"] = step.ir or "The pass failed.\n"
    if diffs := [diff.unified for diff in pass_diffs(trace, bug.culprit) if diff.unified]:
        files["passes.diff"] = "\n".join(diffs) + "\n"
    files |= {f"generated/{_file_name(name)}": text for name, text in trace.sources.items()}
    if bug.explanation and bug.explanation.backtrace:
        files["backtrace.txt"] = without_paths(bug.explanation.backtrace) + "\n"
    if bug.verdict.failure and bug.verdict.failure.kind != "error":
        files["debug.gdb"] = render("debug.gdb", bug=bug)
    return files


def trace_of(bug: Bug) -> Trace:
    """Return the passes and the generated source, without the folders of this machine."""
    trace = bug.explanation.trace if bug.explanation else Trace()
    steps = [Step(step.name, without_installation(step.ir)) for step in trace.steps]
    sources = {name: without_installation(text) for name, text in trace.sources.items()}
    return Trace(steps, sources)


def _file_name(name: str) -> str:
    return re.sub(r"[^\w.-]", "_", name)[:100]
