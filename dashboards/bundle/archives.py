"""Pack, list and edit the zip archives of a bundle."""

import io
import zipfile
from collections.abc import Mapping
from pathlib import Path

from tensorhunt.dashboards.bundle.reading import DRAFT, UNREDUCED, opened_archive


def packed(files: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def files_in(archive: Path) -> dict[str, bytes]:
    with opened_archive(archive) as opened:
        return {name: opened.read(name) for name in opened.namelist()}


def names_in(archive: Path) -> list[str]:
    with opened_archive(archive) as opened:
        return opened.namelist()


def unreduced_files(bundle: Path) -> dict[str, bytes]:
    """Read the files of a bundle's unreduced case, keyed by their paths in the bundle."""
    paths = sorted(path for path in (bundle / UNREDUCED).rglob("*") if path.is_file())
    return {path.relative_to(bundle).as_posix(): path.read_bytes() for path in paths}


def take_out_unreduced(archive: Path, warning: str) -> None:
    """Remove the unreduced case from an archive of the first release, and warn in its draft."""
    files = files_in(archive)
    kept = {name: data for name, data in files.items() if not name.startswith(f"{UNREDUCED}/")}
    if len(kept) < len(files):
        head = f"**Before you file:** {warning}\n\n" if warning else ""
        replace_draft(archive, kept, head + draft_in(kept))


def draft_in(files: Mapping[str, bytes]) -> str:
    return files.get(DRAFT, b"").decode(errors="replace")


def replace_draft(archive: Path, files: Mapping[str, bytes], draft: str) -> Path:
    """Write the archive anew with another draft, and put a copy of that beside it."""
    archive.write_bytes(packed({**files, DRAFT: draft.encode()}))
    (copy := archive.with_name(DRAFT)).write_bytes(draft.encode())
    return copy
