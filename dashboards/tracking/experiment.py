"""The MLflow experiment that holds everything."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

from mlflow import MlflowClient
from mlflow.entities import Run
from mlflow.exceptions import MlflowException
from sqlalchemy.exc import SQLAlchemyError

from dashboards.location import Location, redacted
from graphs.errors import UserError

# A saved view, so that one link opens a ready table of bugs.
_VIEW = {
    "searchFilter": "tags.kind = 'bug'",
    "orderByKey": "metrics.`hits`",
    "orderByAsc": False,
    "selectedColumns": [
        *(f"tags.`{tag}`" for tag in ("id", "compiler", "verdict", "culprit", "status")),
        *(f"metrics.`{metric}`" for metric in ("hits", "nodes")),
    ],
}


class TrackingError(UserError):
    pass


class Experiment:
    def __init__(self, location: Location, *, create: bool) -> None:
        """`id` is None if it does not exist and was not to be created."""
        self.location = location
        with self.guarded():
            if create and location.sqlite_file:
                location.sqlite_file.parent.mkdir(parents=True, exist_ok=True)
            self.client = MlflowClient(location.uri)
            self.id = self._find() or (self._create() if create else None)

    @contextmanager
    def guarded(self) -> Iterator[None]:
        try:
            yield
        except (MlflowException, SQLAlchemyError, OSError, ImportError) as error:
            text = " ".join(redacted(str(error)).split())
            down = "Max retries exceeded" in text or "timeout" in text
            cause = "no answer; check the address, and that the server runs" if down else text[:300]
            raise TrackingError(
                f"cannot use MLflow at {redacted(self.location.uri)}: {cause}"
            ) from error

    def runs(self, condition: str) -> list[Run]:
        """Oldest first. Never put a user's text in `condition`: MLflow cannot escape it."""
        found: list[Run] = []
        token = None
        while self.id is not None:
            page = self.client.search_runs([self.id], condition, max_results=1000, page_token=token)
            found += page
            if not (token := page.token):
                break
        return sorted(found, key=lambda run: (run.info.start_time, run.info.run_id))

    def link(self, server: str) -> str:
        view = "workflowType=machine_learning&viewStateShareKey=triage"
        return f"{redacted(server).rstrip('/')}/#/experiments/{self.id}/runs?{view}"

    def _find(self) -> str | None:
        found = self.client.get_experiment_by_name(self.location.experiment)
        if found and found.lifecycle_stage != "active":
            raise MlflowException(
                f"the experiment {found.name!r} is deleted; restore it or name another"
            )
        return str(found.experiment_id) if found else None

    def _create(self) -> str | None:
        tags = {"mlflow.sharedViewState.triage": json.dumps(_VIEW)}
        try:
            return str(
                self.client.create_experiment(
                    self.location.experiment, self.location.artifacts, tags
                )
            )
        except MlflowException as error:
            if error.error_code != "RESOURCE_ALREADY_EXISTS":
                raise
            return self._find()  # another campaign was quicker
