"""Compile several generated functions in one process, and note the HLO passes that change each."""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..calling.observation import to_outputs
from .calling import Jax
from .compiling import observe_compiled

_SAMPLED = 4  # one member in so many has its passes noted unasked, which costs time
_DUMPED_PASS = re.compile(r"\.\d{4}\.[^.]+\.after_(?!pipeline-start)([^.]+)\.")


@dataclass(frozen=True)
class Member:
    """One function of a batch, with how to compile it."""

    framework: Jax
    options: Mapping[str, Any]
    switches: Mapping[str, Any]
    is_watched: bool


class Batch:
    """Runs the members of a batch one at a time, so that a crash or a hang names its cause."""

    def __init__(self, members: Sequence[Member]) -> None:
        self._members = members

    def run(self, inputs: Mapping[str, Any]) -> list[Any]:
        number, home = int(inputs["member"]), Path.cwd()
        member = self._members[number]
        os.chdir(f"member{number}")
        try:
            with tempfile.TemporaryDirectory(dir=home) as folder:
                switches = dict(member.switches)
                if member.is_watched or number % _SAMPLED == 0:
                    switches |= {"xla_dump_to": folder, "xla_dump_hlo_pass_re": ".*"}
                seen = observe_compiled(member.framework, member.options, switches)
                fired = dumped_passes(Path(folder))
        finally:
            os.chdir(home)
        return to_outputs(seen.entries, fired=fired)


def dumped_passes(folder: Path) -> list[str]:
    """Name the passes after which XLA has dumped the HLO. Under `.*`, those have changed it."""
    return sorted(set(_DUMPED_PASS.findall(" ".join(path.name for path in folder.iterdir()))))
