"""The files beside a script that it needs: modules that it imports, and data that it names."""

import ast
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from graphs.errors import UserError

_COPIED_BYTES = 2**24  # for each candidate; they share one copy of a larger file
_SHIPPED_BYTES = 2**27


@dataclass(frozen=True)
class Neighbours:
    folder: Path
    data: Sequence[str] = ()  # paths within the folder, which every candidate gets a copy of
    shipped: Mapping[str, bytes] | None = None  # for a machine that does not have the folder

    @staticmethod
    def of(script: Path, tree: ast.AST) -> "Neighbours":
        folder = script.absolute().parent
        named = (path for text in _strings(tree) for path in _files(folder, text))
        return Neighbours(folder, sorted(set(named) - {script.name}))

    def packed(self, tree: ast.AST) -> "Neighbours":
        paths, trees = set(self.data), [tree]
        while trees:
            for name in _imported(trees.pop()):
                for path in {
                    *_files(self.folder, name),
                    *_files(self.folder, f"{name}.py"),
                } - paths:
                    paths.add(path)
                    with suppress(SyntaxError, ValueError):
                        is_module = path.endswith(".py")
                        trees += [ast.parse((self.folder / path).read_bytes())] if is_module else []
        if sum((self.folder / path).stat().st_size for path in paths) > _SHIPPED_BYTES:
            raise UserError("the script's neighbours exceed 128 MiB; install them on every node")
        return replace(self, shipped={path: (self.folder / path).read_bytes() for path in paths})

    def at_hand(self, spare: Path) -> "Neighbours":
        if self.shipped is None:
            return self
        for path, content in self.shipped.items():
            (spare / path).parent.mkdir(parents=True, exist_ok=True)
            (spare / path).write_bytes(content)
        return Neighbours(spare, self.data)

    def copy_data(self, scratch: Path, kept: Path) -> None:
        """Large files are copied to `kept`, and again only when a candidate has changed them."""
        for path in self.data:
            source, copy = self.folder / path, scratch / path
            copy.parent.mkdir(parents=True, exist_ok=True)
            if source.stat().st_size >= _COPIED_BYTES:
                copy.symlink_to(kept / path)
                copy = kept / path
                copy.parent.mkdir(parents=True, exist_ok=True)
            if not copy.exists() or _stamp(copy) != _stamp(source):
                shutil.copy2(source, copy)


def _stamp(file: Path) -> tuple[int, int]:
    return file.stat().st_size, file.stat().st_mtime_ns


def _strings(tree: ast.AST) -> set[str]:
    values = (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant))
    return {value for value in values if isinstance(value, str)}


def _imported(tree: ast.AST) -> set[str]:
    names = {node.name for node in ast.walk(tree) if isinstance(node, ast.alias)}
    names |= {node.module or "" for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)}
    return {name.partition(".")[0] for name in names}


def _files(folder: Path, text: str) -> Iterator[str]:
    """The file of that name, or those in the folder of that name; none outside `folder`."""
    relative = Path(text)
    if relative.parts and not relative.is_absolute() and ".." not in relative.parts:
        with suppress(OSError, ValueError):  # most strings are no path at all
            found = (folder / text).rglob("*") if (folder / text).is_dir() else [folder / text]
            files = (path for path in found if path.is_file() and path.suffix != ".pyc")
            yield from (str(path.relative_to(folder)) for path in files)
