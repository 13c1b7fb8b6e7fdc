"""`tensorhunt check` and `tensorhunt reduce`. They need neither Ray nor MLflow."""

from typing import Annotated

from typer import Exit, Option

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
    Strict,
    TrackingUri,
    console,
    empty_folder,
    location,
    print_json,
)
from graphs.errors import UserError

Rewrite = Annotated[bool, Option("--rewrite", help="Also try equivalent graphs.")]


def check(
    model: Model,
    compiler: Compilers = None,
    inputs: Inputs = None,
    dim: Dims = None,
    python: Python = None,
    device: OnDevice = None,
    strict: Strict = False,
    rewrite: Rewrite = False,
    json: Json = False,
    tracking_uri: TrackingUri = None,
    experiment: ExperimentName = None,
) -> None:
    """Judge a model's results on compilers. Exits 1 on a bug, 2 if nothing could be judged."""
    from campaign import checking
    from campaign.models import open_model
    from dashboards.tables import printable, verdict_text
    from triage.bench import Bench
    from triage.verdicts import Kind

    subject = open_model(model, inputs, dim or [], lambda: location(tracking_uri, experiment))
    trials = subject.trials(compiler or [], python, device and str(device))
    out, results, kinds = console(stderr=json), [], []
    for given in trials:
        with Bench(strict=subject.is_strict or strict) as bench:
            trial, verdict = checking.check(bench, given, rewrite=rewrite)
            name, version = trial.target.name, bench.sandbox(trial.target).version
        detail = verdict.detail
        kinds.append(verdict.kind)
        results.append(
            {"compiler": name, "version": version, "verdict": str(verdict.kind), "detail": detail}
        )
        out.print(
            printable(f"{name} {version}:"),
            verdict_text(verdict.kind),
            printable(f"- {detail}"),
            soft_wrap=True,
        )
    if json:
        print_json({"results": results})
    raise Exit(1 if any(kind.is_bug for kind in kinds) else 0 if Kind.OK in kinds else 2)


def reduce(
    model: Model,
    output: Output,
    compiler: Compilers = None,
    inputs: Inputs = None,
    dim: Dims = None,
    python: Python = None,
    device: OnDevice = None,
    strict: Strict = False,
    rewrite: Rewrite = False,
    jobs: Annotated[
        int, Option("--jobs", "-j", min=1, max=256, metavar="N", help="Candidates to run at once.")
    ] = 1,
    track: Annotated[bool, Option("--track", help="Store the result as a bug in MLflow.")] = False,
    json: Json = False,
    tracking_uri: TrackingUri = None,
    experiment: ExperimentName = None,
) -> None:
    """Shrink a failing model into a bundle. Exits 1 if it does not fail."""
    from campaign.models import open_model
    from campaign.reducing import reduce_locally, track_bundle
    from dashboards.bundle import write_bundle
    from dashboards.tables import counted, printable

    subject = open_model(model, inputs, dim or [], lambda: location(tracking_uri, experiment))
    if len(compiler or []) > 1 or not (compiler or subject.bug):
        raise UserError("name one compiler with -c; `tensorhunt check` tells which ones fail")
    (trial,) = subject.trials(compiler or [], python, device and str(device))
    place = location(tracking_uri, experiment) if track else None
    empty_folder(output)
    out, before = console(stderr=json), len(trial.case.graph.nodes)
    verdict, bug = reduce_locally(trial, jobs, strict=subject.is_strict or strict, rewrite=rewrite)
    result = {
        "verdict": str(verdict.kind),
        "signature": None,
        "nodes_before": before,
        "nodes_after": before,
        "runs": 1,
    }
    if bug:
        write_bundle(bug, output)
        result |= {"signature": bug.signatures[0], "nodes_after": len(bug.ops), "runs": bug.runs}
        lines = [bug.title, f"{bug.trial.case.graph}", verdict.detail]
        lines += [f"Suspect: {bug.doubt}"] * bool(bug.doubt)
        runs = counted(bug.runs, "run")
        lines.append(f"From {counted(before, 'node')} to {len(bug.ops)} in {runs}.")
        lines.append(f"Reproduce it with: python {output / 'repro.py'}")
        out.print(printable("\n\n".join(lines)), soft_wrap=True)
        if place:
            result["id"] = track_bundle(bug, output, place)
            out.print(f"Stored as bug {result['id']}")
    else:
        out.print(
            printable(f"Nothing to reduce: the verdict is {verdict.kind} ({verdict.detail})"),
            soft_wrap=True,
        )
    if json:
        print_json(result)
    raise Exit(0 if bug else 1)
