"""Bring MLflow up to date in the background, so that a dead server stalls and loses nothing."""

import json
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from campaign import overview
from campaign.config import Config
from campaign.ledger import Entry, Ledger
from compilers.trial import Target
from dashboards.bundle import summary, write_bundle
from dashboards.location import Location, redacted
from dashboards.records import CAUSES, Record
from dashboards.rows import Row
from graphs.errors import UserError
from triage.findings import Bug
from triage.known import Cause

if TYPE_CHECKING:
    from dashboards.tracking import BugStore, CampaignRun

_PERIOD_SECONDS = 10
_HITS_GROWTH = 1.25
_POINTS = 50  # the period grows with the campaign's age, to this fraction of it


@dataclass(frozen=True)
class _Seen:
    bundle: Path | None
    hits: int
    signatures: tuple[str, ...]
    versions: frozenset[str] = frozenset()
    causes: tuple[Cause, ...] = ()

    def outdates(self, written: "_Seen") -> bool:
        """A write takes several queries, which a few more hits are not worth before the end."""
        return (
            self.hits > _HITS_GROWTH * written.hits or replace(self, hits=written.hits) != written
        )


@dataclass(frozen=True)
class _Snapshot:
    second: int
    metrics: Mapping[str, float]
    tags: Mapping[str, str]
    page: str
    bugs: Mapping[str, _Seen]


