"""Environments that each hold one release of a compiler. They are made once, and then kept."""

import fcntl
import os
import re
import shutil
import subprocess
import sys
import tempfile
import venv
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import platformdirs
from packaging.utils import InvalidWheelFilename, canonicalize_name, parse_wheel_filename
from packaging.version import InvalidVersion, Version

from tensorhunt.graphs.errors import UserError

_CAPTURED: dict[str, Any] = {"capture_output": True, "text": True, "check": False}
_OLDEST_MINOR = 9  # of Python 3, for a sandbox
_MANAGED = (".pyenv/versions/*/bin", ".local/share/uv/python/*/bin")  # in the user's home
_ASK_MINOR = "import ensurepip, sys, venv; print(sys.version_info[1])"


@dataclass(frozen=True)
class Offer:
    """The releases of a package that pip knows of, and those that can be installed here."""

    pythons: Mapping[Version, str]  # an interpreter on this machine that each release supports
    newest: Version | None  # for any Python and platform; None if pip does not tell

    @property
    def newest_here(self) -> Version:
        return max(self.pythons)


def checked_version(text: str) -> str:
    """Validate and normalize a version, because it becomes part of a path and of a command."""
    try:
        return str(Version(text))
    except InvalidVersion:
        raise UserError(f"{text!r} is not a version; write it like 1.20.1") from None


def package_of(requirement: str) -> str:
    return re.split(r"[^\w.-]", requirement)[0]


@cache
def offer_of(package: str) -> Offer:
    """Ask pip, with the user's settings, for a package's wheels for each Python that is here."""
    pythons: dict[Version, str] = {}
    answers = []
    with tempfile.TemporaryDirectory() as scratch:
        venv.create(scratch, symlinks=True, with_pip=True)  # our own environment may lack pip
        pip = [f"{scratch}/bin/python", "-I", "-m", "pip", "index", "versions", "-vv", package]
        for minor, python in interpreters().items():
            wanted = ["--only-binary", ":all:", "--python-version", f"3.{minor}.99"]
            answers.append(done := subprocess.run([*pip, *wanted], **_CAPTURED))
            if found := re.search(r"(?m)^Available versions: (.+)$", done.stdout):
                for text in found[1].split(", "):
                    with suppress(InvalidVersion):
                        pythons.setdefault(Version(Version(text).public), python)
    if not pythons:
        raise UserError(f"cannot find a release of {package}: {_complaint(answers[0].stderr)}")
    return Offer(pythons, max(_releases_in_log(answers[0].stdout, package), default=None))


def _releases_in_log(log: str, package: str) -> set[Version]:
    """Read the final releases from pip's log, which also names the wheels that do not fit."""
    found = set()
    for file in re.findall(r"[\w.+!-]+\.whl\b", unquote(log)):
        with suppress(InvalidWheelFilename, InvalidVersion):
            name, version, _, _ = parse_wheel_filename(file)
            if name == canonicalize_name(package) and not version.is_prerelease:
                found.add(Version(version.public))
    return found


@cache
def interpreters() -> Mapping[int, str]:
    """Find a Python 3 of each minor version: our own first, then the nearest to it.

    They are looked for on the PATH, and where pyenv and uv keep theirs.
    """
    own = sys.version_info.minor
    folders = [folder for folder in map(Path, os.get_exec_path()) if folder.is_absolute()]
    folders += [folder for pattern in _MANAGED for folder in sorted(Path.home().glob(pattern))]
    found = {own: sys.executable}
    for path in (path for folder in folders for path in folder.glob("python3.*")):
        minor = path.suffix[1:]
        if minor.isdecimal() and int(minor) >= _OLDEST_MINOR and int(minor) not in found:
            with suppress(OSError, subprocess.SubprocessError):  # a shim may lead nowhere
                done = subprocess.run([path, "-I", "-c", _ASK_MINOR], timeout=30, **_CAPTURED)
                if done.stdout.strip() == minor:
                    found[int(minor)] = str(path)
    return dict(sorted(found.items(), key=lambda item: abs(item[0] - own)))


def environment_folder(name: str) -> Path:
    return platformdirs.user_cache_path("tensorhunt") / "environments" / name


def interpreter_in(folder: Path) -> str | None:
    """Return the environment's Python, or None if its installation did not finish."""
    python = folder / "bin" / "python"
    return str(python) if (folder / "installed").exists() and python.exists() else None


def is_installed(folder: Path, requirements: Sequence[str]) -> bool:
    """Whether the folder is a finished environment with just these requirements."""
    is_finished = interpreter_in(folder) is not None
    return is_finished and (folder / "installed").read_text() == " ".join(requirements)


def install(
    folder: Path, requirements: Sequence[str], *, anew: bool = False, base: str = sys.executable
) -> str:
    """Make an environment from the interpreter `base`, and return its Python.

    pip uses the user's settings, and only wheels.
    """
    folder.parent.mkdir(parents=True, exist_ok=True)
    python = str(folder / "bin" / "python")
    with folder.with_name(f"{folder.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not anew and is_installed(folder, requirements):
            return python
        pip = [python, "-I", "-m", "pip", "install", "--quiet", "--only-binary", ":all:"]
        for command in ([base, "-I", "-m", "venv", "--clear", str(folder)], [*pip, *requirements]):
            if (done := subprocess.run(command, **_CAPTURED)).returncode:
                shutil.rmtree(folder, ignore_errors=True)
                raise UserError(f"cannot install {requirements[0]}: {_complaint(done.stderr)}")
        (folder / "installed").write_text(" ".join(requirements))
    return python


def _complaint(output: str) -> str:
    """Pick pip's last error, but not one that only points to its manual."""
    lines = [line for line in output.splitlines() if "ResolutionImpossible" not in line]
    errors = [line for line in lines if line.startswith("ERROR")]
    return (errors or lines or ["pip failed"])[-1].removeprefix("ERROR: ")[:300]
