"""Connect a running campaign with the store: hand bugs over, and learn of earlier ones."""

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from tensorhunt.campaign.config.schema import Config
from tensorhunt.campaign.driver import overview
from tensorhunt.campaign.driver.state import CampaignState
from tensorhunt.campaign.gate.baseline import KnownBug
from tensorhunt.compilers.trial import Target
from tensorhunt.dashboards.bundle.writing import summary, write_bundle
from tensorhunt.dashboards.migration import earlier_signatures
from tensorhunt.dashboards.report.charts import Moment
from tensorhunt.dashboards.statuses import SET_ASIDE
from tensorhunt.dashboards.store.location import Location
from tensorhunt.dashboards.store.records import Record, Sighting, lacks_gpu_run
from tensorhunt.dashboards.store.sync import MlflowSync, Snapshot
from tensorhunt.dashboards.table.public_reports import public_report
from tensorhunt.dashboards.table.rows import Row
from tensorhunt.graphs.forms import is_users
from tensorhunt.triage.cause import causes_among
from tensorhunt.triage.dedup.index import BugIndex
from tensorhunt.triage.findings import Bug

_PERIOD_SECONDS = 10  # between snapshots
_POINTS = 50  # the period grows with the campaign's age, to this fraction of it


class Reporter:
    """Hands snapshots of a campaign to the MLflow sync, and enters the stored bugs in its index."""

    def __init__(
        self,
        location: Location,
        state: CampaignState,
        config: Config,
        targets: Sequence[Target],
        baseline: Sequence[KnownBug] = (),
    ) -> None:
        self._state, self._config, self._targets = state, config, targets
        self._suppress = config.suppress
        self._earlier: dict[str, Row] = {}
        self._baseline, self._baseline_rows = BugIndex(), {bug.id: bug.row() for bug in baseline}
        for bug in baseline:
            causes = causes_among(targets, bug.causes)
            self._baseline.add(bug.id, bug.signatures)
            state.index.add(bug.id, bug.signatures, causes=causes)
        self.unconfirmed: list[str] = []  # at the end: the ids of suspects that may be new bugs
        self._history: list[Moment] = []  # since the campaign was started or resumed
        self.sync = MlflowSync(location, state.journal.id, state.config, self._snapshot({}))
        self._published = time.monotonic()

    @property
    def reported(self) -> list[str]:
        """The ids of the bugs and suspects that the campaign has hit and does not suppress."""
        state, hides = self._state, self._suppress.hides
        return [
            key
            for key, hits in state.hits.bugs.items()
            if hits.total and not hides([key, *state.index.signatures(key)])
            if not (key in state.bugs and hides(state.bugs[key].signatures))
        ]

    @property
    def bugs(self) -> list[str]:
        """The reported ids, without the suspects."""
        own = self._state.bugs
        return [key for key in self.reported if not (key in own and own[key].doubt)]

    def update(self) -> None:
        """Exchange news with the sync. Call this from the thread that changes the state."""
        while self.sync.earlier_bugs:
            self._learn(self.sync.earlier_bugs.pop())
        period = max(_PERIOD_SECONDS, self._state.progress.elapsed / _POINTS)
        saved = set(self.reported).difference(self._state.bundles.unsaved)
        if saved.difference(self.sync.snapshot.sightings) or (
            time.monotonic() - self._published > period
        ):
            self.sync.publish(self._snapshot({}))
            self._published = time.monotonic()

    def finish(self, unfinished: Sequence[Bug], *, interrupted: bool) -> list[Row]:
        """Store everything, with the unfinished investigations, and return the campaign's rows."""
        state, bugs, sightings = self._state, dict(self._state.bugs), {}
        for bug in unfinished:
            if not state.identify(bug) and not self._suppress.hides(bug.signatures):
                with suppress(OSError):  # the journal has the finding
                    write_bundle(bug, folder := state.journal.folder / "unfinished" / bug.id)
                    sightings[bug.id] = Sighting(state.journal.id, folder, 1, bug.signatures)
                    bugs[bug.id] = bug
        symptoms = [symptom for key in state.bugs for symptom in state.index.symptoms(key)]
        symptoms += [finding.symptom for finding in state.open.values()]
        self.sync.finish(self._snapshot(sightings), symptoms, interrupted=interrupted)
        rows: dict[str, Row] = {}  # the store may know a bug by an older id, or two as one
        unsaved = {k: self._sighting(k) for k in self.reported if k in state.bundles.unsaved}
        for key, sighting in {**self.sync.snapshot.sightings, **unsaved}.items():
            own = key in bugs and _unstored_row(bugs[key], sighting)
            stored = self.sync.rows.get(key, own or self._earlier.get(key))
            if row := stored or self._baseline_rows.get(key):
                row = self._judged(row, bugs.get(key), sighting.signatures)
                if key in bugs and self._may_be_new(bugs[key], row, sighting.signatures):
                    self.unconfirmed += {row.id}.difference(self.unconfirmed)
                earlier = rows.get(row.id, replace(row, hits=0))
                kept = max(row, earlier, key=lambda r: (r.fails_the_gate, bool(r.builds)))
                rows[row.id] = replace(kept, hits=earlier.hits + sighting.hits)
        return list(rows.values())

    def _judged(self, row: Row, bug: Bug | None, signatures: Sequence[str]) -> Row:
        """Say whether a bug is new. The baseline decides first, then `against`, then the store."""
        labels = [target.label for target in self._targets if target.name == row.compiler]
        if bug or (labels and row.label not in labels):
            row = replace(row, label=bug.trial.target.label if bug else labels[0])
        if self._baseline.matches(signatures):
            return replace(row, new=False, is_excused=True)
        # The store may take a suspect for a known bug, of whose builds it says nothing.
        if bug and bug.builds and (row.doubt or not bug.doubt):
            is_broken = not bug.builds.get(str(self._config.against))  # it passes or is not run
            row = replace(row, builds=bug.builds, new=is_broken, is_excused=not is_broken)
        return replace(row, is_excused=True) if self._is_left_open(row, bug) else row

    def _is_left_open(self, row: Row, bug: Bug | None) -> bool:
        """Whether the specification leaves the result open, and `oracle.strict` does not pin it."""
        is_strict = self._config.oracle.strict
        if bug and (row.doubt or not bug.doubt):
            return bug.disputed and (bool(bug.dispute) or not is_strict)
        return row.disputed and not is_strict  # the store does not say which dispute it is

    def _may_be_new(self, bug: Bug, row: Row, signatures: Sequence[str]) -> bool:
        """Whether it is a suspect that nothing has shown to be old, or to be our own fault."""
        if not bug.doubt or self._baseline.matches(signatures) or self._is_left_open(row, bug):
            return False
        target, against = bug.trial.target, str(self._config.against)
        if bug.builds.get(against) is False:
            return True
        if not bug.is_provisional or bug.verdict.is_marginal:
            return False
        if bug.builds:
            return not bug.builds.get(against)
        if self._config.other_builds(target):
            return bug.finding.symptom in self._state.progress.stats[target.label].uncompared
        return bool(row.doubt) and row.status not in SET_ASIDE

    def _learn(self, record: Record) -> None:
        """Enter a stored bug, unless it is to be investigated again.

        That may give a better bundle or a GPU's verdict, and with `against` it tells which builds
        have the bug.
        """
        row, state = record.row(), self._state
        self._earlier[row.id] = replace(row, new=False)
        compared = {build.name for build in self._config.builds}
        targets = [target for target in self._targets if target.name not in compared]
        causes = causes_among(targets, record.fingerprints)
        place = row.compiler, record.summary["device"]
        is_hunted = bool(causes) or any((t.name, t.device) == place for t in targets)
        is_own = not state.bugs.keys().isdisjoint(state.index.matches(record.signatures))
        awaits_gpu = lacks_gpu_run(record.summary) and any(t.gpus for t in self._targets)
        is_final = record.summary["minimal"] and not (row.doubt or awaits_gpu)
        if (
            is_hunted
            and is_final
            and not is_own
            and not self._suppress.hides_text(
                record.summary.get("detail") or record.summary["title"]
            )
        ):
            state.index.add(row.id, record.signatures, causes=causes)

    def _snapshot(self, unfinished: Mapping[str, Sighting]) -> Snapshot:
        state, progress, bugs = self._state, self._state.progress, self.bugs
        saved = {k: self._sighting(k) for k in self.reported if k not in state.bundles.unsaved}
        metrics = overview.metrics(progress, len(bugs))
        self._history.append(Moment(int(progress.elapsed), len(bugs), int(metrics["programs"])))
        return Snapshot(
            int(progress.elapsed),
            metrics,
            {f"version/{label}": s.version for label, s in progress.stats.items() if s.version},
            overview.summary_page(state, bugs, self._history, self._config.focus.names),
            {**saved, **unfinished},
            overview.troubles(state, self._config.focus.names),
        )

    def _sighting(self, key: str) -> Sighting:
        state, hits = self._state, self._state.hits.bugs[key]
        return Sighting(
            state.journal.id,
            state.bundles.path / key if key in state.bugs else None,
            hits.total,
            tuple(state.index.signatures(key)),
            frozenset(hits.versions),
            tuple(state.causes[key]),
            state.index.symptoms(key),
            earlier_signatures(state.bugs[key]) if key in state.bugs else (),
            real_program=any(map(is_users, +hits.makers)),
        )


def _unstored_row(bug: Bug, seen: Sighting) -> Row:
    """Describe a bug as the store would, for a campaign that cannot reach it."""
    upstream = "" if bug.doubt else public_report(seen.signatures)
    known = {"upstream": upstream, "real_program": seen.real_program}
    return Row.of(summary(bug), hits=0, status="new", new=True, **known)