class Mirror:
    """It follows snapshots of the ledger, and writes whatever differs from what it last wrote."""

    def __init__(
        self, location: Location, ledger: Ledger, config: Config, targets: Sequence[Target]
    ) -> None:
        self.problem = ""  # why the latest attempt failed
        self._location, self._ledger, self._targets = location, ledger, targets
        self._suppress, self._config = config.suppress, ledger.config
        self._rows: dict[str, Row | None] = {}  # as the store has them, by this campaign's ids
        self._written: dict[str, _Seen] = {}
        self._stored: list[Record] = []  # until the ledger has learned of them
        self._earlier: dict[str, Row] = {}
        self._unfinished: dict[str, tuple[Bug, _Seen]] = {}
        self._stores: tuple[CampaignRun, BugStore] | None = None
        self._snapshot = self._logged = self._take_snapshot()
        self._taken = time.monotonic()
        self._wake, self._stop = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._follow, daemon=True)
        self._thread.start()

    @property
    def entries(self) -> dict[str, Entry]:
        """The bugs that this campaign has hit, less those that it is to keep quiet about."""
        return {
            key: entry
            for key, entry in self._ledger.entries.items()
            if entry.hits and not self._suppress.hides([key, *entry.signatures])
        }

    @property
    def bugs(self) -> list[Entry]:
        return [e for e in self.entries.values() if not (e.bug and e.bug.doubt)]

    def update(self) -> None:
        """Call this from the thread that changes the ledger."""
        while self._stored:
            self._introduce(self._stored.pop())
        period = max(_PERIOD_SECONDS, self._ledger.progress.elapsed / _POINTS)
        is_news = self.entries.keys() - self._ledger.unsaved - self._snapshot.bugs.keys()
        if is_news or time.monotonic() - self._taken > period:
            self._snapshot, self._taken = self._take_snapshot(), time.monotonic()
            self._wake.set()

    def finish(self, unfinished: Sequence[Bug], *, interrupted: bool) -> list[Row]:
        """Write everything once more: another campaign may have stored a twin meanwhile."""
        self._stop.set()
        self._wake.set()
        self._thread.join()
        for bug in unfinished:
            folder = self._ledger.journal.folder / "unfinished" / bug.id
            if not self._ledger.known(bug) and not self._suppress.hides(bug.signatures):
                with suppress(OSError):  # the journal has the finding
                    write_bundle(bug, folder)
                    self._unfinished[bug.id] = bug, _Seen(folder, 1, bug.signatures)
        self._snapshot, self._written = self._take_snapshot(), {}
        self._attempt(ending=interrupted)
        return self._final_rows()

    def _introduce(self, record: Record) -> None:
        """A bug whose stored form could be bettered is investigated again."""
        row, device = record.row(), record.summary["device"]
        self._earlier[row.id] = replace(row, new=False)
        if record.summary["minimal"] and not row.doubt and not self._suppress.hides_text(row.title):
            alike = [t for t in self._targets if (t.name, t.device) == (row.compiler, device)]
            causes = map(Cause.from_json, json.loads(record.tags.get(CAUSES, "[]")))
            relabelled = [replace(cause, target=t.label) for cause in causes for t in alike]
            own = (e.signatures for e in self._ledger.entries.values() if e.bug)
            if alike and all(map(set(record.signatures).isdisjoint, own)):
                self._ledger.acquaint(row.id, record.signatures, relabelled)

    def _follow(self) -> None:
        while not self._stop.is_set():
            self._wake.clear()
            self._attempt()
            if not self._stop.is_set():
                self._wake.wait(_PERIOD_SECONDS if self.problem else None)

    def _attempt(self, ending: bool | None = None) -> None:
        campaign, snapshot = self._ledger.journal.id, self._snapshot
        try:
            run, store = self._stores = self._stores or self._connect()
            for key, seen in snapshot.bugs.items():
                if key not in self._written or seen.outdates(self._written[key]):
                    self._write(store, key, snapshot)
            seconds = snapshot.second - self._logged.second
            rates = overview.rates(self._logged.metrics, snapshot.metrics, seconds)
            run.log(snapshot.second, {**snapshot.metrics, **rates}, snapshot.tags, snapshot.page)
            self._logged = snapshot
            if ending is not None:
                found = [bug.finding for bug in self._ledger.bugs.values()]
                store.withdraw(campaign, [f.symptom for f in (*found, *self._ledger.open.values())])
                run.end(interrupted=ending)
            self.problem = ""
        except UserError as error:
            self.problem = str(error)
        except Exception as error:  # MLflow and the drivers of databases raise all sorts
            self.problem = redacted(f"tracking failed: {error!r}")[:300]

    def _write(self, store: "BugStore", key: str, snapshot: _Snapshot) -> None:
        from dashboards.tracking import Sighting

        seen, hits = snapshot.bugs[key], self._hits_of_its_run(key, snapshot)
        causes = [cause.to_json() for cause in seen.causes]
        sighting = Sighting(self._ledger.journal.id, hits, seen.signatures, seen.versions, causes)
        try:  # once more if it fails: its run may just have been deleted or merged
            self._rows[key] = store.save(seen.bundle, sighting)
        except UserError:
            self._rows[key] = store.save(seen.bundle, sighting)
        if (total := self._hits_of_its_run(key, snapshot)) != hits:
            store.save(seen.bundle, replace(sighting, hits=total))
        self._written[key] = seen

    def _hits_of_its_run(self, key: str, snapshot: _Snapshot) -> int:
        """The store may know two of this campaign's bugs as one, and keeps one count for both."""
        runs = {k: row.id for k, row in self._rows.items() if row}
        return sum(s.hits for k, s in snapshot.bugs.items() if runs.get(k, k) == runs.get(key, key))

    def _connect(self) -> "tuple[CampaignRun, BugStore]":
        from dashboards.tracking import BugStore, CampaignRun, Experiment

        experiment = Experiment(self._location, create=True)
        store = BugStore(experiment)
        self._stored = store.records()
        return CampaignRun(experiment, self._ledger.journal.id, self._config), store

    def _take_snapshot(self) -> _Snapshot:
        ledger, progress = self._ledger, self._ledger.progress
        bugs = {
            key: _Seen(
                ledger.bundle(key) if entry.bug else None,
                entry.hits,
                tuple(entry.signatures),
                frozenset(entry.versions),
                tuple(entry.causes),
            )
            for key, entry in self.entries.items()
            if key not in ledger.unsaved
        }
        return _Snapshot(
            int(progress.elapsed),
            overview.metrics(progress, self.bugs),
            {f"version/{label}": t.version for label, t in progress.tallies.items() if t.version},
            overview.summary_page(self._config["name"], progress, self.bugs),
            bugs | {key: seen for key, (_, seen) in self._unfinished.items()},
        )

    def _final_rows(self) -> list[Row]:
        """The store may know a bug under an older id, and two of this campaign's as one."""
        own = self._ledger.bugs | {key: bug for key, (bug, _) in self._unfinished.items()}
        rows: dict[str, Row] = {}
        for key, seen in self._snapshot.bugs.items():
            untracked: dict[str, Any] = {"hits": 0, "status": "new", "new": True}
            row = Row.of(summary(own[key]), **untracked) if key in own else self._earlier.get(key)
            if row := self._rows.get(key, row):
                earlier = rows[row.id].hits if row.id in rows else 0
                rows[row.id] = replace(row, hits=earlier + seen.hits)
        return list(rows.values())
