"""`tensorhunt bugs`, `show`, `download`, `upload`, `mark` and `ui`: the commands on stored bugs."""

import re
import shutil
import signal
import tempfile
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from tensorhunt.campaign.home import empty_folder
from tensorhunt.cli.bundles import hand_over
from tensorhunt.cli.options import BugId, Compilers, Output, Printer, StoreOptions
from tensorhunt.graphs.errors import UserError
from tensorhunt.graphs.wording import counted
from tensorhunt.triage.fingerprint import digests

if TYPE_CHECKING:
    from tensorhunt.dashboards.store.records import Record


class Format(StrEnum):
    """The values of `bugs --format`."""

    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    MARKDOWN = "markdown"


def bugs(
    *,
    compiler: Compilers = None,
    verdict: Annotated[list[str] | None, Option(metavar="NAME", help="Such as wrong.")] = None,
    status: Annotated[list[str] | None, Option(metavar="NAME", help="Such as new.")] = None,
    op: Annotated[
        list[str] | None, Option(metavar="NAME", help="An operator in its graph.")
    ] = None,
    search: Annotated[str, Option(metavar="TEXT", help="In the title or the culprit.")] = "",
    campaign: Annotated[str | None, Option(metavar="ID", help="A campaign that hit it.")] = None,
    format_: Annotated[Format, Option("--format", case_sensitive=False)] = Format.TABLE,
    out: Printer,
    store: StoreOptions,
) -> None:
    """List the stored bugs. A filter that is repeated takes any of its values."""
    from tensorhunt.dashboards.store.listing import stored_rows
    from tensorhunt.dashboards.table import exports
    from tensorhunt.dashboards.table.rows import BugFilter

    wanted = BugFilter(compiler or (), verdict or (), status or (), op or (), search)
    rows = stored_rows(store.location(), wanted, campaign)
    if out.json or format_ is Format.JSON:
        Printer(json=True).result(exports.to_json(rows))
    elif format_ is Format.TABLE:
        out.table(rows)
    else:
        print((exports.to_csv if format_ is Format.CSV else exports.to_markdown)(rows), end="")


def show(bug_id: BugId, out: Printer, store: StoreOptions) -> None:
    """Print one bug."""
    from tensorhunt.dashboards.store.listing import (
        stored_bugs,
        stored_summary,
        warn_of_mistyped_tags,
    )
    from tensorhunt.dashboards.store.records import pick

    record = pick(stored_bugs(store.location()), bug_id)
    summary = stored_summary(store.location(), record)
    warn_of_mistyped_tags([record])
    if out.json:
        stored = {"signatures": digests(record.signatures), "campaigns": record.hits}
        out.result({"other_sites": []} | summary | record.row().to_json() | stored)
    else:
        _print_bug(record, summary, out)


def download(bug_id: BugId, output: Output, store: StoreOptions) -> None:
    """Fetch a bug's bundle."""
    from tensorhunt.dashboards.bundle.archives import take_out_unreduced
    from tensorhunt.dashboards.bundle.disclosure import Disclosure
    from tensorhunt.dashboards.bundle.reading import read_summary, unzip
    from tensorhunt.dashboards.store.listing import open_bug

    opened, record = open_bug(store.location(), bug_id)
    empty_folder(output)
    with tempfile.TemporaryDirectory() as scratch:
        archive = opened.download(record, Path(scratch))
        archives = [
            *filter(None, [opened.bundles.download_unreduced(record, Path(scratch))]),
            archive,
        ]
        is_own = all(some in opened.bundles.own for some in archives)
        for some in archives:
            unzip(some, output)
        archive = Path(shutil.copy(archive, output))
    take_out_unreduced(archive, Disclosure.in_summary(read_summary(output)).warning)
    hand_over(output, Printer())
    if not is_own:
        Printer().say("This home did not write the bundle, so read its Python before you run it.")


