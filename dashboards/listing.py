"""The stored bugs, for the commands that read them."""

from typing import TYPE_CHECKING

from dashboards.location import EXPERIMENT, Location
from dashboards.records import CAMPAIGN_ID, Record
from dashboards.rows import VERDICTS, Filter, Row
from dashboards.skimming import skim
from dashboards.statuses import checked_status
from graphs.errors import UserError

if TYPE_CHECKING:
    from dashboards.tracking import BugStore


def stored_bugs(location: Location) -> list[Record]:
    """Oldest first. Only the default store may be missing: any other is likely a typing error."""
    if location.is_absent:
        if location.flags:
            raise UserError(f"nothing is stored in {location.sqlite_file}; check --tracking-uri")
        return []
    if (records := skim(location)) is not None:
        return records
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
    for name in {name.lower() for name in wanted.compiler} - {
        r.summary["compiler"] for r in records
    }:
        from compilers.registry import adapter_for  # slow, and so only where nothing would match

        adapter_for(name)
    if (
        campaign
        and not CAMPAIGN_ID.fullmatch(campaign)
        and all(campaign not in r.hits for r in records)
    ):
        raise UserError(f"{campaign!r} is no campaign's id; `run` prints it first")
    rows = (record.row() for record in records if not campaign or campaign in record.hits)
    return list(filter(wanted.admits, rows))


def open_store(location: Location) -> "BugStore":
    """For what takes MLflow itself: files, and changes."""
    from dashboards.tracking import BugStore, Experiment

    return BugStore(Experiment(location, create=False))
