"""Find the bugs that earlier campaigns have left in this home, to try them on a new release."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tensorhunt.campaign.home import bundles_in
from tensorhunt.campaign.worker.tasks import KeptCase
from tensorhunt.compilers.choices import Choices
from tensorhunt.dashboards.bundle.disclosure import Disclosure
from tensorhunt.dashboards.bundle.settings import checked_summary
from tensorhunt.graphs.errors import UserError
from tensorhunt.graphs.forms import derived_origin
from tensorhunt.triage.registry import form_named

_MOST_BUGS = 300


@dataclass(frozen=True)
class EarlierBug:
    """A bundle in tensorhunt's home, with the content of its `bug.json`."""

    folder: Path
    summary: Mapping[str, Any]

    def case(self) -> KeptCase | None:
        with suppress(UserError):  # a damaged old bundle is no reason to stop tonight
            case: Any = form_named(self.summary["form"]).read(self.folder)
            origin = derived_origin("known bugs", Disclosure.in_summary(self.summary).is_users)
            return KeptCase(
                replace(case, origin=origin, rules=()), Choices(**self.summary["choices"])
            )
        return None


def earlier_bugs(home: Path) -> Iterator[EarlierBug]:
    """Yield the latest confirmed bugs, one for each id, the newest first."""
    for folder in reversed(bundles_in(home)[-_MOST_BUGS:]):
        with suppress(UserError):
            if not (summary := checked_summary(folder)).get("doubt"):
                yield EarlierBug(folder, summary)
