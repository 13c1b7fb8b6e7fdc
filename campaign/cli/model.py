"""`tensorhunt check`. It needs neither Ray nor MLflow."""

from typer import Exit

from campaign.cli.options import (
    Compilers,
    Dims,
    ExperimentName,
    Inputs,
    Json,
    Model,
    OnDevice,
    Python,
    Rewrite,
    Strict,
    TrackingUri,
    console,
    location,
    print_json,
)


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
