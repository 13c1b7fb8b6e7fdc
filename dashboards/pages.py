"""A bundle's pages for people: the report, the overview that MLflow shows, and a draft to file."""

from compilers.registry import adapter_for
from compilers.trial import Program
from dashboards.diffs import pass_diffs, with_room
from dashboards.drawing import draw
from dashboards.explaining import contrasts, facts, sentence, statements, trace_of
from dashboards.snippets import snippet
from dashboards.templating import render
from triage.findings import Bug

_INDEXING = ("ArgMax", "ArgMin", "TopK", "Hardmax")


def pages(bug: Bug, program: Program) -> dict[str, str]:
    trial, explanation = bug.trial, bug.explanation
    graph, name = trial.case.graph, trial.target.name
    script, stands_alone = snippet(program, trial.case.inputs)
    own_check = explanation and explanation.own_check and adapter_for(name).own_check(trial)
    divergence = explanation and explanation.divergence
    page = {
        "bug": bug,
        "explanation": explanation,
        "sentence": sentence(bug),
        "contrasts": contrasts(bug),
        "statements": statements(bug),
        "facts": facts(bug),
        "machine": explanation.machine if explanation else {},
        "graph": str(graph),
        "script": script,
        "stands_alone": stands_alone,
        "own_script": own_check and snippet(own_check, trial.case.inputs)[0],
        "has_indices": any(op in _INDEXING for op in bug.ops),
    }
    report = {
        "drawing": draw(graph, divergence.node if divergence else None),
        "equivalent": bug.equivalent and draw(bug.equivalent.graph),
        "diffs": list(with_room(pass_diffs(trace_of(bug), bug.culprit))),
        "sources": trace_of(bug).sources,
    }
    return {
        "report.html": render("report.html", **page, **report),
        "README.md": render("overview.md", **page),
        "issue.md": render(f"issues/{name}.md", "issues/any.md", **page),
    }
