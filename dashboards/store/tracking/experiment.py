"""Open the MLflow experiment that holds all campaigns and bugs."""

import fcntl
import os
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import unquote, urlsplit

from mlflow import MlflowClient
from mlflow.entities import Run, ViewType
from mlflow.exceptions import MlflowException
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository
from sqlalchemy import NullPool, create_engine

from tensorhunt.dashboards.store.location import Location, TrackingError, default_uri, redacted
from tensorhunt.dashboards.store.moving import follow_move
from tensorhunt.dashboards.store.records import CAMPAIGN_ID, Record
from tensorhunt.dashboards.store.tracking.errors import explained
from tensorhunt.dashboards.store.tracking.views import default_tags, view_tags
from tensorhunt.graphs.errors import UserError


class Experiment:
    """A connection to one MLflow experiment, which finds its runs and explains its errors."""

    def __init__(self, location: Location, *, create: bool) -> None:
        """Open the experiment. `id` is None if it does not exist and was not to be created."""
        self.location, self._may_write = location, create
        self._campaigns: dict[str, str] = {}  # the links to their runs
        self._artifacts = ""  # the address of the experiment's files
        with self.guarded():
            with (
                _locked(location.sqlite_file) if create and location.sqlite_file else nullcontext()
            ):
                if not (location.is_server or location.sqlite_file):
                    # MLflow would try a database that is down or refuses us for 100 seconds.
                    create_engine(location.uri, poolclass=NullPool).connect().close()
                if location.sqlite_file and not location.sqlite_file.exists():
                    _lay_out(location.sqlite_file)
                self.client = MlflowClient(location.uri)
                if location.sqlite_file:
                    with suppress(sqlite3.OperationalError):  # a read-only store can still be read
                        follow_move(location.sqlite_file)
                found = self._find() or (self._create() if create else None)
            self.id = found

    @contextmanager
    def guarded(self) -> Iterator[None]:
        try:
            yield
        except UserError:
            raise
        except Exception as error:  # the drivers of databases and of buckets share no base class
            raise explained(error, self.location.uri) from error

    @property
    def private_folder(self) -> str | None:
        """The folder on this machine in which a store that others share keeps its bundles."""
        is_folder = self._artifacts.startswith(("/", "file:"))
        is_meant = self.location.sqlite_file or self.location.chosen_artifacts
        return unquote(urlsplit(self._artifacts).path) if is_folder and not is_meant else None

    def require_artifacts(self) -> None:
        """Raise if the experiment's files are not where the user wants them, or out of reach."""
        if (chosen := self.location.chosen_artifacts) and chosen != self._artifacts.rstrip("/"):
            raise TrackingError(
                f"tracking.artifacts: the experiment {self.location.experiment!r} keeps its "
                f"bundles in {self._artifacts}, which cannot change; name a new tracking.experiment"
            )
        if not self._artifacts.startswith("mlflow-artifacts:"):  # else the server reaches them
            with self.guarded():
                get_artifact_repository(self._artifacts, self.location.uri).list_artifacts("none")

    @contextmanager
    def unless_deleted(self, run: str) -> Iterator[None]:
        """Ignore a failed write if the run has been deleted."""
        try:
            yield
        except MlflowException:
            if self.client.get_run(run).info.lifecycle_stage == "active":
                raise

    def run(self, run: str) -> Record:
        return _record(self.client.get_run(run))

    def runs(self, condition: str, *, deleted: bool = False) -> list[Record]:
        """List runs, the oldest first. MLflow cannot escape a user's text in `condition`."""
        found: list[Record] = []
        view, token = ViewType.DELETED_ONLY if deleted else ViewType.ACTIVE_ONLY, None
        while self.id is not None:
            page = self.client.search_runs([self.id], condition, view, 1000, page_token=token)
            found += map(_record, page)
            if not (token := page.token):
                break
        return sorted(found, key=lambda record: record.age)

    def link(self, server: str, view: str = "triage") -> str:
        return f"{redacted(server).rstrip('/')}/{self.table_link(view)}"

    def table_link(self, view: str) -> str:
        """Link to a saved view from another page of the same server."""
        return (
            f"#/experiments/{self.id}/runs?workflowType=machine_learning&viewStateShareKey={view}"
        )

    def run_link(self, run: str) -> str:
        """Link to a run from another page of the same server, and stay in the runs view."""
        return f"#/experiments/{self.id}/runs/{run}?workflowType=machine_learning"

    def campaign_links(self, campaigns: Collection[str]) -> dict[str, str]:
        for name in (n for n in campaigns if n not in self._campaigns and CAMPAIGN_ID.fullmatch(n)):
            for record in self.runs(f"tags.kind = 'campaign' and tags.campaign = '{name}'")[:1]:
                self._campaigns[name] = self.run_link(record.run)
        return {name: self._campaigns[name] for name in campaigns if name in self._campaigns}

    def _find(self) -> str | None:
        found = self.client.get_experiment_by_name(self.location.experiment)
        if found and found.lifecycle_stage != "active":
            raise MlflowException(
                f"the experiment {found.name!r} is deleted; restore it or name another"
            )
        if found is None:
            return None
        if self._may_write:  # someone else, or an earlier release, may have made the experiment
            self._save_views(found)
        self._artifacts = found.artifact_location
        return str(found.experiment_id)

    def _save_views(self, experiment: Any) -> None:
        for key, value in (default_tags() | experiment.tags | view_tags()).items():
            if experiment.tags.get(key) != value:
                self.client.set_experiment_tag(experiment.experiment_id, key, value)

    def _create(self) -> str | None:
        try:
            self.client.create_experiment(self.location.experiment, self.location.artifacts)
        except MlflowException as error:
            if error.error_code != "RESOURCE_ALREADY_EXISTS":  # another campaign was quicker
                raise
        return self._find()


def _record(run: Run) -> Record:
    return Record(run.info.run_id, run.info.start_time, run.data.tags)


def _lay_out(database: Path) -> None:
    """Make a new store under another name. One that a full disk or a kill cuts short is broken."""
    database.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=database.parent, prefix=".new-store-") as scratch:
        MlflowClient(default_uri(Path(scratch)))
        Path(scratch, "mlflow.db").replace(database)


@contextmanager
def _locked(database: Path) -> Iterator[None]:
    """Lock the folder, since two processes that lay out a new database at once break it."""
    database.parent.mkdir(parents=True, exist_ok=True)
    folder = os.open(database.parent, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        yield
    finally:
        os.close(folder)
