"""The command `tensorhunt bisect`. It needs neither Ray nor MLflow, unless it is given an id."""

from typing import Annotated

from typer import Context, Exit, Option

from tensorhunt.cli.options import Model, ModelOptions, Printer, StoreOptions
from tensorhunt.graphs.errors import UserError


def bisect(
    context: Context,
    model: Model,
    options: ModelOptions,
    out: Printer,
    store: StoreOptions,
    python: Annotated[
        list[str] | None, Option(metavar="PATH...", help="Interpreters, the oldest release first.")
    ] = None,
    versions: Annotated[
        str | None, Option(metavar="A,B,C", help="Releases to install, each once, with pip.")
    ] = None,
) -> None:
    """Find the first bad and the first fixed release. Exits 1 if none is bad."""
    from tensorhunt.commands.bisect import bisect, list_releases

    if bool(python) == (versions is not None) or (context.args and not python):
        raise UserError("give either --python PATH PATH ... or --versions A,B,C")
    releases = list_releases([*(python or ()), *context.args], (versions or "").split(","))
    given = options.open(model, store)
    history = bisect(given, given.one_compiler(options.compiler or []), releases, options.device)
    states = [history.state(position) for position in range(len(releases))]
    width = max(len(str(release)) for release in releases)
    for release, state in zip(releases, states, strict=True):
        said = ": ".join(filter(None, (release.verdict, release.detail))) or "not tried"
        out.say(f"{release!s:<{width}}  {state:<7}  {said}")
    ends = {"first_bad": history.first_bad, "first_fixed": history.first_fixed}
    found = {key: None if at is None else str(releases[at]) for key, at in ends.items()}
    if history.first_bad is None:
        out.say("None of them is bad.")
    else:
        caveat = ", or an earlier one" if history.first_bad == history.known[0] else ""
        out.say(f"First bad: {found['first_bad']}{caveat}", style="bold")
        out.say(f"First fixed: {found['first_fixed'] or 'none of these'}", style="bold")
    listed = [vars(r) | {"state": state} for r, state in zip(releases, states, strict=True)]
    out.result({"releases": listed, **found})
    raise Exit(history.first_bad is None)
