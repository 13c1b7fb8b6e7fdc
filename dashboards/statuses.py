"""A bug's status, and the two changes that tensorhunt may make to it by itself."""

from collections.abc import Iterable

from packaging.version import InvalidVersion, Version

from graphs.errors import UserError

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


def after_pass(status: str, version: str, found_in: str) -> str:
    """A release from before the bug says nothing of a fix."""
    return "fixed" if status in OPEN and not is_older(version, found_in) else status


def after_failure(status: str, versions: Iterable[str], fixed_in: str) -> str:
    """Nor does a release from before the fix say that it has regressed."""
    is_back = status == "fixed" and not all(is_older(version, fixed_in) for version in versions)
    return "regressed" if is_back else status
