"""Render a bug's pages from the templates."""

from compilers.registry import adapter_for
from compilers.trial import Program
from dashboards.report.diffs import pass_diffs, with_room
from dashboards.report.drawing import draw
from dashboards.report.snippets import function_snippet, snippet
from dashboards.report.templating import render
from dashboards.report.text import contrasts, facts, sentence, statements, trace_of
from functions.case import FunctionCase
from triage.findings import Bug

_DISPUTED_GRAPH = "ONNX leaves this behaviour open; the expected values are NumPy's."
_DISPUTED_FUNCTION = "It takes a NaN or a signed overflow, which the compiler may treat otherwise."


def pages(bug: Bug, program: Program) -> dict[str, str]:
    trial, explanation = bug.trial, bug.explanation
    adapter = adapter_for(trial.target.name)
    is_function = isinstance(trial.case, FunctionCase)
    script, stands_alone = (
        function_snippet(bug) if is_function else snippet(program, trial.case.inputs)
    )
    own_check = explanation and explanation.own_check and adapter.own_check(trial)
    divergence = explanation and explanation.divergence
    page = {
        "bug": bug,
        "explanation": explanation,
        "sentence": sentence(bug),
        "contrasts": contrasts(bug),
        "statements": statements(bug),
        "facts": facts(bug),
        "machine": explanation.machine if explanation else {},
        "graph": str(trial.case),
        "is_function": is_function,
        "disputed": _DISPUTED_FUNCTION if is_function else _DISPUTED_GRAPH,
        "script": script,
        "stands_alone": stands_alone,
        "own_script": own_check and snippet(own_check, trial.case.inputs)[0],
    }
    report = {
        "drawing": draw(trial.case, divergence.node if divergence else None),
        "equivalent": bug.equivalent and draw(bug.equivalent),
        "diffs": list(with_room(pass_diffs(trace_of(bug), bug.culprit))),
        "steps": trace_of(bug).steps,
        "sources": trace_of(bug).sources,
    }
    return {
        "report.html": render("report.html", **page, **report),
        "README.md": render("overview.md", **page),
        "issue.md": render(adapter.issue_template or "issue.md", **page),
    }
