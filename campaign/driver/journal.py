"""A campaign's journal: one JSON record to a line, on disk before anything else learns of it."""

import fcntl
import json
import os
import secrets
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter

from tensorhunt.campaign.driver.records import FORMAT, Counts, Record
from tensorhunt.campaign.home import make_folder
from tensorhunt.dashboards import migration
from tensorhunt.dashboards.store.records import CAMPAIGN_ID
from tensorhunt.graphs.errors import UserError

_RECORD, _COUNTS = TypeAdapter[Record](Record), TypeAdapter(Counts)
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError)


class Journal:
    """The append-only file from which a campaign can be resumed. One process holds it at a time."""

    def __init__(self, folder: Path) -> None:
        self.id, self.folder, self.home = folder.name, folder, folder.parent.parent
        self._path, self._counts = folder / "journal.jsonl", folder / "counts.json"
        self._backlog = b""
        self.problem = ""  # why there is a backlog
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
        if not CAMPAIGN_ID.fullmatch(campaign) or not (folder / "journal.jsonl").is_file():
            known = sorted(path.parent.name for path in home.glob("campaigns/*/journal.jsonl"))
            hint = f"the latest is {known[-1]}" if known else "there are none"
            raise UserError(f"no campaign {campaign!r} in {home}; {hint}")
        return Journal(folder)

    def append(self, record: Record) -> None:
        """Write a record. While the disk is full, records wait in memory, in order."""
        self._backlog += (
            json.dumps({"kind": record.kind} | _RECORD.dump_python(record)).encode() + b"\n"
        )
        self.flush()

    def flush(self) -> bool:
        """Write the records that wait. Returns whether all are on disk."""
        if self._backlog:
            descriptor = self._file.fileno()
            length = os.fstat(descriptor).st_size
            try:
                written = 0
                while written < len(self._backlog):
                    written += os.write(descriptor, self._backlog[written:])
                os.fsync(descriptor)
                self._backlog, self.problem = b"", ""
            except OSError as error:
                self.problem = f"cannot write to {self._path}: {error.strerror}"
                with suppress(OSError):
                    os.ftruncate(descriptor, length)
        return not self._backlog

    def save_counts(self, counts: Counts) -> None:
        """Replace the stored counts, which have a file of their own beside the journal."""
        draft = self._counts.with_suffix(".new")
        with suppress(OSError):  # the earlier ones stay, and later ones will make up for these
            with draft.open("w") as file:
                json.dump(_COUNTS.dump_python(counts), file)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(self._counts)

    def load_counts(self) -> Counts | None:
        try:
            return _COUNTS.validate_python(migration.counts(json.loads(self._counts.read_bytes())))
        except FileNotFoundError:
            return None
        except _MALFORMED as error:
            raise UserError(f"{self._counts} is corrupt; delete it, which loses no bug") from error

    def replay(self) -> Iterator[Record]:
        """Yield the records. A last line that was cut short is dropped: nobody was told of it."""
        self._file.seek(0)
        whole, reader = 0, migration.JournalReader()
        for number, line in enumerate(self._file, 1):
            if not line.endswith(b"\n"):
                break
            try:
                if (data := json.loads(line))["kind"] == "start" and data["format"] > FORMAT:
                    raise UserError(f"{self._path} has format {data['format']}; upgrade tensorhunt")
                record = _RECORD.validate_python(reader.upgraded(data))
            except _MALFORMED as error:
                raise UserError(
                    f'{self._path}, line {number} is corrupt; replace it with {{"kind": "lost"}}'
                ) from error
            whole += len(line)
            yield record
        self._file.truncate(whole)

    def close(self) -> None:
        self._file.close()
