"""Say where the store is, and keep the credentials in its address out of messages."""

import os
import re
import sqlite3
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from tensorhunt.graphs.errors import UserError

EXPERIMENT = "tensorhunt"

# Set before MLflow is imported or started: it must contact only the store, and give up in time.
MLFLOW_SETTINGS = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "DO_NOT_TRACK": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "15",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_LOGGING_LEVEL": "ERROR",
    "PGCONNECT_TIMEOUT": "15",
}

_DATABASE = re.compile(r"(sqlite|postgresql|mysql|mssql)(\+\w+)?://.")
_SERVER = re.compile(r"https?://.|databricks")


class TrackingError(UserError):
    """MLflow cannot be used. Unless it is only down, trying again will not help."""


class StoreIsDown(TrackingError):
    """The server or the database does not answer just now."""


@dataclass(frozen=True)
class Location:
    """The MLflow server or database, and the experiment in it, that hold the bugs."""

    uri: str
    experiment: str
    home: Path
    chosen_artifacts: str | None = None  # where the user wants the experiment's files

    @staticmethod
    def resolve(
        uri: str | None, experiment: str | None, home: Path, artifacts: str | None = None
    ) -> "Location":
        uri = uri or os.environ.get("MLFLOW_TRACKING_URI") or default_uri(home)
        if not (_DATABASE.match(uri) or _SERVER.match(uri) or _has_plug_in(uri)):
            raise UserError(
                f"cannot track to {redacted(uri)!r}; give a server as http://HOST:PORT or a "
                "database as sqlite:///PATH, or install the MLflow plug-in for such addresses"
            )
        try:
            _ = uri.startswith("databricks") or urlsplit(redacted(uri)).port
        except ValueError:  # what stands there may well be a password
            raise UserError("the tracking URI has no valid host and port; check it") from None
        if _DATABASE.match(uri) and re.match(r"[^/]*//[^:/]*:[^@]*@[^/?]*@", uri):
            # The driver would take the rest of the password for the host, and look it up.
            raise UserError("the password in the tracking URI holds an @; write that as %40")
        return Location(uri, experiment or EXPERIMENT, home, artifacts)

    @property
    def is_server(self) -> bool:
        return not _DATABASE.match(self.uri)

    @property
    def sqlite_file(self) -> Path | None:
        found = re.match(r"sqlite(?:\+\w+)?:///(?:file:(?=.*uri=true))?([^?]*)", self.uri)
        return Path(unquote(found[1])).absolute() if found else None

    @property
    def is_absent(self) -> bool:
        """Whether this is a file that holds no store yet. Reading should not lay one out."""
        if not (file := self.sqlite_file) or not file.exists():
            return bool(file)
        with suppress(sqlite3.Error), closing(read_only(file)) as database:
            return not database.execute("PRAGMA table_info(experiments)").fetchall()
        return False  # MLflow says what is wrong with it

    def require_usable_file(self) -> None:
        """Raise if this is a file that cannot hold a store. It does without importing MLflow."""
        if not (file := self.sqlite_file) or "uri=true" in self.uri:  # then the name is no path
            return
        start = f"cannot use MLflow at {redacted(self.uri)}"
        folder = next(parent for parent in file.parents if parent.exists())
        for path in (folder, file) if file.exists() else (folder,):
            if not os.access(path, os.W_OK) or path.is_dir() != (path is folder):
                raise TrackingError(f"{start}: {path} cannot be written; choose another place")
        try:
            with closing(read_only(file)) as database:
                database.execute("PRAGMA schema_version")
        except sqlite3.OperationalError:
            pass  # it is not there yet, or another campaign has locked it
        except sqlite3.DatabaseError as error:
            raise TrackingError(f"{start}: {error}; choose another file") from error

    @property
    def artifacts(self) -> str | None:
        """The place for a new experiment's bundles. MLflow would pick the current folder."""
        if self.chosen_artifacts or self.is_server or uses_workspaces():  # which have their own
            return self.chosen_artifacts
        return ((self.sqlite_file.parent if self.sqlite_file else self.home) / "artifacts").as_uri()

    @property
    def flags(self) -> list[str]:
        """The options that make a command use this location."""
        flags = [] if self.uri == default_uri(self.home) else ["--tracking-uri", redacted(self.uri)]
        return flags if self.experiment == EXPERIMENT else [*flags, "--experiment", self.experiment]


def uses_workspaces() -> bool:
    """Whether MLflow's client is set to look for a database's experiments in a workspace."""
    return os.environ.get("MLFLOW_ENABLE_WORKSPACES", "").lower() in ("true", "1")


def _has_plug_in(uri: str) -> bool:
    from importlib.metadata import entry_points

    return bool(entry_points(group="mlflow.tracking_store", name=uri.partition(":")[0]))


def read_only(file: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True, timeout=30)


def default_uri(home: Path) -> str:
    escaped = str(home / "mlflow.db").replace("%", "%25").replace("?", "%3F")
    return f"sqlite:///{escaped}"


def redacted(text: str) -> str:
    """Remove the user names, passwords and tokens from every address in a text."""
    text = re.sub(r"(?<=://)(?!/)(?:[^\s/:@]*:(?!\d+\s)[^/@\n]*@)?(?:\S*@)?", "", text)
    return re.sub(
        r"(?i)([?&;][\w.-]*(?:pass|pwd|token|secret|key|sig|odbc_connect)[\w.-]*=)[^&;\s]*",
        r"\1",
        text,
    )
