"""Bring MLflow up to date in the background, so that a dead server stalls and loses nothing."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from campaign.ledger import Ledger
from dashboards.location import Location
from dashboards.tables import Row
from graphs.errors import UserError

if TYPE_CHECKING:
    from dashboards.tracking import BugStore, CampaignRun

_PERIOD_SECONDS = 10


@dataclass(frozen=True)
class _Stored:
    bundle: Path
    signatures: tuple[str, ...]
    hits: int


@dataclass(frozen=True)
class _Snapshot:
    second: int
    metrics: Mapping[str, float]
    tags: Mapping[str, str]
    bugs: Mapping[str, _Stored]


class Mirror:
    """It follows snapshots of the ledger, and writes whatever differs from what it last wrote."""

    def __init__(self, location: Location, ledger: Ledger) -> None:
        self.rows: dict[str, Row] = {}  # as the store has them, by this campaign's ids
        self.problem = ""  # why the latest attempt failed
        self._location, self._ledger = location, ledger
        self._config: Mapping[str, Any] = ledger.config
        self._written: dict[str, _Stored] = {}
        self._stores: tuple[CampaignRun, BugStore] | None = None
        self._snapshot = _snapshot(ledger)
        self._wake, self._stop = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._follow, daemon=True)
        self._thread.start()

    def update(self) -> None:
        """Call this from the thread that changes the ledger."""
        previous, self._snapshot = self._snapshot, _snapshot(self._ledger)
        if previous.bugs.keys() != self._snapshot.bugs.keys():
            self._wake.set()

    def finish(self, *, interrupted: bool) -> None:
        self._stop.set()
        self._wake.set()
        self._thread.join()
        self.update()
        self._attempt(ending=interrupted)

    def _follow(self) -> None:
        while not self._stop.is_set():
            self._wake.clear()
            self._attempt()
            if not self._stop.is_set():
                self._wake.wait(_PERIOD_SECONDS)

    def _attempt(self, ending: bool | None = None) -> None:
        from dashboards.tracking import BugStore, CampaignRun, Experiment

        campaign = self._ledger.journal.id
        try:
            if self._stores is None:
                experiment = Experiment(self._location, create=True)
                run = CampaignRun(experiment, campaign, self._config["name"], self._config)
                self._stores = run, BugStore(experiment)
            (run, bugs), snapshot = self._stores, self._snapshot
            for bug_id, bug in snapshot.bugs.items():
                if self._written.get(bug_id) != bug:
                    self.rows[bug_id] = bugs.save(bug.bundle, bug.signatures, campaign, bug.hits)
                    self._written[bug_id] = bug
            run.log(snapshot.second, snapshot.metrics, snapshot.tags)
            if ending is not None:
                run.end(interrupted=ending)
            self.problem = ""
        except UserError as error:
            self.problem = str(error)


def _snapshot(ledger: Ledger) -> _Snapshot:
    progress, entries = ledger.progress, ledger.entries
    metrics: dict[str, float] = {"cases": progress.cases}
    metrics["bugs"] = sum(not entry.bug.doubt for entry in entries.values())
    for label, tally in progress.tallies.items():
        metrics |= {f"{label}.programs": tally.programs, f"{label}.cpu_seconds": tally.cpu_seconds}
        metrics |= {f"{label}.{verdict}": count for verdict, count in tally.verdicts.items()}
    tags = {f"version.{label}": t.version for label, t in progress.tallies.items() if t.version}
    bugs = {key: _Stored(e.bundle, tuple(e.signatures), e.hits) for key, e in entries.items()}
    return _Snapshot(int(progress.elapsed), metrics, tags, bugs)
