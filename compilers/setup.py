"""The user's own part of a compiler: a file that sets it up, or a back end, with their modules."""

import ast
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

from tensorhunt.functions.nearby import LOADED_ALREADY, package_of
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
        return f"{self.module.replace('.', '/')}.py" if self.module else self.sources[-1][0]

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
    roots, module = [*folders, Path.cwd()], ""
    if path:
        if path.suffix != ".py" or "." in path.stem or not path.is_file():
            raise UserError(f"the setup {path} must be a Python file, with a name like passes.py")
        package = package_of(path := path.absolute())
        roots, module = (
            [path.parents[len(package)], path.parent, *roots],
            ".".join([*package, path.stem]),
        )
    backend = str(options.get("backend", "")).replace(":", ".")
    found = _imported([module, backend if "." in backend else ""], roots)
    if path and not found:
        raise UserError(f"the setup {path} has the name of a library; rename it")
    return _read(module, found) if found else None


def _imported(modules: list[str], roots: Sequence[Path]) -> dict[str, Path]:
    """Find the files in the roots that importing the modules would run, by their relative paths."""
    found: dict[str, Path] = {}
    for module in modules:  # the list grows
        parts = module.split(".")
        is_local = all(parts) and "/" not in module and parts[0] not in LOADED_ALREADY
        for stem in ("/".join(parts[: n + 1]) for n in range(len(parts)) if is_local):
            places = (
                (name, root / name)
                for root in roots
                for name in (f"{stem}/__init__.py", f"{stem}.py")
            )
            name, file = next(((name, file) for name, file in places if file.is_file()), ("", None))
            if file and name not in found:
                found[name] = file
                modules += _imports_in(file, ".".join(Path(name).parent.parts))
    return found


def _imports_in(file: Path, package: str) -> Iterator[str]:
    try:
        tree = ast.parse(file.read_bytes(), file)
    except (OSError, SyntaxError, ValueError) as error:
        raise UserError(f"cannot read {file}, which is a part of the setup: {error}") from None
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            with suppress(ImportError):  # it points above its package, which running it reports
                base = resolve_name("." * node.level + (node.module or ""), package)
                yield from (f"{base}.{alias.name}" for alias in node.names)


def _read(module: str, files: Mapping[str, Path]) -> Setup:
    if not files:
        raise UserError(f"the bundle lacks its folder {FOLDER}; download it again")
    if sum(sizes := [file.stat().st_size for file in files.values()]) > _MOST_BYTES:
        largest = list(files)[sizes.index(max(sizes))]
        advice = "install them, and run from another folder"
        raise UserError(f"your own modules, such as {largest}, are over 4 MiB; {advice}")
    sources = {name: file.read_bytes().decode("latin-1") for name, file in files.items()}
    return Setup(module, tuple(sorted(sources.items())))
