"""`tensorhunt reduce` and `tensorhunt explain`. They need neither Ray nor MLflow."""

import math
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from tensorhunt.campaign.home import empty_folder
from tensorhunt.campaign.logs import steps
from tensorhunt.cli.bundles import hand_over
from tensorhunt.cli.options import (
    Model,
    ModelOptions,
    Output,
    Printer,
    Python,
    Rewrite,
    StoreOptions,
)
from tensorhunt.cli.script import ScriptOptions, reduce_script
from tensorhunt.dashboards.store.location import Location
from tensorhunt.graphs.errors import UserError
from tensorhunt.graphs.wording import counted
from tensorhunt.triage.fingerprint import digests

if TYPE_CHECKING:
    from tensorhunt.triage.findings import Bug
    from tensorhunt.triage.oracle.contrast import Divergence

_MOST_DIFF_LINES = 60

Jobs = Annotated[
    int | None,
    Option("--jobs", "-j", min=1, max=256, metavar="N", help="Candidates to run at once."),
]


def reduce(
    model: Annotated[
        str,
        Argument(help="A model, a function (with -c), a bundle or a bug's id; or a Python script."),
    ],
    output: Annotated[
        Path, Option("--output", "-o", metavar="PATH", help="A folder; for a script, a file.")
    ],
    options: ModelOptions,
    *,
    python: Python = None,
    rewrite: Rewrite = False,
    jobs: Jobs = None,
    time: Annotated[
        str | None, Option(metavar="DURATION", help="Stop shrinking after this, such as 5m.")
    ] = None,
    track: Annotated[bool, Option("--track", help="Store the result as a bug in MLflow.")] = False,
    script: ScriptOptions,
    out: Printer,
    store: StoreOptions,
) -> None:
    """Shrink a failing model, function or script. Exits 1 if it does not fail."""
    from tensorhunt.campaign.config.values import duration

    seconds = math.inf if time is None else duration(time, "--time")
    if Path(model).suffix.lower() == ".py" and not options.compiler:
        _refuse("a script", **vars(options), rewrite=rewrite, track=track)
        steps.info("")
        return reduce_script(script.request(Path(model), output, python, jobs, seconds), out)
    from tensorhunt.commands.investigate import (
        divergence_as_found,
        reduce_locally,
        track_bundle,
        write_result,
    )

    _refuse("a model or function", **vars(script))
    trial = options.open(model, store).one_trial(options.compiler or [], python, options.device)
    place, unit, before = store.location() if track else None, trial.case.unit, trial.case.length
    empty_folder(output)
    verdict, bugs = reduce_locally(trial, jobs or 1, rewrite=rewrite, seconds=seconds)
    result: dict[str, Any] = {"verdict": verdict.kind, "signature": None}
    result |= {f"{unit}s_before": before, f"{unit}s_after": before, "runs": 1, "others": []}
    result |= {"first_divergence": None, "site": None}
    if not bugs:
        out.say(f"Nothing to reduce: {verdict.kind} ({verdict.detail})")
        out.result(result)
        raise Exit(1)
    bug, *others = bugs
    write_result(bug, output)
    after = bug.trial.case.length
    result |= {"signature": digests(bug.signatures)[0], f"{unit}s_after": after, "runs": bug.runs}
    effort = f"From {counted(before, unit)} to {after} in {counted(bug.runs, 'run')}"
    out.say(f"{bug.title}\n\n{bug.trial.case}\n\n{_explained(bug)}\n")
    if first := divergence_as_found(bug):
        result["first_divergence"] = first.as_json()
        out.say(f"In your code: {first.where}{_quoted(first)}\n")
    out.say(f"{effort}{'' if bug.minimal else ' (not finished)'}.")
    result |= hand_over(output, out)
    for other in others:
        write_result(other, folder := output / "others" / other.id)
        result["others"].append(str(folder))
        out.say(f"Also met on the way: {other.title}; see {folder}")
        hand_over(folder, out)
    if place:
        result["id"] = track_bundle(bug, output, place)
        ids = [track_bundle(other, output / "others" / other.id, place) for other in others]
        out.say(f"Stored as {', '.join([result['id'], *ids])}")
        _name_withheld([result["id"], *ids], place, out)
    return _end(bug, result, output, out)


