"""Environments that each hold one release of a compiler. They are made once, and then kept."""

import fcntl
import re
import shutil
import subprocess
import tempfile
import venv
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import platformdirs
from packaging.version import InvalidVersion, Version

from graphs.errors import UserError

_CAPTURED: dict[str, Any] = {"capture_output": True, "text": True, "check": False}


def checked_version(text: str) -> str:
    """Validate and normalize a version, because it becomes part of a path and of a command."""
    try:
        return str(Version(text))
    except InvalidVersion:
        raise UserError(f"{text!r} is not a version; write it like 1.20.1") from None


def newest_version(package: str) -> str:
    """Ask pip, with the user's settings, for the newest release with a wheel for this Python."""
    with tempfile.TemporaryDirectory() as scratch:
        venv.create(scratch, symlinks=True, with_pip=True)  # our own environment may lack pip
        pip = [f"{scratch}/bin/python", "-I", "-m", "pip", "index", "versions"]
        done = subprocess.run([*pip, "--only-binary", ":all:", package], **_CAPTURED)
    if done.returncode or not (found := re.search(r"(?m)^\S+ \((\S+)\)$", done.stdout)):
        raise UserError(f"cannot find the newest {package}: {_complaint(done.stderr)}")
    return checked_version(found[1])


def environment_folder(name: str) -> Path:
    return platformdirs.user_cache_path("tensorhunt") / "environments" / name


def interpreter_in(folder: Path) -> str | None:
    """Return the environment's Python, or None if its installation did not finish."""
    python = folder / "bin" / "python"
    return str(python) if (folder / "installed").exists() and python.exists() else None


def install(folder: Path, requirements: Sequence[str], *, anew: bool = False) -> str:
    """Make an environment and return its Python. pip uses the user's settings, and only wheels."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    python, marker = str(folder / "bin" / "python"), folder / "installed"
    with folder.with_name(f"{folder.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not anew and interpreter_in(folder) and marker.read_text() == " ".join(requirements):
            return python
        venv.create(folder, clear=True, symlinks=True, with_pip=True)
        pip = [python, "-I", "-m", "pip", "install", "--quiet", "--only-binary", ":all:"]
        done = subprocess.run([*pip, *requirements], **_CAPTURED)
        if done.returncode:
            shutil.rmtree(folder, ignore_errors=True)
            raise UserError(f"cannot install {requirements[0]}: {_complaint(done.stderr)}")
        marker.write_text(" ".join(requirements))
    return python


def _complaint(output: str) -> str:
    errors = [line for line in output.splitlines() if line.startswith("ERROR")]
    return (errors or output.splitlines() or ["pip failed"])[-1].removeprefix("ERROR: ")[:300]
