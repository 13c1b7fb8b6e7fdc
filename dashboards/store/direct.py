"""Read the bugs straight from SQLite or the REST API, since MLflow's client takes seconds."""

import json
import os
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, suppress
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.parse import urlencode
from urllib.request import Request, urlopen

from tensorhunt.dashboards.migration import CAUSES_TAG
from tensorhunt.dashboards.store.location import (
    MLFLOW_SETTINGS,
    Location,
    read_only,
    redacted,
    uses_workspaces,
)
from tensorhunt.dashboards.store.records import DESCRIPTION, FINGERPRINTS, IS_BUG, SUMMARY, Record

_SECONDS = int(MLFLOW_SETTINGS["MLFLOW_HTTP_REQUEST_TIMEOUT"])
_LONG_TAGS = (DESCRIPTION, FINGERPRINTS, CAUSES_TAG)  # of which a listing needs none
_EXPERIMENT = """
SELECT experiment_id FROM experiments
WHERE name = ? AND workspace = 'default' AND lifecycle_stage = 'active'
"""
_TAGS = """
SELECT runs.run_uuid, runs.start_time, tags.key, tags.value
FROM runs JOIN tags ON tags.run_uuid = runs.run_uuid
WHERE runs.experiment_id = ? AND runs.lifecycle_stage = 'active' AND tags.key NOT IN (?, ?, ?)
"""


def read_directly(location: Location) -> list[Record] | None:
    """List the bugs, the oldest first. Returns None if only MLflow can read or diagnose it."""
    with suppress(sqlite3.Error, HTTPException, OSError, LookupError, TypeError, ValueError):
        if location.sqlite_file and not uses_workspaces():
            records = _from_database(location.sqlite_file, location.experiment)
        elif _is_plain_server(location.uri):
            records = _from_server(location.uri, location.experiment)
        else:
            return None
        return sorted((r for r in records if SUMMARY in r.tags), key=lambda record: record.age)
    return None


def read_artifact(location: Location, run: str, name: str) -> bytes | None:
    """Read one of a run's files. Returns None if only MLflow can."""
    with suppress(HTTPException, OSError):
        if location.sqlite_file:
            return (
                location.sqlite_file.parent / "artifacts" / run / "artifacts" / name
            ).read_bytes()
        if _is_plain_server(location.uri):
            query = urlencode({"run_uuid": run, "path": name})
            with urlopen(
                f"{location.uri.rstrip('/')}/get-artifact?{query}", timeout=_SECONDS
            ) as file:
                return bytes(file.read())
    return None


def _from_database(path: Path, experiment: str) -> Iterator[Record]:
    runs: dict[tuple[str, int], dict[str, str]] = defaultdict(dict)
    with closing(read_only(path)) as database:
        (number,) = database.execute(_EXPERIMENT, [experiment]).fetchall()[0]
        for run, created, key, value in database.execute(_TAGS, [number, *_LONG_TAGS]):
            runs[run, created][key] = value or ""
    return (Record(run, created, tags) for (run, created), tags in runs.items())


def _is_plain_server(uri: str) -> bool:
    """Whether a server needs no credentials, certificates or workspace from MLflow's client."""
    settings = {name for name in os.environ if name.startswith("MLFLOW_")}
    usual = settings <= {*MLFLOW_SETTINGS, "MLFLOW_TRACKING_URI"}
    return usual and uri.startswith(("http://", "https://")) and redacted(uri) == uri


def _from_server(uri: str, experiment: str) -> Iterator[Record]:
    query = urlencode({"experiment_name": experiment})
    found = _ask(uri, f"experiments/get-by-name?{query}")["experiment"]
    if found["lifecycle_stage"] != "active":
        raise LookupError(experiment)
    search = {"experiment_ids": [found["experiment_id"]], "filter": IS_BUG, "max_results": 1000}
    while True:
        page = _ask(uri, "runs/search", search)
        for run in page.get("runs", ()):
            tags = {tag["key"]: tag.get("value", "") for tag in run["data"]["tags"]}
            yield Record(run["info"]["run_id"], int(run["info"]["start_time"]), tags)
        if not page.get("next_page_token"):
            return
        search["page_token"] = page["next_page_token"]


def _ask(uri: str, path: str, body: object = None) -> Any:
    data = json.dumps(body).encode() if body else None
    address = f"{uri.rstrip('/')}/api/2.0/mlflow/{path}"
    request = Request(address, data, {"Content-Type": "application/json"})
    with urlopen(request, timeout=_SECONDS) as answer:
        return json.load(answer)
