"""Make the tags that only serve MLflow's pages: a bug's place in the table, and its links."""

import re
from collections.abc import Callable, Collection, Mapping

from dashboards.store.records import DESCRIPTION, ORDER, WROTE, Record
from triage.dedup.index import digest

TAG_LENGTH = 7500  # MLflow cuts at 8,000, which leaves room for the links

_LINKS = "  \nSeen in "
_MOST_CAMPAIGNS = 2
_ADDRESS = re.compile(r"https?://[\w./#?=&%~+-]{1,150}")


def presentation_tags(
    record: Record, campaign_links: Callable[[Collection[str]], Mapping[str, str]]
) -> dict[str, str]:
    row = record.row()
    tags = {ORDER: row.order, "priority": str(row.priority)}
    if record.is_ours(DESCRIPTION):
        links = campaign_links(sorted(record.hits)[-_MOST_CAMPAIGNS:])
        seen = ", ".join(f"[{campaign}]({link})" for campaign, link in links.items())
        earlier = (
            f" and {len(record.hits) - len(links)} more" if len(record.hits) > len(links) else ""
        )
        reported = (
            f". [Its upstream report]({row.upstream})" if _ADDRESS.fullmatch(row.upstream) else ""
        )
        head, gap, rest = record.tags[DESCRIPTION].partition("\n\n```")
        line = f"{_LINKS}{f'{seen}{earlier}' if seen else 'no campaign'}{reported}."
        text = f"{head.partition(_LINKS)[0]}{line}{gap}{rest}"
        tags |= {DESCRIPTION: text, f"{WROTE}{DESCRIPTION}": digest([text])}
    return tags
