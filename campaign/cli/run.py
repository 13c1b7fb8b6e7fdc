"""`tensorhunt run`."""

import os
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from campaign.cli.options import Printer
from campaign.logs import console
from graphs.errors import UserError
from graphs.wording import counted

if TYPE_CHECKING:
    from campaign.commands.run import CampaignResult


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
    from campaign.commands.run import run_campaign
    from campaign.driver.display import stats_table
    from dashboards.table.exports import to_json

    path, overrides = _split(arguments or [])
    if resume and path:
        raise UserError("a resumed campaign keeps its config; give overrides only")
    address = address or os.environ.get("RAY_ADDRESS")
    result = run_campaign(path, overrides, resume, None if address == "local" else address)
    compilers = {
        label: {"version": s.version, "programs": s.programs}
        | {"cpu_seconds": round(s.cpu_seconds, 2), "verdicts": s.verdicts}
        for label, s in result.stats.items()
    }
    out.result(
        {"campaign": result.state.journal.id, **to_json(result.rows), "compilers": compilers}
    )
    if not out.json:
        console(stderr=False).print(stats_table(result.stats))
        out.table(result.rows)
    for note in _notes(result):
        out.say(note)
    if result.problems:
        raise UserError("\n".join(result.problems))
    is_news = (row.new or row.status == "regressed" for row in result.rows if not row.doubt)
    raise Exit(result.config.fail_on_new and any(is_news))


def _split(arguments: list[str]) -> tuple[Path | None, list[str]]:
    if arguments and ("=" not in arguments[0] or os.path.isfile(arguments[0])):  # noqa: PTH113
        return Path(arguments[0]), arguments[1:]
    return None, arguments


def _notes(result: "CampaignResult") -> Iterator[str]:
    """Yield what the user should know at the end of a campaign, and what to do next."""

    state, flags = result.state, result.location.flags
    folder, resume = state.journal.folder, _command_line("run", "--resume", state.journal.id)
    if state.faults:
        yield f"tensorhunt or a plug-in failed at times; see {folder}/journal.jsonl"
    if hidden := state.progress.suppressed:
        yield f"{counted(hidden, 'failure')} matched a suppressed message."
    if back := [row.id for row in result.rows if row.status == "fixed"]:
        yield f"Marked fixed, but hit again: {', '.join(back)}"
    if result.interrupted:
        yield f"Interrupted. All that was found is kept; to go on: {resume}"
    if result.untracked:
        yield f"Not tracked: {result.untracked}. The bundles are in {folder}"
        yield f"To track them later: {resume}"
    elif result.rows:
        example = result.rows[0].id
        yield f"Open them:    {_command_line('ui', *flags)}"
        yield f"Download one: {_command_line('download', example, '-o', f'bug-{example}', *flags)}"


def _command_line(*words: str) -> str:
    """Write a command line that works in the shell that started this one."""
    on_path = str(Path(sys.argv[0]).parent) in os.environ.get("PATH", "").split(os.pathsep)
    program = "tensorhunt" if on_path or Path(sys.argv[0]).name != "tensorhunt" else sys.argv[0]
    return shlex.join([program, *words])
