"""Find out which of the files around a user's Python file a run of it really reads.

It runs in a scratch folder with copies of them, and Linux reports each open. That covers imports,
native readers such as safetensors, and child processes, and the originals are never written to.
"""

import os
import shutil
from collections import Counter
from collections.abc import Callable, Collection
from pathlib import Path

from inotify_simple import INotify, flags

from tensorhunt.compilers.sandbox.scratch import scratch_folder
from tensorhunt.functions.nearby import MOST_IN_A_FOLDER, Nearby
from tensorhunt.graphs.errors import UserError

_MOST_BYTES = 2**27
_SPARE_COPIES = 1000  # of files that no run has opened yet; the others are empty stand-ins
_READING = flags.ACCESS | flags.CLOSE_NOWRITE


class ReadsTooMuch(UserError):
    """Raised for a run that reads more files than can be taken along."""


def files_read(nearby: Nearby, run: Callable[[Path], object]) -> list[str]:
    """Have `run` work in a folder that holds the nearby files, and list those that it reads.

    It runs again if it has met a stand-in. Raises `ReadsTooMuch`.
    """
    sizes = {name: file.stat().st_size for name, file in nearby.items()}
    counts = Counter(map(_top, nearby))
    read: set[str] = set()
    copied: set[str] = set()
    while nearby and not (copied and read <= copied):
        copied |= _worth_copying(sizes, copied, read)
        with scratch_folder() as folder:
            for name, file in nearby.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                if name in copied and os.access(file, os.R_OK):
                    shutil.copyfile(file, folder / name)
                else:
                    (folder / name).touch()
            read = _watch(folder, nearby, run)
        if sum(sizes[name] for name in read) > _MOST_BYTES:
            largest = max(read, key=sizes.__getitem__)
            raise ReadsTooMuch(
                f"it reads over 128 MiB of files beside it, such as {largest}; "
                "open large files by their absolute paths"
            )
        if crowded := [top for top in map(_top, read) if counts[top] >= MOST_IN_A_FOLDER]:
            raise ReadsTooMuch(
                f"it reads from {crowded[0]}, which holds {MOST_IN_A_FOLDER:,} files or more; "
                "name that folder by its absolute path"
            )
        if not read:
            break
    return sorted(read)


def _top(name: str) -> str:
    return name.partition("/")[0]


def _worth_copying(sizes: dict[str, int], copied: Collection[str], read: set[str]) -> set[str]:
    """Choose what has been read, and some more: files in the same folders, modules, small ones."""
    in_use, chosen, room = set(map(_top, read)), set(read), _MOST_BYTES

    def rank(name: str) -> tuple[bool, bool, int, int]:
        return _top(name) not in in_use, not name.endswith(".py"), name.count("/"), sizes[name]

    for name in sorted(sizes.keys() - copied, key=rank)[: max(_SPARE_COPIES, 4 * len(copied))]:
        if sizes[name] <= room:
            chosen.add(name)
            room -= sizes[name]
    return chosen


def _watch(folder: Path, names: Collection[str], run: Callable[[Path], object]) -> set[str]:
    """List the files that are opened, but none that is written before it is read."""
    with INotify() as inotify:
        parents = {Path(name).parent for name in names}
        mask = flags.OPEN | flags.MODIFY | _READING
        watches = {inotify.add_watch(folder / parent, mask): parent for parent in parents}
        run(folder)
        events = inotify.read(timeout=0)
    if any(event.mask & flags.Q_OVERFLOW for event in events):
        raise ReadsTooMuch(
            "it opens thousands of files beside it; open them by their absolute paths"
        )
    opened: set[str] = set()
    first_use: dict[str, int] = {}
    for event in events:
        opened.add(name := str(watches[event.wd] / event.name))
        if not event.mask & flags.OPEN:
            first_use.setdefault(name, event.mask)
    return {name for name in opened.intersection(names) if first_use.get(name) != flags.MODIFY}
