"""Render a bug's pages from the templates."""

from tensorhunt.dashboards.report.diffs import pass_diffs, with_room
from tensorhunt.dashboards.report.drafts import draft
from tensorhunt.dashboards.report.drawing import draw
from tensorhunt.dashboards.report.snippets import draft_script, script_caveat
from tensorhunt.dashboards.report.templating import render
from tensorhunt.dashboards.report.text import (
    contrasts,
    dispute,
    facts,
    sentence,
    statements,
    trace_of,
)
from tensorhunt.functions.case import FunctionCase
from tensorhunt.triage.findings import Bug


def pages(bug: Bug, private: str) -> dict[str, str]:
    """Render the pages by file name. `private` says what they hold of the user's own work."""
    trial, explanation = bug.trial, bug.explanation
    script, stands_alone = draft_script(bug)
    divergence = explanation and explanation.divergence
    ordinary, trace = str(bug.ordinary or ""), trace_of(bug)
    page = {
        "bug": bug,
        "private": private,
        "explanation": explanation,
        "sentence": sentence(bug),
        "contrasts": contrasts(bug),
        "statements": statements(bug),
        "facts": facts(bug),
        "machine": explanation.machine if explanation else {},
        "graph": str(trial.case),
        "is_function": isinstance(trial.case, FunctionCase),
        "disputed": dispute(bug),
        "ordinary": ordinary if ordinary != str(trial.case) else "",  # its text shows no inputs
        "script": script,
        "caveat": script_caveat(bug, script),
        "stands_alone": stands_alone,
    }
    report = {
        "drawing": draw(trial.case, divergence.node if divergence else None),
        "equivalent": bug.equivalent and draw(bug.equivalent),
        "diffs": list(with_room(pass_diffs(trace, bug.culprit))),
        "steps": trace.steps,
        "sources": trace.sources,
    }
    return {
        "report.html": render("report.html", **page, **report),
        "README.md": render("overview.md", **page),
        "issue.md": draft(bug, private),
    }
