"""Fill a store with many bugs quickly."""

import sqlite3
import uuid
from contextlib import closing


def multiply(database, run, count):
    """Copy a run's rows, each time under another id."""
    with closing(sqlite3.connect(database)) as connection, connection:
        tables = {
            name: connection.execute(f"SELECT * FROM {name} WHERE run_uuid = ?", [run]).fetchall()
            for name in ("runs", "tags", "metrics", "latest_metrics")
        }
        old_id = next(row[1] for row in tables["tags"] if row[0] == "id")
        for number in range(count):
            other = uuid.uuid4().hex

            def copied(cell, other=other, new_id=f"{number:08x}"):
                is_text = isinstance(cell, str)
                return cell.replace(run, other).replace(old_id, new_id) if is_text else cell

            for name, rows in tables.items():
                marks = ", ".join("?" * len(rows[0]))
                copies = ([*map(copied, row)] for row in rows)
                connection.executemany(f"INSERT INTO {name} VALUES ({marks})", copies)
