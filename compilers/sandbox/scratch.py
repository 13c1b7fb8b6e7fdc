"""Make temporary folders that do not outlive this process, even if it is killed."""

import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# It reads until this process is gone, and gives that one's children a moment to end too.
_JANITOR = 'read _; sleep 2; rm -rf -- "$0"'


@contextmanager
def scratch_folder(prefix: str = "tensorhunt-", parent: Path | None = None) -> Iterator[Path]:
    """Make a private folder. It is deleted afterwards, or by a watching shell after a SIGKILL."""
    folder = tempfile.TemporaryDirectory(prefix=prefix, dir=parent, ignore_cleanup_errors=True)
    command, quiet = ["/bin/sh", "-c", _JANITOR, folder.name], subprocess.DEVNULL
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True
    ) as janitor:
        try:
            yield Path(folder.name)
        finally:
            folder.cleanup()
            janitor.kill()
