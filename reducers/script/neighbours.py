"""Finds the files beside a script that it needs: modules that it imports and data that it names."""

import ast
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from graphs.errors import UserError
from reducers.script.tree import string_literals

_LARGE_FILE_BYTES = 2**24  # candidates share one copy of a file this large
_MAX_SHIPPED_BYTES = 2**27


@dataclass(frozen=True)
class Neighbours:
    """The files in a script's folder that its candidates may import or open."""

    folder: Path
    data: Sequence[str] = ()  # relative paths of the files that each candidate gets a copy of
    shipped: Mapping[str, bytes] | None = None  # file contents, for a machine without the folder

    @staticmethod
    def of(script: Path, tree: ast.AST) -> "Neighbours":
        folder = script.absolute().parent
        texts = {literal.value for literal in string_literals(ast.walk(tree))}
        named = (path for text in texts for path in _files(folder, text))
        return Neighbours(folder, sorted(set(named) - {script.name}))

    def packed(self, tree: ast.AST) -> "Neighbours":
        """Load the data files and all imported local modules, to send them to another machine."""
        paths, trees = set(self.data), [tree]
        while trees:
            for name in _imported_packages(trees.pop()):
                found = {*_files(self.folder, name), *_files(self.folder, f"{name}.py")} - paths
                paths |= found
                for module in (path for path in found if path.endswith(".py")):
                    with suppress(SyntaxError, ValueError):
                        trees.append(ast.parse((self.folder / module).read_bytes()))
        if sum((self.folder / path).stat().st_size for path in paths) > _MAX_SHIPPED_BYTES:
            raise UserError("the script's local files exceed 128 MiB; install them on every node")
        return replace(self, shipped={path: (self.folder / path).read_bytes() for path in paths})

    def unpacked(self, folder: Path) -> "Neighbours":
        """Make the files available on this machine, by writing any shipped ones to `folder`."""
        if self.shipped is None:
            return self
        for path, content in self.shipped.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(content)
        return Neighbours(folder, self.data)

    def copy_data(self, scratch: Path, kept: Path) -> None:
        """Copy the data files to `scratch`. Large ones link to `kept`, recopied only if changed."""
        for path in self.data:
            source, copy = self.folder / path, scratch / path
            copy.parent.mkdir(parents=True, exist_ok=True)
            if source.stat().st_size >= _LARGE_FILE_BYTES:
                copy.symlink_to(kept / path)
                copy = kept / path
                copy.parent.mkdir(parents=True, exist_ok=True)
            if not copy.exists() or _size_and_time(copy) != _size_and_time(source):
                shutil.copy2(source, copy)


def _size_and_time(file: Path) -> tuple[int, int]:
    return file.stat().st_size, file.stat().st_mtime_ns


def imported_first(tree: ast.Module) -> Iterator[str]:
    """Yield the modules that a script imports before it does anything that they might notice."""
    for statement in tree.body[bool(ast.get_docstring(tree)) :]:
        if isinstance(statement, ast.Import):
            yield from (alias.name for alias in statement.names)
        elif isinstance(statement, ast.ImportFrom):
            yield statement.module or ""
        else:
            return


def _imported_packages(tree: ast.AST) -> set[str]:
    names = {node.name for node in ast.walk(tree) if isinstance(node, ast.alias)}
    names |= {node.module or "" for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)}
    return {name.partition(".")[0] for name in names}


def _files(folder: Path, text: str) -> Iterator[str]:
    """Yield the file that `text` names, or the files under it, but none outside `folder`."""
    relative = Path(text)
    if relative.parts and not relative.is_absolute() and ".." not in relative.parts:
        with suppress(OSError, ValueError):  # most strings are not paths
            found = (folder / text).rglob("*") if (folder / text).is_dir() else [folder / text]
            files = (path for path in found if path.is_file() and path.suffix != ".pyc")
            yield from (str(path.relative_to(folder)) for path in files)
