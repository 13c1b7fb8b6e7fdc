"""The environment and the cache folder that a sandbox starts with."""

import hashlib
import os
import sys
import time
from contextlib import suppress
from pathlib import Path

import platformdirs

from compilers.adapter import Adapter
from compilers.trial import Target

CACHE_BYTES = 2**30  # for each compiler and interpreter
_IN_USE_SECONDS = 600  # another sandbox may still be building on a file this young

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")


def inherited_environment() -> dict[str, str]:
    """Ours, less what Ray put on the path: a job's `torch.py` must not shadow the compiler."""
    environment = dict(os.environ)
    entries = environment.pop("PYTHONPATH", "").split(os.pathsep)
    from_ray = ("working_dir_files", "thirdparty_files")
    kept = [str(Path(e).absolute()) for e in entries if e and not any(m in e for m in from_ray)]
    return environment | ({"PYTHONPATH": os.pathsep.join(kept)} if kept else {})


def sandbox_environment(adapter: Adapter, target: Target) -> dict[str, str]:
    cache = cache_folder(target)
    prune(cache, CACHE_BYTES)
    environment = {
        **inherited_environment(),
        **_ONE_THREAD,
        **adapter.settings,
        **adapter.caching(cache),
    }
    if target.device == "cpu":
        environment["CUDA_VISIBLE_DEVICES"] = ""
    return environment


def cache_folder(target: Target) -> Path:
    interpreter = hashlib.sha256(os.fsencode(target.python or sys.executable)).hexdigest()[:8]
    folder = platformdirs.user_cache_path("tensorhunt") / f"{target.name}-{interpreter}"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def prune(folder: Path, limit: int) -> None:
    """Delete the oldest files until the rest fit. Other sandboxes may be doing the same."""
    files = []
    for parent, _, names in os.walk(folder):
        for path in (Path(parent, name) for name in names):
            with suppress(FileNotFoundError):
                status = path.stat()
                files.append((max(status.st_atime, status.st_mtime), status.st_size, path))
    excess = sum(size for _, size, _ in files) - limit
    for used, size, path in sorted(files):
        if excess <= 0 or used > time.time() - _IN_USE_SECONDS:
            return
        path.unlink(missing_ok=True)
        excess -= size
