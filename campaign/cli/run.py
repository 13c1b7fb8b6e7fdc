"""`tensorhunt run`."""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from campaign.cli.options import Printer
from campaign.logs import log
from graphs.errors import UserError


def run(
    out: Printer,
    arguments: Annotated[
        list[str] | None,
        Argument(metavar="[CONFIG] [KEY=VALUE]...", help="A YAML file, then dotted overrides."),
    ] = None,
    resume: Annotated[
        str | None, Option(metavar="ID", help="Go on with an earlier campaign.")
    ] = None,
    address: Annotated[
        str | None, Option(metavar="RAY", help="Join this cluster. Default: $RAY_ADDRESS.")
    ] = None,
) -> None:
    """Run a campaign."""
    from campaign.cli.summary import as_json, notes, print_tables, warnings
    from campaign.commands.run import run_campaign

    path, overrides = _split(arguments or [])
    if resume and path:
        raise UserError("a resumed campaign keeps its config; give overrides only")
    address = address or os.environ.get("RAY_ADDRESS")
    result = run_campaign(path, overrides, resume, None if address == "local" else address)
    if out.json:
        out.result(as_json(result))
    else:
        print_tables(result, out)
    for note in notes(result):
        out.say(note)
    for warning in warnings(result):
        log.warning(warning)
    if result.problems:
        raise UserError("\n".join(result.problems))
    raise Exit(result.config.fail_on_new and any(row.fails_the_gate for row in result.rows))


def _split(arguments: list[str]) -> tuple[Path | None, list[str]]:
    if arguments and ("=" not in arguments[0] or os.path.isfile(arguments[0])):  # noqa: PTH113
        return Path(arguments[0]), arguments[1:]
    return None, arguments
