"""Read the stored bugs. A SQLite store is read directly: importing MLflow alone takes seconds."""

import sqlite3
from collections import defaultdict
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from dashboards.location import EXPERIMENT, Location
from dashboards.records import CAUSES, DESCRIPTION, SUMMARY, Record
from dashboards.rows import VERDICTS, Filter, Row
from dashboards.statuses import checked_status
from graphs.errors import UserError

if TYPE_CHECKING:
    from dashboards.tracking import BugStore

_EXPERIMENT = "SELECT experiment_id FROM experiments WHERE name = ? AND lifecycle_stage = 'active'"
_TAGS = """
SELECT runs.run_uuid, runs.start_time, tags.key, tags.value
FROM runs JOIN tags ON tags.run_uuid = runs.run_uuid
WHERE runs.experiment_id = ? AND runs.lifecycle_stage = 'active' AND tags.key NOT IN (?, ?)
"""


def stored_bugs(location: Location) -> list[Record]:
    """Oldest first. Only the default store may be missing: any other is likely a typing error."""
    if location.is_absent:
        if location.flags:
            raise UserError(f"nothing is stored in {location.sqlite_file}; check --tracking-uri")
        return []
    if location.sqlite_file:
        with suppress(sqlite3.Error, LookupError):  # MLflow reads it, or says what is wrong
            return _read_directly(location.sqlite_file, location.experiment)
    from dashboards.tracking import BugStore, Experiment

    experiment = Experiment(location, create=False)
    if experiment.id is None and location.experiment != EXPERIMENT:
        raise UserError(f"there is no experiment {location.experiment!r}; check --experiment")
    return BugStore(experiment).records()


def stored_rows(location: Location, wanted: Filter, campaign: str | None = None) -> list[Row]:
    records = stored_bugs(location)
    for status in wanted.status:
        if all(record.status != status.lower() for record in records):  # a person's own is fine
            checked_status(status)
    if unknown := [verdict for verdict in wanted.verdict if verdict.lower() not in VERDICTS]:
        raise UserError(f"unknown verdict {unknown[0]!r}; choose from {', '.join(VERDICTS)}")
    rows = (record.row() for record in records if not campaign or campaign in record.hits)
    return list(filter(wanted.admits, rows))


def open_store(location: Location) -> "BugStore":
    """For what takes MLflow itself: files, and changes."""
    from dashboards.tracking import BugStore, Experiment

    return BugStore(Experiment(location, create=False))


def _read_directly(path: Path, experiment: str) -> list[Record]:
    runs: dict[tuple[str, int], dict[str, str]] = defaultdict(dict)
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, timeout=30)) as database:
        (number,) = database.execute(_EXPERIMENT, [experiment]).fetchall()[0]
        for run, created, key, value in database.execute(_TAGS, [number, DESCRIPTION, CAUSES]):
            runs[run, created][key] = value or ""
    records = (Record(run, created, tags) for (run, created), tags in runs.items())
    return sorted((r for r in records if SUMMARY in r.tags), key=lambda record: record.age)
