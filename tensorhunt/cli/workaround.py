"""The command `tensorhunt workaround`. It needs neither Ray nor MLflow."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from tensorhunt.campaign.logs import log
from tensorhunt.cli.options import ModelOptions, Printer, Python, StoreOptions
from tensorhunt.graphs.wording import counted


def workaround(
    model: Annotated[
        str, Argument(help="A model (.onnx, .onnxtxt), a function (.py), a bundle or a bug's id.")
    ],
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The file to write.")],
    options: ModelOptions,
    *,
    python: Python = None,
    time: Annotated[str, Option(metavar="DURATION", help="Stop searching after this.")] = "10m",
    out: Printer,
    store: StoreOptions,
) -> None:
    """Rewrite a failing model or function so that it passes. Exits 1 if no way is found."""
    from tensorhunt.campaign.config.values import duration
    from tensorhunt.commands.workaround import check_output, work_around, write_case
    from tensorhunt.dashboards.table.terminal import verdict_text

    seconds = duration(time, "--time")
    trial = options.open(model, store).one_trial(options.compiler or [], python, options.device)
    check_output(trial.case, output)
    findings = work_around(trial, seconds)
    verdict, found = findings.verdict, findings.workaround
    out.say(f"{trial.target.name}:", verdict_text(verdict.kind), f"- {verdict.detail}\n")
    result: dict[str, Any] = {"verdict": verdict.kind, "output": None, "changes": []}
    result |= {"switch": findings.switch or None}
    if found:
        write_case(found.case, output, Path(model))
        result |= {"output": str(output.absolute()), "changes": list(found.changes)}
        out.say(f"Wrote {output}, with {counted(len(found.changes), 'change')}:")
        for change in found.changes:
            out.say(f"- {change}")
        sizes = f", among them {' and '.join(found.sizes)}" if found.sizes else ""
        sets = counted(found.input_sets, "set")
        out.say(f"\nIt computes the same, and passes, on {sets} of inputs{sizes}.")
        if found.fixes_shapes:
            log.warning(
                "the new code spells out sizes: it is only right for inputs of these shapes"
            )
        out.say(_run_times(*findings.seconds))
    elif not verdict.kind.is_bug:
        out.say("There is no failure to work around, so nothing was written.")
    else:
        more = f" in {time}; allow more with --time" if findings.is_out_of_time else ""
        out.say(f"No workaround was found{more}. Nothing was written.")
    if findings.switch:
        out.say(f"A switch avoids the bug in the file as it is: {findings.switch}")
    elif verdict.kind.is_bug:
        out.say("No switch of the compiler was found that avoids the bug.")
    out.result(result)
    raise Exit(0 if found else 1)


def _run_times(before: float | None, after: float | None) -> str:
    if after is None:
        return "Its run time could not be measured."
    took = f"A call takes {after * 1000:.3g} ms"
    if before is None:
        return f"{took}; the original does not run."
    return f"{took}, and took {before * 1000:.3g} ms before ({after / before - 1:+.0%})."
