"""Let a SQLite store follow its folder. MLflow records where the artifacts were, as full paths."""

import sqlite3
from contextlib import closing
from pathlib import Path

_RUNS = "SELECT run_uuid, artifact_uri FROM runs WHERE artifact_uri LIKE 'file:%/artifacts/%'"
_MOVE_RUN = "UPDATE runs SET artifact_uri = ? WHERE run_uuid = ?"
_MOVE_EXPERIMENTS = "UPDATE experiments SET artifact_location = ? WHERE artifact_location = ?"


def follow_move(database: Path) -> None:
    """Point the runs whose artifacts lie beside the database, and their experiments, there."""
    folder = database.parent / "artifacts"
    with closing(sqlite3.connect(database, timeout=30)) as connection, connection:
        for run, uri in connection.execute(_RUNS).fetchall():
            old, found, rest = uri.rpartition(f"/{run}/")
            if found and old != folder.as_uri() and (folder / run).is_dir():
                connection.execute(_MOVE_RUN, [f"{folder.as_uri()}{found}{rest}", run])
                connection.execute(_MOVE_EXPERIMENTS, [folder.as_uri(), old])
