"""Install the releases of a compiler that `bisect` and `recheck --latest` run on."""

import sys
from dataclasses import dataclass
from datetime import date

from packaging.version import Version

from tensorhunt.campaign.logs import log
from tensorhunt.commands.doctor import gpus
from tensorhunt.compilers.registry import adapter_for, check_options
from tensorhunt.compilers.releases import (
    environment_folder,
    install,
    is_installed,
    offer_of,
    package_of,
)
from tensorhunt.compilers.trial import Target
from tensorhunt.dashboards.store.versions import is_one_release
from tensorhunt.graphs.errors import UserError

_ANY_VERSION = "9999"  # for the name of a package, which is the same in all of its releases


def require_device(device: str) -> None:
    """Refuse to install gigabytes for a GPU that is not there."""
    if device == "cuda" and not gpus():
        raise UserError(
            "this needs CUDA, and nvidia-smi finds no GPU here; use a machine that has one, "
            "or try the CPU with --device cpu"
        )


def install_release(name: str, version: str, device: str = "cpu") -> str:
    """Return the Python of a release's own environment, which is made if need be.

    If the release does not support our own Python, another one on this machine is used.
    """
    check_options(Target.named(name, device=device))
    requirements = adapter_for(name).release(version, device)
    folder = environment_folder(f"{name}-{version}" + ("" if device == "cpu" else f"-{device}"))
    if is_installed(folder, requirements):
        return install(folder, requirements)
    log.info("Installing %s into %s", requirements[0], folder)
    base = offer_of(package_of(requirements[0])).pythons.get(Version(version), sys.executable)
    return install(folder, requirements, base=base)


@dataclass(frozen=True)
class LatestRelease:
    """The newest release of a compiler that runs on this machine, once it is installed."""

    name: str
    version: Version
    python: str
    newest: Version | None  # for any Python and platform, if that is known

    def outcome(self, tested: str, fails: bool) -> str:
        """Say how a bug has done in the version that the sandbox reports, and how new that is."""
        said = f"It {'still fails' if fails else 'passes'} in {self.name} {tested}"
        if not is_one_release(tested, str(self.version)):
            return f"{said}, which was imported in place of {self.version}; check PYTHONPATH."
        if self.newest is None:
            return f"{said}, tested on {date.today()}. There may be newer releases."
        if self.newest > self.version:
            return (
                f"{said}, tested on {date.today()}. The newest release is {self.newest}, which was "
                "not tested: it needs a Python or a platform that the machine lacks."
            )
        return f"{said}, the newest release on {date.today()}."


class LatestReleases:
    """Installs the latest release for each compiler and device, or fails to, only once."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, str], LatestRelease | UserError] = {}

    def of(self, name: str, device: str) -> LatestRelease:
        if (name, device) not in self._known:
            try:
                self._known[name, device] = _install_latest(name, device)
            except UserError as error:
                self._known[name, device] = error
        if isinstance(found := self._known[name, device], UserError):
            raise found
        return found


def _install_latest(name: str, device: str) -> LatestRelease:
    require_device(device)
    offer = offer_of(package_of(adapter_for(name).release(_ANY_VERSION, device)[0]))
    python = install_release(name, str(offer.newest_here), device)
    return LatestRelease(name, offer.newest_here, python, offer.newest)
