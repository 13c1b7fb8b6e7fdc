"""Upload and download the bundles of bugs, and keep what is a user's own in their home."""

import shutil
import tempfile
from pathlib import Path
from urllib.parse import unquote, urlsplit

import psutil

from tensorhunt.dashboards.bundle.archives import packed, unreduced_files
from tensorhunt.dashboards.bundle.disclosure import Disclosure
from tensorhunt.dashboards.bundle.latest import note_latest
from tensorhunt.dashboards.bundle.reading import ARCHIVE, UNREDUCED, unzip
from tensorhunt.dashboards.store.authorship import OwnBundles
from tensorhunt.dashboards.store.location import TrackingError
from tensorhunt.dashboards.store.records import Record
from tensorhunt.dashboards.store.tracking.experiment import Experiment
from tensorhunt.triage.fingerprint import digest

_AS_FOUND = f"{UNREDUCED}.zip"
_NETWORK_FILE_SYSTEMS = ("nfs", "cifs", "smb", "fuse.", "lustre", "ceph", "gpfs", "beegfs", "afs")


class StoredBundles:
    """The files of an experiment's bugs.

    A user's case as it was found stays in the home, under `originals`. So does a whole bundle that
    still holds their files or weights, unless the store is on this machine.
    """

    def __init__(self, experiment: Experiment) -> None:
        self._experiment, self._client = experiment, experiment.client
        self._home = experiment.location.home
        self.own = OwnBundles(self._home)

    def must_withhold(self, disclosure: Disclosure) -> bool:
        """Whether a bundle may go to this store only if the user asks."""
        return bool(disclosure.originals) and not self._is_on_this_machine()

    def put(self, record: Record, bundle: Path, disclosure: Disclosure) -> None:
        """Store a bundle's archives, each where it may be, and note that this home wrote them."""
        with tempfile.TemporaryDirectory() as scratch:
            archives = [bundle / ARCHIVE]
            if found := unreduced_files(bundle):
                archives.append(Path(scratch, _AS_FOUND))
                archives[-1].write_bytes(packed(found))
            for archive in archives:
                self.own.add(archive)
                is_whole = archive.name == ARCHIVE
                if self.must_withhold(disclosure) if is_whole else disclosure.is_users:
                    self._kept(record).mkdir(mode=0o700, parents=True, exist_ok=True)
                    shutil.copy(archive, self._kept(record))
                else:
                    self._upload(record, archive)

    def has_kept(self, record: Record) -> bool:
        """Whether this home has the bundle that was withheld from the store."""
        return (self._kept(record) / ARCHIVE).is_file()

    def release(self, record: Record, *, with_unreduced: bool) -> None:
        """Upload what this home has kept back of a bug."""
        names = [ARCHIVE] * record.is_withheld + [_AS_FOUND] * with_unreduced
        for path in (paths := [self._kept(record) / name for name in names]):
            if not path.is_file():
                raise TrackingError(
                    f"this home has kept no {path.name} of {record.id}; run this where it was found"
                )
        for path in paths:
            self._upload(record, path)

    def download(self, record: Record, folder: Path) -> Path:
        """Fetch `repro.zip`."""
        if record.is_withheld:
            if not self.has_kept(record):
                raise TrackingError(
                    f"the bundle of {record.id} holds a user's own model or files, so it stayed "
                    f"where it was found; to share it, run there: tensorhunt upload {record.id}"
                )
            return Path(shutil.copy(self._kept(record) / ARCHIVE, folder))
        with self._experiment.guarded():
            return self._fetch(record, ARCHIVE, folder)

    def download_unreduced(self, record: Record, folder: Path) -> Path | None:
        """Fetch the archive of the case as it was found, if this home or the store has one."""
        if (kept := self._kept(record) / _AS_FOUND).is_file():
            return Path(shutil.copy(kept, folder))
        with self._experiment.guarded():
            is_there = self._beside_database(record, _AS_FOUND) or any(
                file.path == _AS_FOUND for file in self._client.list_artifacts(record.run)
            )
            return self._fetch(record, _AS_FOUND, folder) if is_there else None

    def note_latest(self, record: Record, sentence: str) -> None:
        """Put a sentence into the bug's draft, wherever its bundle is."""
        with tempfile.TemporaryDirectory() as scratch:
            draft = note_latest(archive := self.download(record, Path(scratch)), sentence)
            if record.is_withheld:
                shutil.copy(archive, self._kept(record))
                return
            for path in (draft, archive):
                self._client.log_artifact(record.run, str(path))

    def _upload(self, record: Record, archive: Path) -> None:
        """Upload an archive. That of the bundle is unpacked too, for MLflow's pages to show."""
        with tempfile.TemporaryDirectory() as scratch:
            if archive.name == ARCHIVE:
                unzip(archive, Path(scratch))
            shutil.copy(archive, scratch)
            self._client.log_artifacts(record.run, scratch)

    def _fetch(self, record: Record, name: str, folder: Path) -> Path:
        if own := self._beside_database(record, name):
            return Path(shutil.copy(own, folder))
        if (there := self._experiment.private_folder) and not Path(there, record.run).exists():
            raise TrackingError(
                f"the bundle of {record.id} is in {there} on the machine that ran its "
                "campaign; download it there, or mount that folder here"
            )
        return Path(self._client.download_artifacts(record.run, name, str(folder)))

    def _beside_database(self, record: Record, name: str) -> Path | None:
        """Find a file of a local store, which may have moved since MLflow noted its place."""
        database = self._experiment.location.sqlite_file
        path = database and database.parent / "artifacts" / record.run / "artifacts" / name
        return path if path and path.is_file() else None

    def _kept(self, record: Record) -> Path:
        return self._home / "originals" / digest([record.run])

    def _is_on_this_machine(self) -> bool:
        """Whether the store is files on a local disk or in the home. A port may be a tunnel."""
        if not (database := self._experiment.location.sqlite_file):
            return False
        with self._experiment.guarded():
            address = self._client.get_experiment(str(self._experiment.id)).artifact_location
        if not address.startswith(("/", "file:")):
            return False
        places = (path.resolve() for path in (database, Path(unquote(urlsplit(address).path))))
        return all(p.is_relative_to(self._home.resolve()) or not _is_mounted(p) for p in places)


def _is_mounted(path: Path) -> bool:
    """Whether a path lies on a file system that another machine serves."""
    mounts = (m for m in psutil.disk_partitions(all=True) if path.is_relative_to(m.mountpoint))
    nearest = max(mounts, key=lambda mount: len(mount.mountpoint), default=None)
    return nearest is not None and nearest.fstype.startswith(_NETWORK_FILE_SYSTEMS)