def upload(
    bug_id: BugId,
    store: StoreOptions,
    unreduced: Annotated[
        bool, Option("--unreduced", help="Also upload your whole original, as it was found.")
    ] = False,
) -> None:
    """Upload a bundle that was kept back because it holds your own model, files or weights."""
    from tensorhunt.dashboards.store.listing import open_bug

    opened, record = open_bug(store.location(), bug_id)
    opened.upload(record, with_unreduced=unreduced)
    more = ", and the case as it was found" if unreduced else ""
    Printer().say(f"The store has the bundle of {record.id}{more}.")


def mark(
    bug_id: BugId,
    status: Annotated[
        str, Argument(help="new, confirmed, reported, duplicate, ignored, fixed or regressed.")
    ],
    store: StoreOptions,
    upstream: Annotated[str, Option(metavar="URL", help="The address of its report.")] = "",
    duplicate_of: Annotated[
        str, Option(metavar="ID", help="The bug that is to get its hits from now on.")
    ] = "",
) -> None:
    """Set a bug's status. No campaign will change it."""
    from tensorhunt.dashboards.statuses import checked_status
    from tensorhunt.dashboards.store.listing import open_store, stored_bugs
    from tensorhunt.dashboards.store.records import pick

    status, records = checked_status(status), stored_bugs(store.location())
    record, original = pick(records, bug_id), pick(records, duplicate_of) if duplicate_of else None
    if upstream and not re.fullmatch(r"https?://\S{1,2000}", upstream):
        raise UserError(
            f"--upstream {upstream!r} is no address; give one that starts with https://"
        )
    if original and status != "duplicate":
        raise UserError("--duplicate-of goes with the status duplicate")
    if original and record.id in (original.id, original.duplicate_of):
        raise UserError(f"{record.id} would be a duplicate of itself; name the bug that stays open")
    open_store(store.location()).mark(record, status, upstream, original.id if original else "")
    now = f"a duplicate of {original.id}" if original else status
    Printer().say(f"{record.id} is {now} (it was {record.status}): {record.title}")


def ui(
    *,
    port: Annotated[int, Option(min=1, max=65535, metavar="N", help="On 127.0.0.1.")] = 5000,
    store: StoreOptions,
) -> None:
    """Serve the local store in MLflow, and print the link to the table of bugs."""
    from tensorhunt.dashboards.store.listing import refresh_pages
    from tensorhunt.dashboards.store.server import HOST, serving
    from tensorhunt.dashboards.store.tracking import Experiment

    place = store.location()
    found = None if place.is_absent else Experiment(place, create=False)
    if not (found and found.id):
        raise UserError(
            f"no campaign is tracked in {place.experiment!r} yet; start with `tensorhunt run`"
        )
    with suppress(UserError):  # the store may be read-only
        refresh_pages(place)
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


def _print_bug(record: "Record", summary: dict[str, Any], out: Printer) -> None:
    text, hits, row = summary["text"], record.hits, record.row()
    out.say(f"{record.id}  {row.title}", style="bold")
    out.say(f"{text['sentence']}\n")
    out.say(f"{text['graph']}\n")
    for what, expected, actual in text["contrasts"]:
        out.say(f"{what}: expected {expected}, actual {actual}")
    facts: dict[str, Any] = {"Status": record.status, "Duplicate of": record.duplicate_of}
    facts["Upstream"] = row.upstream
    facts |= {"Priority": f"{row.priority}: {row.priority_reason}", "Rank": row.rank_reason}
    facts["Family"] = row.family
    facts |= {"Suspect": summary["doubt"], "Disputed": summary["dispute"], **text["facts"]}
    facts |= {f"{s.title()} in": record.tags.get(f"{s}_in") for s in ("fixed", "regressed")}
    facts["Rechecked"] = record.tags.get("latest")
    facts["Hits"] = f"{sum(hits.values()):,} in {counted(len(hits), 'campaign')}"
    facts["Signatures"] = ", ".join(digests(record.signatures))
    facts = {f"{name}:": value for name, value in facts.items() if value}
    width = max(map(len, facts))
    out.say("".join(f"\n{name:<{width}} {value}" for name, value in facts.items()))
