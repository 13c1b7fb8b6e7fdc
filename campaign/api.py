"""What the `tensorhunt` package offers to Python programs about stored bugs."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from campaign.home import home
from dashboards.exports import to_frame
from dashboards.listing import stored_rows
from dashboards.location import Location
from dashboards.rows import Filter, ordered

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
    """The stored bugs, as `tensorhunt bugs` filters and orders them; with `suspects`, those too.

    Raises `UserError` for an unknown name in a filter, or a store that cannot be read.
    """
    wanted = Filter(_listed(compiler), _listed(verdict), _listed(status), _listed(op), search or "")
    location = Location.resolve(tracking_uri, experiment, home())
    certain, doubted = ordered(stored_rows(location, wanted, campaign))
    return to_frame(certain + doubted * suspects)


def _listed(values: str | Sequence[str] | None) -> Sequence[str]:
    return [values] if isinstance(values, str) else values or ()