def explain(
    model: Model,
    output: Output,
    options: ModelOptions,
    out: Printer,
    store: StoreOptions,
    python: Python = None,
    jobs: Jobs = None,
) -> None:
    """Find the pass to blame and the first wrong value. Exits 1 if the model does not fail."""
    from tensorhunt.commands.investigate import explain_locally, write_result

    trial = options.open(model, store).one_trial(options.compiler or [], python, options.device)
    empty_folder(output)
    verdict, bugs = explain_locally(trial, jobs or 1)
    result: dict[str, Any] = {"verdict": verdict.kind, "culprit": []}
    result |= dict.fromkeys(("stage", "first_divergence", "site", "report"))
    if not bugs:
        out.say(f"Nothing to explain: {verdict.kind} ({verdict.detail})")
        out.result(result)
        raise Exit(1)
    write_result(bug := bugs[0], output)
    result |= {"culprit": bug.culprit, "report": str(output.absolute() / "report.html")}
    if bug.explanation:
        divergence = bug.explanation.divergence and bug.explanation.divergence.as_json()
        result |= {"stage": bug.explanation.stage, "first_divergence": divergence}
    out.say(f"{bug.title}\n\n{_explained(bug)}\n")
    _print_passes(bug, out)
    out.say(f"\nReport: {result['report']}")
    _end(bug, result | hand_over(output, out), output, out)


def _end(bug: "Bug", result: dict[str, Any], output: Path, out: Printer) -> None:
    """Print the JSON result, and exit 2 if tensorhunt itself has failed on the way to it."""
    from tensorhunt.dashboards.bundle.writing import sites_as_json

    result |= {"link": bug.link, **sites_as_json(bug)}
    result |= {"interpreted": bug.interpreted} if bug.interpreted else {}
    result |= {"shared_with": dict(bug.shared_with)} if bug.shared_with else {}
    out.result(result | ({"fault": bug.fault} if bug.fault else {}))
    if bug.fault:
        raise UserError(f"{bug.fault}. {output} holds the best result so far")


def _name_withheld(ids: list[str], place: Location, out: Printer) -> None:
    """Say which of the tracked bugs the store only lists, and how to upload their bundles."""
    from tensorhunt.dashboards.store.listing import stored_bugs

    for record in (r for r in stored_bugs(place) if r.id in ids and r.is_withheld):
        command = shlex.join(["tensorhunt", "upload", record.id, *place.flags])
        out.say(
            f"The store only lists {record.id}: it may be on another machine, and the bundle holds "
            f"your own model or files. To upload the bundle, run: {command}"
        )


def _refuse(subject: str, **options: object) -> None:
    for name in (name for name, value in options.items() if value):
        raise UserError(f"--{name.replace('_', '-')} does not apply to {subject}")


def _quoted(first: "Divergence") -> str:
    return f"\n    {first.code}" if first.code else ""


def _explained(bug: "Bug") -> str:
    from tensorhunt.dashboards.report.text import site_statements, statements

    hits, runs = bug.reproduced
    said = {"Failure": bug.verdict.detail, **statements(bug), **site_statements(bug)}
    said["Suspect"] = bug.doubt
    said["Flaky"] = f"{hits} of {runs} fresh processes fail" if hits < runs else ""
    if bug.explanation and (first := bug.explanation.divergence):
        said["Fails at" if bug.verdict.failure else "First divergence"] += _quoted(first)
    lines = [f"{name}: {text}" for name, text in said.items() if text]
    stack = bug.explanation.backtrace.splitlines()[:8] if bug.explanation else []
    return "\n".join([*lines, *(f"    {frame[:200]}" for frame in stack)])


def _print_passes(bug: "Bug", out: Printer) -> None:
    """List every pass that changed the IR, with the diff of the culprit, or else of the last."""
    from tensorhunt.dashboards.report.diffs import pass_diffs
    from tensorhunt.dashboards.report.text import trace_of

    diffs = pass_diffs(trace_of(bug), bug.culprit)
    shown = [diff for diff in diffs if diff.blamed] or diffs[-1:]
    for diff in diffs:
        name = f"{diff.name} (culprit)" if diff.blamed else diff.name
        counts = "failed" if diff.failed else "+{} -{}".format(*diff.counts)
        out.say(f"{name}: {counts}", style="bold" if diff in shown else "")
        lines = diff.unified.splitlines()[2:] if diff in shown else []
        for line in lines[:_MOST_DIFF_LINES]:
            out.say(f"    {line}", style={"+": "green", "-": "red", "@": "cyan"}.get(line[0], ""))
        if len(lines) > _MOST_DIFF_LINES:
            out.say(f"    ... and {len(lines) - _MOST_DIFF_LINES} more lines in passes.diff")
