"""`tensorhunt run`."""

import os
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from campaign.cli.options import Json, console, location, print_json, print_rows
from campaign.home import home
from dashboards.location import Location, redacted
from graphs.errors import UserError

if TYPE_CHECKING:
    from campaign.ledger import Ledger
    from campaign.running import Result


def run(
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
    json: Json = False,
) -> None:
    """Run a campaign."""
    from campaign.config_file import load_config
    from campaign.journal import Journal
    from campaign.ledger import Ledger
    from campaign.running import choose_targets, run_campaign
    from campaign.seeds import bug_seeds, model_seeds
    from rewriters.rules import all_rules

    path, overrides = _split(arguments or [])
    if resume and path:
        raise UserError("a resumed campaign keeps its config; give overrides only")
    ledger = Ledger(Journal.reopen(home(), resume)) if resume else None
    config = load_config(path, overrides, base=ledger and dict(ledger.config))
    all_rules()  # a plug-in that does not load is reported now, and not by every worker
    place = location(config.tracking.uri, config.tracking.experiment)
    address = address or os.environ.get("RAY_ADDRESS")
    address = None if address == "local" else address
    targets = choose_targets(config, local=not address)
    seeds = model_seeds(Path(config.corpus), config.graph.scope()) if config.corpus else []
    seeds += bug_seeds(home())
    ledger = ledger or Ledger(Journal.create(home()))
    stored = config.model_dump(mode="json")
    stored["tracking"]["uri"] = config.tracking.uri and redacted(config.tracking.uri)
    ledger.start(stored)
    result = run_campaign(config, targets, seeds, ledger, place, address, console(stderr=True))
    _report(result, ledger, place, json)
    if result.problems:
        raise UserError("\n".join(result.problems))
    is_news = (row.new or row.status == "regressed" for row in result.rows if not row.doubt)
    raise Exit(config.fail_on_new and any(is_news))


def _split(arguments: list[str]) -> tuple[Path | None, list[str]]:
    if arguments and ("=" not in arguments[0] or os.path.isfile(arguments[0])):  # noqa: PTH113
        return Path(arguments[0]), arguments[1:]
    return None, arguments


def _report(result: "Result", ledger: "Ledger", place: Location, json: bool) -> None:
    from campaign.progress import tally_table
    from dashboards.exports import to_json
    from dashboards.tables import counted, printable

    out = console(stderr=json)
    if json:
        compilers = {
            label: {
                "version": t.version,
                "programs": t.programs,
                "cpu_seconds": round(t.cpu_seconds, 2),
            }
            | {"verdicts": dict(t.verdicts)}
            for label, t in result.tallies.items()
        }
        print_json({"campaign": result.campaign, **to_json(result.rows), "compilers": compilers})
    else:
        out.print(tally_table(result.tallies))
        print_rows(result.rows)
    resume = command("run", "--resume", result.campaign)
    notes = []
    if ledger.faults:
        notes.append(
            f"tensorhunt or a plug-in failed at times; see {ledger.journal.folder}/journal.jsonl"
        )
    if hidden := ledger.progress.suppressed:
        notes.append(f"{counted(hidden, 'failure')} matched a suppressed message.")
    if back := [row.id for row in result.rows if row.status == "fixed"]:
        notes.append(f"Marked fixed, but hit again: {', '.join(back)}")
    if result.interrupted:
        notes.append(f"Interrupted. All that was found is kept; to go on: {resume}")
    if result.untracked:
        notes.append(f"Not tracked: {result.untracked}. The bundles are in {ledger.journal.folder}")
        notes.append(f"To track them later: {resume}")
    elif result.rows:
        notes.append(f"Open them:    {command('ui', *place.flags)}")
        example = result.rows[0].id
        notes.append(
            f"Download one: {command('download', example, '-o', f'bug-{example}', *place.flags)}"
        )
    for note in notes:
        out.print(printable(note), soft_wrap=True)


def command(*words: str) -> str:
    """A command line that works in the shell that started this one."""
    on_path = str(Path(sys.argv[0]).parent) in os.environ.get("PATH", "").split(os.pathsep)
    program = "tensorhunt" if on_path or Path(sys.argv[0]).name != "tensorhunt" else sys.argv[0]
    return shlex.join([program, *words])
