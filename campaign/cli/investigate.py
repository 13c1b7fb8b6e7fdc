"""`tensorhunt reduce` and `tensorhunt explain`. They need neither Ray nor MLflow."""

import math
import time as clock
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from campaign.cli import script
from campaign.cli.options import (
    Compilers,
    Dims,
    ExperimentName,
    Inputs,
    Json,
    Model,
    OnDevice,
    Output,
    Python,
    Rewrite,
    Strict,
    TrackingUri,
    empty_folder,
    location,
    print_json,
    say,
)
from graphs.errors import UserError

if TYPE_CHECKING:
    from campaign.models import Subject
    from compilers.trial import Trial
    from triage.findings import Bug

_DIFF_LINES = 60

Jobs = Annotated[
    int | None,
    Option("--jobs", "-j", min=1, max=256, metavar="N", help="Candidates to run at once."),
]


def reduce(
    model: Annotated[str, Argument(help="A model, a bundle or a bug's id; or a Python script.")],
    output: Annotated[
        Path, Option("--output", "-o", metavar="PATH", help="A folder; for a script, a file.")
    ],
    compiler: Compilers = None,
    inputs: Inputs = None,
    dim: Dims = None,
    python: Python = None,
    device: OnDevice = None,
    strict: Strict = False,
    rewrite: Rewrite = False,
    jobs: Jobs = None,
    time: Annotated[
        str | None, Option(metavar="DURATION", help="Stop shrinking after this, such as 5m.")
    ] = None,
    track: Annotated[bool, Option("--track", help="Store the result as a bug in MLflow.")] = False,
    err_msg: script.ErrMsg = None,
    regex: script.Regex = None,
    signal: script.Signal = None,
    test: script.Test = None,
    timeout: script.Timeout = None,
    backend: script.OnBackend = None,
    address: script.Address = None,
    json: Json = False,
    tracking_uri: TrackingUri = None,
    experiment: ExperimentName = None,
) -> None:
    """Shrink a failing model into a bundle, or a failing script. Exits 1 if it does not fail."""
    from campaign.values import duration, interpreter

    seconds = math.inf if time is None else duration(time, "--time")
    if Path(model).suffix.lower() == ".py":
        from campaign.scripts import Request

        _refuse("a script", compiler=compiler, inputs=inputs, dim=dim, device=device)
        _refuse("a script", strict=strict, rewrite=rewrite, track=track)
        request = Request(
            Path(model),
            output,
            script.wanted(Path(model), err_msg, regex, signal, test),
            python=python and interpreter(python),
            timeout=duration(timeout or "60", "--timeout"),
            fresh=backend is script.Backend.SUBPROC,
            jobs=jobs,
            address=address,
            deadline=clock.monotonic() + seconds,
        )
        script.run(request, json)
        return
    from campaign.investigating import reduce_locally, track_bundle
    from campaign.models import open_model
    from dashboards.bundle import write_bundle
    from dashboards.tables import counted

    _refuse("a model", err_msg=err_msg, regex=regex, signal=signal, test=test)
    _refuse("a model", timeout=timeout, backend=backend, address=address)
    subject = open_model(model, inputs, dim or [], lambda: location(tracking_uri, experiment))
    trial = _one_trial(subject, compiler or [], python, device and str(device))
    place = location(tracking_uri, experiment) if track else None
    empty_folder(output)
    strict, before = strict or subject.is_strict, len(trial.case.graph.nodes)
    found = reduce_locally(trial, jobs or 1, strict=strict, rewrite=rewrite, seconds=seconds)
    result: dict[str, Any] = {"verdict": str(found.verdict.kind), "signature": None}
    result |= {"nodes_before": before, "nodes_after": before, "runs": 1, "others": []}
    if not found.bugs:
        say(json, f"Nothing to reduce: {found.verdict.kind} ({found.verdict.detail})")
        _finish(result, json, status=1)
    bug, *others = found.bugs
    write_bundle(bug, output)
    result |= {"signature": bug.signatures[0], "nodes_after": len(bug.ops), "runs": bug.runs}
    effort = f"From {counted(before, 'node')} to {len(bug.ops)} in {counted(bug.runs, 'run')}"
    say(json, f"{bug.title}\n\n{bug.trial.case.graph}\n\n{_explained(bug)}\n")
    say(json, f"{effort}{'' if bug.minimal else ' (not finished)'}.")
    say(json, f"Reproduce it with: python {output / 'repro.py'}")
    for other in others:
        write_bundle(other, folder := output / "others" / other.id)
        result["others"].append(str(folder))
        say(json, f"Also met on the way: {other.title}; see {folder}")
    if place:
        result["id"] = track_bundle(bug, output, place)
        ids = [track_bundle(other, output / "others" / other.id, place) for other in others]
        say(json, f"Stored as {', '.join([result['id'], *ids])}")
    _finish(result, json, status=0)


