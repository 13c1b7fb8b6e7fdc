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
    compiler: str | Sequence[str] = (),
    verdict: str | Sequence[str] = (),
    status: str | Sequence[str] = (),
    op: str | Sequence[str] = (),
    search: str = "",
    campaign: str | None = None,
    suspects: bool = False,
    tracking_uri: str | None = None,
    experiment: str | None = None,
) -> "DataFrame":
    """The stored bugs, as `tensorhunt bugs` filters and orders them; with `suspects`, those too.

    Raises `UserError` for an unknown status or verdict, or a store that cannot be read.
    """
    wanted = Filter(_listed(compiler), _listed(verdict), _listed(status), _listed(op), search)
    location = Location.resolve(tracking_uri, experiment, home())
    certain, doubted = ordered(stored_rows(location, wanted, campaign))
    return to_frame(certain + doubted * suspects)


def _listed(values: str | Sequence[str]) -> Sequence[str]:
    return [values] if isinstance(values, str) else values
