"""What the `tensorhunt` package offers to Python programs about stored bugs."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from tensorhunt.campaign.home import home
from tensorhunt.dashboards.store.listing import stored_rows
from tensorhunt.dashboards.store.location import Location
from tensorhunt.dashboards.table.exports import to_frame
from tensorhunt.dashboards.table.rows import BugFilter, ordered

if TYPE_CHECKING:
    from pandas import DataFrame


def bugs(
    *,
    compiler: str | Sequence[str] | None = None,
    verdict: str | Sequence[str] | None = None,
    status: str | Sequence[str] | None = None,
    op: str | Sequence[str] | None = None,
    search: str | None = None,
    campaign: str | None = None,
    suspects: bool = False,
    tracking_uri: str | None = None,
    experiment: str | None = None,
) -> "DataFrame":
    """Return the stored bugs as `tensorhunt bugs` lists them; with `suspects`, those too.

    Raises `UserError` for an unknown name in a filter, or a store that cannot be read.
    """
    wanted = BugFilter(
        _listed(compiler), _listed(verdict), _listed(status), _listed(op), search or ""
    )
    location = Location.resolve(tracking_uri, experiment, home())
    certain, doubted = ordered(stored_rows(location, wanted, campaign))
    return to_frame(certain + doubted if suspects else certain)


def _listed(values: str | Sequence[str] | None) -> Sequence[str]:
    return [values] if isinstance(values, str) else values or ()
