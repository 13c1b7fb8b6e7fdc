"""Unpack a bundle, and read its `bug.json`."""

import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tensorhunt.dashboards import migration
from tensorhunt.graphs.errors import UserError

FORMAT = 1
ARCHIVE, DRAFT = "repro.zip", "issue.md"
UNREDUCED = "unreduced"  # the folder of the case as it was found, which is not in the archive
_MAX_BYTES = 2**33


@contextmanager
def opened_archive(archive: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(archive) as opened:
            if sum(entry.file_size for entry in opened.infolist()) > _MAX_BYTES:
                raise UserError(f"{archive} unpacks to more than 8 GiB, which no bundle does")
            yield opened
    except (OSError, zipfile.BadZipFile, zlib.error) as error:
        raise UserError(f"cannot unpack {archive}: {error}; download it again") from error


def unzip(archive: Path, folder: Path) -> None:
    with opened_archive(archive) as opened:
        opened.extractall(folder)  # it keeps every path inside the folder


def read_summary(folder: Path) -> dict[str, Any]:
    path = folder / "bug.json"
    try:
        summary = dict(json.loads(path.read_bytes()))
    except FileNotFoundError:
        raise UserError(f"{folder} is not a bundle: it has no bug.json") from None
    except (OSError, ValueError, TypeError) as error:
        raise UserError(f"{path} is corrupt: {error}; download the bundle again") from error
    if summary.get("format") != FORMAT:
        raise UserError(
            f"{path} has format {summary.get('format')!r}; upgrade tensorhunt to read it"
        )
    kinds = {"compiler": str, "device": str, "options": dict, "choices": dict, "strict": bool}
    kinds |= {"verdict": str, "reproduced": list, "culprit": list}
    if broken := [key for key, kind in kinds.items() if not isinstance(summary.get(key), kind)]:
        raise UserError(f"{path} is corrupt: {broken[0]!r} is missing; download the bundle again")
    return migration.summary(summary)
