"""Find the releases of a compiler in which a bug came and went."""

from collections.abc import Sequence
from dataclasses import dataclass

from packaging.version import Version

from tensorhunt.campaign.logs import log
from tensorhunt.commands.inputs import GivenCase
from tensorhunt.commands.recheck import retest
from tensorhunt.commands.recheck.releases import install_release, require_device
from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.releases import checked_version
from tensorhunt.graphs.errors import UserError
from tensorhunt.reducers.history import History, trace_history


@dataclass
class Release:
    """A compiler release to bisect over, given by version or by interpreter, and its verdict."""

    version: str = ""  # of an interpreter, this is known once it has been tried
    python: str | None = None  # of a version, this is known once it has been installed
    verdict: str | None = None
    detail: str = ""

    def __str__(self) -> str:
        return self.version or str(self.python)


def list_releases(pythons: Sequence[str], versions: Sequence[str]) -> list[Release]:
    named = {checked_version(text) for text in versions if text.strip()}
    releases = [Release(version) for version in sorted(named, key=Version)]
    releases += [Release(python=path) for path in pythons]
    if len(releases) < 2:
        raise UserError("bisect takes at least two releases; for one, use `tensorhunt check`")
    return releases


def bisect(given: GivenCase, name: str, releases: Sequence[Release], device: str | None) -> History:
    """Try as few of the releases of the compiler `name` as are needed, and note their verdicts."""
    for python in filter(None, (release.python for release in releases)):
        given.trials([name], python, None)  # a wrong path is reported before any work

    place = given.device_for(name, device)
    if not all(release.python for release in releases):
        require_device(place)

    def is_bad(position: int) -> bool | None:
        release, bad = releases[position], None
        try:
            if not release.python:
                release.python = install_release(name, release.version, place)
            with Executor() as executor:
                found = retest(executor, given, *given.trials([name], release.python, device))
            release.version, bad = release.version or found.version, found.is_bad
            release.verdict, release.detail = str(found.verdict.kind), found.verdict.detail
        except UserError as error:
            release.detail = str(error)
        log.info("Tried %s: %s", release, release.verdict or release.detail)
        return bad

    if not (history := trace_history(len(releases), is_bad)).known:
        raise UserError("no release could judge the model; see above for why")
    return history
