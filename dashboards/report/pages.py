"""Render a bug's pages from the templates."""

from compilers.registry import adapter_for
from compilers.trial import Program
from dashboards.report.diffs import pass_diffs, with_room
from dashboards.report.drawing import draw
from dashboards.report.snippets import snippet
from dashboards.report.templating import render
from dashboards.report.text import contrasts, facts, sentence, statements, trace_of
from triage.findings import Bug


def pages(bug: Bug, program: Program) -> dict[str, str]:
    trial, explanation = bug.trial, bug.explanation
    adapter = adapter_for(trial.target.name)
    script, stands_alone = snippet(program, trial.case.inputs)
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
        "script": script,
        "stands_alone": stands_alone,
        "own_script": own_check and snippet(own_check, trial.case.inputs)[0],
    }
    report = {
        "drawing": draw(trial.case, divergence.node if divergence else None),
        "equivalent": bug.equivalent and draw(bug.equivalent),
        "diffs": list(with_room(pass_diffs(trace_of(bug), bug.culprit))),
        "sources": trace_of(bug).sources,
    }
    return {
        "report.html": render("report.html", **page, **report),
        "README.md": render("overview.md", **page),
        "issue.md": render(adapter.issue_template or "issue.md", **page),
    }
