"""The user's own part of a compiler: a file that sets it up, or a back end, with their modules."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from tensorhunt.graphs.errors import UserError
from tensorhunt.graphs.wording import listed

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
        paths = [path for path, _ in self.sources]
        return f"{self.module.replace('.', '/')}.py" if self.module else listed(paths, 2)

    @staticmethod
    def of_files(module: str, files: Mapping[str, Path]) -> "Setup":
        sizes = {name: file.stat().st_size for name, file in files.items()}
        if sum(sizes.values()) > _MOST_BYTES:
            raise UserError(
                f"your own modules, such as {max(sizes, key=sizes.__getitem__)}, are over 4 MiB; "
                "install them, and run from another folder"
            )
        sources = {name: file.read_bytes().decode("latin-1") for name, file in files.items()}
        return Setup(module, tuple(sorted(sources.items())))

    @staticmethod
    def in_bundle(folder: Path, module: str) -> "Setup":
        root = folder / FOLDER
        if not (files := {str(path.relative_to(root)): path for path in root.rglob("*.py")}):
            raise UserError(f"the bundle lacks its folder {FOLDER}; download it again")
        return Setup.of_files(module, files)
