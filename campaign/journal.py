"""A campaign's journal: one JSON record to a line, on disk before anything else learns of it."""

import fcntl
import json
import os
import re
import secrets
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from campaign.home import make_folder
from graphs.errors import UserError

FORMAT = 1
_ID = re.compile(r"\d{8}-\d{6}-[0-9a-f]{4}")

Record = Mapping[str, Any]


class Journal:
    """Only one process at a time may hold a journal."""

    def __init__(self, folder: Path) -> None:
        self.id, self.folder = folder.name, folder
        self._path = folder / "journal.jsonl"
        try:
            self._file = self._path.open("a+b")
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UserError(f"campaign {self.id} is still running; stop it first") from None
        except OSError as error:
            raise UserError(f"cannot open {self._path}: {error.strerror}") from error

    @staticmethod
    def create(home: Path) -> "Journal":
        name = f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"
        return Journal(make_folder(home / "campaigns" / name, "set TENSORHUNT_HOME to another"))

    @staticmethod
    def reopen(home: Path, campaign: str) -> "Journal":
        folder = home / "campaigns" / campaign
        if not _ID.fullmatch(campaign) or not (folder / "journal.jsonl").is_file():
            known = sorted(path.parent.name for path in home.glob("campaigns/*/journal.jsonl"))
            hint = f"the latest is {known[-1]}" if known else "there are none"
            raise UserError(f"no campaign {campaign!r} in {home}; {hint}")
        return Journal(folder)

    def append(self, record: Record, *, durable: bool = True) -> None:
        self._file.write(json.dumps(record).encode() + b"\n")
        self._file.flush()
        if durable:
            os.fsync(self._file.fileno())

    def replay(self) -> Iterator[Record]:
        """A last line that was cut short is dropped: nobody was told of it."""
        self._file.seek(0)
        whole = 0
        for number, line in enumerate(self._file, 1):
            if not line.endswith(b"\n"):
                break
            try:
                record = json.loads(line)
                kind = record["kind"]
            except (ValueError, KeyError, TypeError) as error:
                raise UserError(
                    f"{self._path}, line {number} is corrupt; delete that line"
                ) from error
            if kind == "start" and record["format"] != FORMAT:
                raise UserError(f"{self._path} has format {record['format']}; upgrade tensorhunt")
            whole += len(line)
            yield record
        self._file.truncate(whole)

    def close(self) -> None:
        self._file.close()
