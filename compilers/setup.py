"""The user's own part of a compiler: a file that sets it up, or a back end, with their modules."""

import ast
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tensorhunt.functions.nearby import nearby_files
from tensorhunt.graphs.errors import UserError

FOLDER = "user_setup"  # in a sandbox and in a bundle
_MOST_BYTES = 2**22
_CODE = """\
import importlib
import os
import sys

sys.path.insert(0, os.path.abspath({folder!r}))
"""


@dataclass(frozen=True)
class Setup:
    """Python files that travel with a target. Each of its processes imports `module` first."""

    module: str  # it is empty if the files only hold a back end
    sources: tuple[tuple[str, str], ...]  # each path with its bytes, read as Latin-1 for JSON

    @property
    def files(self) -> dict[str, bytes]:
        return {f"{FOLDER}/{path}": text.encode("latin-1") for path, text in self.sources}

    @property
    def code(self) -> str:
        """The lines that apply it, in a folder that holds its `files`."""
        importing = f"importlib.import_module({self.module!r})\n" if self.module else ""
        return _CODE.format(folder=FOLDER) + importing

    def __str__(self) -> str:
        return f"{self.module}.py" if self.module else self.sources[0][0]

    @staticmethod
    def in_bundle(folder: Path, module: str) -> "Setup":
        root = folder / FOLDER
        return _read(module, {str(path.relative_to(root)): path for path in root.rglob("*.py")})


def read_setup(
    path: Path | None, options: Mapping[str, Any], folders: Iterable[Path] = ()
) -> Setup | None:
    """Read a setup file and a back end by its dotted name, with the modules that they import.

    The back end is looked for beside the file, in `folders` and in the current folder. If it is in
    none of them, it has to be installed.
    """
    found: dict[str, Path] = {}
    package, dot, _ = str(options.get("backend", "")).replace(":", ".").partition(".")
    if dot and package.isidentifier():
        for folder in (*([path.parent] if path else []), *folders, Path.cwd()):
            found = found or _modules(folder / "backend", ast.parse(f"import {package}"))
    if path:
        if path.suffix != ".py" or "." in path.stem:
            raise UserError(f"the setup {path} must be a Python file, with a name like passes.py")
        try:
            found |= {**_modules(path, ast.parse(path.read_bytes(), path)), path.name: path}
        except (OSError, SyntaxError, ValueError) as error:
            raise UserError(f"cannot read the setup {path}: {error}") from None
    return _read(path.stem if path else "", found) if found else None


def _modules(path: Path, tree: ast.Module) -> dict[str, Path]:
    nearby = nearby_files(path, tree, only_imported=True)
    return {name: file for name, file in nearby.items() if file.suffix == ".py"}


def _read(module: str, files: Mapping[str, Path]) -> Setup:
    if not files or sum(file.stat().st_size for file in files.values()) > _MOST_BYTES:
        raise UserError("a setup needs Python files, of at most 4 MiB; install a large package")
    try:
        sources = {name: file.read_bytes().decode("latin-1") for name, file in files.items()}
    except OSError as error:
        raise UserError(f"cannot read a module that the setup imports: {error}") from None
    return Setup(module, tuple(sorted(sources.items())))
