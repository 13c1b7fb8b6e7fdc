"""Put the versions that compilers report in order, as far as they have one."""

from collections.abc import Iterable

from packaging.version import InvalidVersion, Version


def compare(version: str, other: str) -> int | None:
    """Return 1 if `version` is the newer, -1 if it is the older, 0 if equal, and None if unknown.

    Nightlies go by their dates, and come before their release. A local part such as `+cpu` or
    `+git1a2b3c` says nothing of age. PyTorch calls every build from source `a0`, whatever its date.
    """
    try:
        ours, theirs = (Version(Version(text).public) for text in (version, other))
    except InvalidVersion:
        return 0 if version == other else None
    is_mixed = {ours.pre, theirs.pre} == {("a", 0), None}
    if is_mixed and (ours.is_devrelease or theirs.is_devrelease) and is_one_release(version, other):
        return None
    return (ours > theirs) - (ours < theirs)


def is_one_release(version: str, other: str) -> bool:
    """Whether two versions are one release, or nightlies and builds on the way to it."""
    try:
        return Version(Version(version).base_version) == Version(Version(other).base_version)
    except InvalidVersion:
        return version == other


def newest(versions: Iterable[str]) -> list[str]:
    """List the versions that no other is known to be newer than, and each of them once."""
    kept: list[str] = []
    for version in filter(None, versions):
        if all(compare(other, version) not in (0, 1) for other in kept):
            kept = [other for other in kept if compare(version, other) != 1] + [version]
    return kept
