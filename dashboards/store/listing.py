"""List and find the stored bugs, without importing MLflow where that can be avoided."""

import logging
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tensorhunt.dashboards.bundle.reading import read_summary, unzip
from tensorhunt.dashboards.statuses import checked_status
from tensorhunt.dashboards.store.direct import read_artifact, read_directly
from tensorhunt.dashboards.store.location import EXPERIMENT, Location
from tensorhunt.dashboards.store.records import CAMPAIGN_ID, Record, pick
from tensorhunt.dashboards.table.rows import VERDICTS, BugFilter, Row
from tensorhunt.graphs.errors import UserError

if TYPE_CHECKING:
    from tensorhunt.dashboards.store.tracking import BugStore

log = logging.getLogger("tensorhunt")


def stored_bugs(location: Location) -> list[Record]:
    """List them, the oldest first. A missing store is an error, unless it is the default one."""
    if location.is_absent:
        if location.flags:
            raise UserError(f"nothing is stored in {location.sqlite_file}; check --tracking-uri")
        return []
    if (records := read_directly(location)) is not None:
        return records
    from tensorhunt.dashboards.store.tracking import BugStore, Experiment

    experiment = Experiment(location, create=False)
    if experiment.id is None and location.experiment != EXPERIMENT:
        raise UserError(f"there is no experiment {location.experiment!r}; check --experiment")
    return BugStore(experiment).records()


def stored_rows(location: Location, wanted: BugFilter, campaign: str | None = None) -> list[Row]:
    records = stored_bugs(location)
    for status in wanted.status:
        if all(record.status != status.lower() for record in records):  # people invent statuses
            checked_status(status)
    if unknown := [verdict for verdict in wanted.verdict if verdict.lower() not in VERDICTS]:
        raise UserError(f"unknown verdict {unknown[0]!r}; choose from {', '.join(VERDICTS)}")
    warn_of_mistyped_tags(records)
    stored = {record.summary["compiler"] for record in records}
    for name in {name.lower() for name in wanted.compiler} - stored:
        from tensorhunt.compilers.registry import adapter_for  # it is slow to import

        adapter_for(name)
    rows = [record.row() for record in records if not campaign or campaign in record.hits]
    if campaign and not rows and not CAMPAIGN_ID.fullmatch(campaign):
        raise UserError(f"{campaign!r} is not the id of a campaign; `run` prints that first")
    return list(filter(wanted.admits, rows))


def warn_of_mistyped_tags(records: Iterable[Record]) -> None:
    for record in records:
        for mistake in record.mistakes:
            log.warning("bug %s has %s", record.id, mistake)


def stored_summary(location: Location, record: Record) -> dict[str, Any]:
    """Read a bug's `bug.json`."""
    with tempfile.TemporaryDirectory() as scratch:
        if text := read_artifact(location, record.run, "bug.json"):
            Path(scratch, "bug.json").write_bytes(text)
        else:
            unzip(open_store(location).download(record, Path(scratch)), Path(scratch))
        return read_summary(Path(scratch))


def refresh_pages(location: Location) -> None:
    """Sort and link the bugs anew, since people edit their tags in MLflow."""
    from tensorhunt.dashboards.store.tracking import BugStore, Experiment, present

    store = BugStore(experiment := Experiment(location, create=True))
    with experiment.guarded():
        for record in store.records():
            present(experiment, record)


def open_bug(location: Location, bug_id: str) -> "tuple[BugStore, Record]":
    record = pick(stored_bugs(location), bug_id)
    return open_store(location), record


def open_store(location: Location) -> "BugStore":
    """Open the store through MLflow itself, which downloads and changes need."""
    from tensorhunt.dashboards.store.tracking import BugStore, Experiment

    return BugStore(Experiment(location, create=False))
