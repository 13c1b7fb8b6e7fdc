"""Remember which bundles this home has written, in a place that no writer to a store can reach."""

import hashlib
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from tensorhunt.dashboards.bundle.latest import without_note
from tensorhunt.dashboards.bundle.reading import DRAFT, opened_archive
from tensorhunt.dashboards.migration import unrecorded_archives


class OwnBundles:
    """The digests of the archives that this home has stored, as empty files in one folder."""

    def __init__(self, home: Path) -> None:
        self._home, self._folder = home, home / "own-bundles"
        with suppress(OSError):  # the home may be read-only
            self._start()

    def add(self, archive: Path) -> None:
        self._start()
        (self._folder / _digest(archive)).touch()

    def __contains__(self, archive: Path) -> bool:
        return (self._folder / _digest(archive)).exists()

    def _start(self) -> None:
        """Make the folder. It starts with the bundles that this home wrote before it had one."""
        if self._folder.exists():
            return
        self._home.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(dir=self._home, prefix=".new-digests-"))
        try:
            for archive in unrecorded_archives(self._home):
                (draft / _digest(archive)).touch()
            draft.rename(self._folder)
        except OSError:
            if not self._folder.exists():  # or another process was quicker
                raise
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def _digest(archive: Path) -> str:
    """Hash every file in an archive. The note that `recheck` puts into the draft is left out."""
    hashed = hashlib.sha256()
    with opened_archive(archive) as opened:
        for entry in opened.infolist():
            content = opened.read(entry)
            if entry.filename == DRAFT:
                content = without_note(content.decode(errors="replace")).encode()
            hashed.update(f"{entry.filename!a}:".encode() + hashlib.sha256(content).digest())
    return hashed.hexdigest()
