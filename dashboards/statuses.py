"""A bug's status, and the two changes that tensorhunt may make to it by itself."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from packaging.version import InvalidVersion, Version

from graphs.errors import UserError

if TYPE_CHECKING:
    from dashboards.records import Record

STATUSES = ("new", "confirmed", "reported", "duplicate", "ignored", "fixed", "regressed")
OPEN = ("new", "confirmed", "reported", "regressed")
SET_ASIDE = ("duplicate", "ignored")


def checked_status(word: str) -> str:
    if (status := word.strip().lower()) not in STATUSES:
        raise UserError(f"unknown status {word!r}; choose from {', '.join(STATUSES)}")
    return status


def is_older(version: str, other: str) -> bool:
    """A build counts as its release. Of versions that cannot be read, neither is older."""
    try:
        return Version(version).release < Version(other).release
    except InvalidVersion:
        return False


def after_pass(record: "Record", version: str) -> str:
    """A release from before the bug, or from before its return, says nothing of a fix."""
    bad = (record.summary["version"], *record.tags.get("regressed_in", "").split(", "))
    is_fix = record.status in OPEN and not any(is_older(version, other) for other in bad)
    return "fixed" if is_fix else record.status


def after_failure(record: "Record", versions: Iterable[str]) -> str:
    """Nor does a release from before the fix say that it has regressed.

    Where a person has set `fixed`, all that is known of the fix is that it came after the bug.
    """
    if record.status != "fixed":
        return record.status
    if fixed_in := record.tags.get("fixed_in"):
        is_back = not all(is_older(version, fixed_in) for version in versions)
    else:
        is_back = any(is_older(record.summary.get("version", ""), version) for version in versions)
    return "regressed" if is_back else "fixed"
