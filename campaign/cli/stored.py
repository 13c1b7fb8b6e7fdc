"""`tensorhunt bugs`, `show`, `download`, `mark` and `ui`: the commands on stored bugs."""

import signal
import tempfile
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from campaign.cli.options import (
    BugId,
    Compilers,
    ExperimentName,
    Json,
    Output,
    TrackingUri,
    empty_folder,
    location,
    print_json,
    print_rows,
    say,
)
from graphs.errors import UserError

if TYPE_CHECKING:
    from dashboards.records import Record


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    MARKDOWN = "markdown"


def bugs(
    compiler: Compilers = None,
    verdict: Annotated[list[str] | None, Option(metavar="NAME", help="Such as wrong.")] = None,
    status: Annotated[list[str] | None, Option(metavar="NAME", help="Such as new.")] = None,
    op: Annotated[
        list[str] | None, Option(metavar="NAME", help="An operator in its graph.")
    ] = None,
    search: Annotated[str, Option(metavar="TEXT", help="In the title or the culprit.")] = "",
    campaign: Annotated[str | None, Option(metavar="ID", help="Those that it hit.")] = None,
    format_: Annotated[Format, Option("--format", case_sensitive=False)] = Format.TABLE,
    json: Json = False,
    tracking_uri: TrackingUri = None,
    experiment: ExperimentName = None,
) -> None:
    """List the stored bugs. A filter that is repeated takes any of its values."""
    from dashboards import exports
    from dashboards.listing import stored_rows
    from dashboards.rows import Filter

    wanted = Filter(compiler or (), verdict or (), status or (), op or (), search)
    rows = stored_rows(location(tracking_uri, experiment), wanted, campaign)
    if json or format_ is Format.JSON:
        print_json(exports.to_json(rows))
    elif format_ is Format.TABLE:
        print_rows(rows)
    else:
        print((exports.to_csv if format_ is Format.CSV else exports.to_markdown)(rows), end="")


def show(
    bug_id: BugId,
    json: Json = False,
    tracking_uri: TrackingUri = None,
    experiment: ExperimentName = None,
) -> None:
    """Print one bug."""
    from dashboards.listing import open_store, stored_bugs
    from dashboards.records import pick
    from dashboards.unpacking import read_summary, unzip

    place = location(tracking_uri, experiment)
    record = pick(stored_bugs(place), bug_id)
    with tempfile.TemporaryDirectory() as scratch:
        unzip(open_store(place).download(record, Path(scratch)), Path(scratch))
        summary = read_summary(Path(scratch))
    if json:
        stored = {"signatures": record.signatures, "campaigns": record.hits}
        print_json(summary | record.row().to_json() | stored)
    else:
        _print_bug(record, summary)


def download(
    bug_id: BugId,
    output: Output,
    tracking_uri: TrackingUri = None,
    experiment: ExperimentName = None,
) -> None:
    """Fetch a bug's bundle."""
    from dashboards.listing import open_store, stored_bugs
    from dashboards.records import pick
    from dashboards.unpacking import unzip

    place = location(tracking_uri, experiment)
    record = pick(stored_bugs(place), bug_id)
    empty_folder(output)
    unzip(open_store(place).download(record, output), output)
    print(f"Reproduce it with: python {output / 'repro.py'}")


def mark(
    bug_id: BugId,
    status: Annotated[
        str, Argument(help="new, confirmed, reported, duplicate, ignored, fixed or regressed.")
    ],
    tracking_uri: TrackingUri = None,
    experiment: ExperimentName = None,
) -> None:
    """Set a bug's status. No campaign will change it."""
    from dashboards.listing import open_store, stored_bugs
    from dashboards.records import pick
    from dashboards.statuses import checked_status

    place, status = location(tracking_uri, experiment), checked_status(status)
    record = pick(stored_bugs(place), bug_id)
    open_store(place).mark(record, status)
    say(False, f"{record.id} is {status} (it was {record.status}): {record.summary['title']}")


def ui(
    port: Annotated[int, Option(min=1, max=65535, metavar="N", help="On 127.0.0.1.")] = 5000,
    tracking_uri: TrackingUri = None,
    experiment: ExperimentName = None,
) -> None:
    """Serve the local store in MLflow, and print the link to the table of bugs."""
    from dashboards.server import HOST, serving
    from dashboards.tracking import Experiment

    place = location(tracking_uri, experiment)
    found = None if place.is_absent else Experiment(place, create=False)
    if not (found and found.id):
        raise UserError(
            f"no campaign is tracked in {place.experiment!r} yet; start with `tensorhunt run`"
        )
    server = place.uri if place.is_server else f"http://{HOST}:{port}"
    others = (f"{view}: {found.link(server, view)}" for view in ("campaigns", "suspects"))
    links = "\n".join([found.link(server), "", *others])
    if place.is_server:
        print(links)
        return
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)  # so that the server is stopped
    with suppress(KeyboardInterrupt), serving(place, port) as process:
        print(f"{links}\nPress Ctrl-C to stop.", flush=True)
        process.wait()


def _print_bug(record: "Record", summary: dict[str, Any]) -> None:
    from dashboards.tables import counted

    text, hits = summary["text"], record.hits
    say(False, f"{record.id}  {text['sentence']}\n", "bold")
    say(False, f"{text['graph']}\n")
    for what, expected, actual in text["contrasts"]:
        say(False, f"{what}: expected {expected}, actual {actual}")
    facts = {"Status": record.status, "Suspect": summary["doubt"], **text["facts"]}
    facts |= {f"{s.title()} in": record.tags.get(f"{s}_in") for s in ("fixed", "regressed")}
    facts["Hits"] = f"{sum(hits.values()):,} in {counted(len(hits), 'campaign')}"
    facts["Signatures"] = ", ".join(record.signatures)
    say(False, "".join(f"\n{name + ':':<18}{value}" for name, value in facts.items() if value))
