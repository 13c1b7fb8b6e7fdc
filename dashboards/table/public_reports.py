"""Look a bug up among the public reports that tensorhunt ships with."""

import tomllib
from collections.abc import Collection
from functools import cache
from pathlib import Path

from tensorhunt.triage.dedup.index import BugIndex


def public_report(signatures: Collection[str]) -> str:
    """Return the address of a bug's report. A bug that matches several has none that is sure."""
    addresses = _index().matches(signatures)
    return addresses[0] if len(addresses) == 1 else ""


@cache
def _index() -> BugIndex:
    index, text = BugIndex(), Path(__file__).with_suffix(".toml").read_text("utf-8")
    for address, signatures in tomllib.loads(text).items():
        index.add(address, signatures)
    return index