def explain(
    model: Model,
    output: Output,
    compiler: Compilers = None,
    inputs: Inputs = None,
    dim: Dims = None,
    python: Python = None,
    device: OnDevice = None,
    strict: Strict = False,
    jobs: Jobs = None,
    json: Json = False,
    tracking_uri: TrackingUri = None,
    experiment: ExperimentName = None,
) -> None:
    """Find the pass to blame and the first wrong value. Exits 1 if the model does not fail."""
    from campaign.investigating import explain_locally
    from campaign.models import open_model
    from dashboards.bundle import write_bundle

    subject = open_model(model, inputs, dim or [], lambda: location(tracking_uri, experiment))
    trial = _one_trial(subject, compiler or [], python, device and str(device))
    empty_folder(output)
    found = explain_locally(trial, jobs or 1, strict=strict or subject.is_strict)
    result: dict[str, Any] = {"verdict": str(found.verdict.kind), "culprit": []}
    result |= dict.fromkeys(("stage", "first_divergence", "report"))
    if not found.bugs:
        say(json, f"Nothing to explain: {found.verdict.kind} ({found.verdict.detail})")
        _finish(result, json, status=1)
    (bug,) = found.bugs
    write_bundle(bug, output)
    result |= {"culprit": list(bug.culprit), "report": str(output.absolute() / "report.html")}
    if bug.explanation:
        divergence = bug.explanation.divergence and asdict(bug.explanation.divergence)
        result |= {"stage": bug.explanation.stage, "first_divergence": divergence}
    say(json, f"{bug.title}\n\n{_explained(bug)}\n")
    _show_passes(bug, json)
    say(json, f"Report: {result['report']}")
    _finish(result, json, status=0)


def _refuse(subject: str, **options: object) -> None:
    for name in (name for name, value in options.items() if value):
        raise UserError(f"--{name.replace('_', '-')} does not apply to {subject}")


def _one_trial(
    subject: "Subject", compilers: list[str], python: str | None, device: str | None
) -> "Trial":
    return subject.trials([subject.one_compiler(compilers)], python, device)[0]


def _explained(bug: "Bug") -> str:
    from dashboards.explaining import statements

    hits, runs = bug.reproduced
    said = {"Failure": bug.verdict.detail, **statements(bug), "Suspect": bug.doubt}
    said["Flaky"] = f"{hits} of {runs} fresh processes fail" * (hits < runs)
    lines = [f"{name}: {text}" for name, text in said.items() if text]
    stack = bug.explanation.backtrace.splitlines()[:8] if bug.explanation else []
    return "\n".join([*lines, *(f"    {frame[:200]}" for frame in stack)])


def _show_passes(bug: "Bug", json: bool) -> None:
    """Every pass that changed the IR, and the diff of those to blame, or else of the last."""
    from dashboards.diffs import pass_diffs
    from dashboards.explaining import trace_of

    diffs = pass_diffs(trace_of(bug), bug.culprit)
    shown = [diff for diff in diffs if diff.blamed] or diffs[-1:]
    for diff in diffs:
        counts = "failed" if diff.failed else "+{} -{}".format(*diff.counts)
        say(json, f"{diff.name}{' (culprit)' * diff.blamed}: {counts}", "bold" * (diff in shown))
        lines = diff.unified.splitlines()[2:] * (diff in shown)
        for line in lines[:_DIFF_LINES]:
            say(json, f"    {line}", {"+": "green", "-": "red", "@": "cyan"}.get(line[0], ""))
        if len(lines) > _DIFF_LINES:
            say(json, f"    ... and {len(lines) - _DIFF_LINES} more lines in passes.diff")
    say(json, "")


def _finish(result: dict[str, Any], json: bool, status: int) -> None:
    if json:
        print_json(result)
    raise Exit(status)
