"""Bring MLflow up to date in the background, so that a dead server stalls and loses nothing."""

import logging
import threading
import traceback
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from tensorhunt.dashboards.store.location import Location, StoreIsDown, redacted
from tensorhunt.dashboards.store.records import Record, Sighting
from tensorhunt.dashboards.table.rows import Row
from tensorhunt.graphs.errors import UserError

if TYPE_CHECKING:
    from tensorhunt.dashboards.store.tracking import BugStore, CampaignRun

log = logging.getLogger("tensorhunt")
_RETRY_SECONDS = 10
_LAYING_OUT_DELAY_SECONDS = 15  # a new store takes a core for seconds, which the first bug needs
_HITS_GROWTH = 2  # a write takes several queries, which fewer new hits are not worth


@dataclass(frozen=True)
class Snapshot:
    """What MLflow should show of a campaign at one moment: its figures, its page and its bugs."""

    second: int  # of the campaign's running time
    metrics: Mapping[str, float]
    tags: Mapping[str, str]
    page: str
    sightings: Mapping[str, Sighting]  # by the campaign's id for each bug
    troubles: Sequence[str] = ()  # what has gone wrong in the campaign itself


def require_access(location: Location) -> None:
    """Raise if the store refuses us, or is set up wrongly. One that is down may yet come back."""
    location.require_usable_file()
    if location.chosen_artifacts or not location.sqlite_file:
        from tensorhunt.dashboards.store.tracking import Experiment

        with suppress(StoreIsDown):
            experiment = Experiment(location, create=True)
            experiment.require_artifacts()
            if folder := experiment.private_folder:
                log.warning(
                    f"the store keeps its bundles in the folder {folder}, which other machines may "
                    "not have. Unless they do, set tracking.artifacts to an address such as "
                    "s3://BUCKET/tensorhunt, with a new tracking.experiment"
                )


class MlflowSync:
    """A thread that writes to MLflow whatever is new in the latest snapshot of a campaign."""

    def __init__(
        self, location: Location, campaign: str, config: Mapping[str, Any], snapshot: Snapshot
    ) -> None:
        self._location, self._campaign, self._config = location, campaign, config
        self.snapshot = snapshot
        self.problem = ""  # why the latest attempt failed
        self.earlier_bugs: list[Record] = []  # filled once the store answers; the driver takes them
        self.rows: dict[str, Row | None] = {}  # as the store has them; None if a person deleted it
        self._written: dict[str, Sighting] = {}
        self._connection: tuple[CampaignRun, BugStore] | None = None
        self._wake, self._stop = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._follow, daemon=True)
        self._thread.start()

    def publish(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._wake.set()

    def finish(self, snapshot: Snapshot, symptoms: Collection[str], *, interrupted: bool) -> None:
        """End the run. All is written again, since another campaign may have stored a twin.

        An interrupted campaign may be killed in seconds, so it writes only what is new.
        The campaign's unconfirmed findings are withdrawn unless they have one of `symptoms`.
        """
        self._stop.set()
        self._wake.set()
        self._thread.join()
        written = self._written.items() if interrupted else ()
        self._written = {key: old for key, old in written if old == snapshot.sightings.get(key)}
        self.snapshot = snapshot
        self._attempt((symptoms, interrupted))

    def _follow(self) -> None:
        if self._location.is_absent:  # so there are no earlier bugs to learn of
            self._stop.wait(_LAYING_OUT_DELAY_SECONDS)
        while not self._stop.is_set():
            self._wake.clear()
            self._attempt()
            if not self._stop.is_set():
                self._wake.wait(_RETRY_SECONDS if self.problem else None)

    def _attempt(self, ending: tuple[Collection[str], bool] | None = None) -> None:
        snapshot = self.snapshot
        try:
            run, store = self._connection = self._connection or self._connect()
            if ending:  # first, or the run of a job that is then killed would seem to go on
                run.end(interrupted=ending[1])
            refusals = self._write_bugs(store, snapshot)
            rows = {row.id: row for row in self.rows.values() if row}.values()
            run.log(snapshot.second, snapshot.metrics, snapshot.tags, snapshot.page, rows)
            run.describe(rows, snapshot.troubles)
            if ending:
                store.withdraw(self._campaign, ending[0])
            self.problem = next(iter(refusals), "")
        except UserError as error:
            self.problem = str(error)
        except Exception as error:  # MLflow and the database drivers raise all sorts
            log.debug("Tracking has failed:\n%s", traceback.format_exc())
            self.problem = redacted(f"tracking failed: {error!r}")[:300]

    def _connect(self) -> "tuple[CampaignRun, BugStore]":
        from tensorhunt.dashboards.store.tracking import BugStore, CampaignRun, Experiment

        store = BugStore(experiment := Experiment(self._location, create=True))
        self.earlier_bugs = store.records()
        return CampaignRun(experiment, self._campaign, self._config), store

    def _write_bugs(self, store: "BugStore", snapshot: Snapshot) -> list[str]:
        """Write what is new. A bug that the store refuses holds up no other; returns why it did."""
        refusals = []
        for key, sighting in snapshot.sightings.items():
            try:
                if key not in self._written or _outdates(sighting, self._written[key]):
                    self._write(store, key, snapshot)
            except StoreIsDown:
                raise
            except UserError as error:
                refusals.append(f"bug {key}: {error}")
        return refusals

    def _write(self, store: "BugStore", key: str, snapshot: Snapshot) -> None:
        sighting = replace(snapshot.sightings[key], hits=self._hits_of_its_run(key, snapshot))
        try:
            self.rows[key] = store.save(sighting)
        except UserError:  # its run may just have been deleted or merged
            self.rows[key] = store.save(sighting)
        if (total := self._hits_of_its_run(key, snapshot)) != sighting.hits:
            store.save(replace(sighting, hits=total))
        self._written[key] = snapshot.sightings[key]
        log.debug("Bug %s is up to date in MLflow; hits: %d", key, total)

    def _hits_of_its_run(self, key: str, snapshot: Snapshot) -> int:
        """Add up the hits of all the campaign's bugs that the store knows as this one."""
        stored = {own: row.id for own, row in self.rows.items() if row}
        same = (k for k in snapshot.sightings if stored.get(k, k) == stored.get(key, key))
        return sum(snapshot.sightings[k].hits for k in same)


def _outdates(new: Sighting, written: Sighting) -> bool:
    return new.hits > _HITS_GROWTH * written.hits or replace(new, hits=written.hits) != written
