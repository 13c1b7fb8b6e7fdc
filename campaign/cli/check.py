"""`tensorhunt check`. It needs neither Ray nor MLflow."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Exit, Option

from campaign.cli.options import Model, ModelOptions, Printer, Python, Rewrite, StoreOptions


def check(
    model: Model,
    options: ModelOptions,
    out: Printer,
    store: StoreOptions,
    python: Python = None,
    rewrite: Rewrite = False,
    junit: Annotated[
        Path | None, Option(metavar="XML", help="Also write the verdicts as a JUnit report.")
    ] = None,
) -> None:
    """Judge a model or function on compilers. Exits 1 on a bug, 2 if nothing could be judged."""
    from campaign.commands.check import check
    from compilers.executor import Executor
    from dashboards.table.terminal import verdict_text

    if junit:
        from campaign.gate.junit import require_writable, write_check

        require_writable(junit)
    results: list[dict[str, Any]] = []
    kinds = []
    for trial in options.open(model, store).trials(options.compiler or [], python, options.device):
        with Executor() as executor:
            _, verdict = check(executor, trial, rewrite=rewrite)
            name, version = trial.target.name, executor.version(trial.target)
        kinds.append(kind := verdict.kind)
        results.append(
            {"compiler": name, "version": version, "verdict": kind, "detail": verdict.detail}
        )
        if verdict.coverage:
            results[-1]["coverage"] = asdict(verdict.coverage)
        out.say(f"{name} {version}:", verdict_text(kind), f"- {verdict.detail}")
    if junit:
        write_check(junit, model, results)
    out.result({"results": results})
    raise Exit(1 if any(kind.is_bug for kind in kinds) else 0 if "ok" in kinds else 2)
