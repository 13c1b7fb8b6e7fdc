"""Tell the user what a bundle holds, whenever a command hands one over."""

import shlex
from pathlib import Path
from typing import Any

from tensorhunt.cli.options import Printer
from tensorhunt.graphs.wording import counted

_DUMPS = ("passes", "generated", "repro_support")  # the folders whose files are only counted


def hand_over(folder: Path, out: Printer) -> dict[str, Any]:
    """List a bundle's archive and what is private in it. Returns the same for the JSON."""
    from tensorhunt.dashboards.bundle.archives import names_in
    from tensorhunt.dashboards.bundle.disclosure import Disclosure
    from tensorhunt.dashboards.bundle.reading import ARCHIVE, UNREDUCED, read_summary

    names = sorted(names_in(folder / ARCHIVE), key=lambda name: ("/" in name, name))
    disclosure = Disclosure.in_summary(read_summary(folder))
    dumped = {top: [name for name in names if name.startswith(f"{top}/")] for top in _DUMPS}
    listed = [name for name in names if not any(name in some for some in dumped.values())]
    listed += [f"{top}/ ({counted(len(some), 'file')})" for top, some in dumped.items() if some]
    out.say(f"{folder / ARCHIVE} is the file to pass on. It holds: {', '.join(listed)}")
    if disclosure.warning:
        out.say(disclosure.warning, style="bold")
    if disclosure.is_users and (folder / UNREDUCED).is_dir():
        out.say(f"Keep {folder / UNREDUCED} to yourself: it has your original, and is not zipped.")
    out.say(f"Reproduce it with: python {shlex.quote(str(folder / 'repro.py'))}")
    return {"archive": names, "private": disclosure.listing}
