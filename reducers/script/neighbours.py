"""Brings the files beside a script to the scratch folders in which its candidates run."""

import ast
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

_LARGE_FILE_BYTES = 2**24  # candidates share one copy of a file this large


@dataclass(frozen=True)
class Neighbours:
    """The files in a script's folder that its candidates may import or open."""

    folder: Path
    data: Sequence[str] = ()  # relative paths of the files that each candidate gets a copy of
    shipped: Mapping[str, bytes] | None = None  # file contents, for a machine without the folder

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
