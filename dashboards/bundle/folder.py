"""Keep a campaign's bundles on disk, even if the disk is full for a while."""

from pathlib import Path

from tensorhunt.dashboards.bundle.reading import ARCHIVE
from tensorhunt.dashboards.bundle.writing import write_bundle
from tensorhunt.triage.findings import Bug


class BundleFolder:
    """A folder with one bundle for each bug id. A bundle that cannot be written waits in memory."""

    def __init__(self, path: Path, bugs: dict[str, Bug]) -> None:
        """Open the folder, and mark as unsaved each of `bugs` whose archive is missing."""
        self.path = path
        self.unsaved = {
            key: bug for key, bug in bugs.items() if not (path / key / ARCHIVE).exists()
        }
        self.problem = ""  # why some are unsaved

    def save(self) -> None:
        self.problem = ""
        for key in sorted(self.unsaved):
            try:
                write_bundle(self.unsaved[key], self.path / key)
            except OSError as error:
                self.problem = f"cannot write to {self.path / key}: {error.strerror}"
                return
            del self.unsaved[key]
