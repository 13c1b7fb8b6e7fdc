"""Make the tags that only serve MLflow's pages: a bug's place in the table, and its links."""

import re
from collections.abc import Callable, Collection, Mapping

from tensorhunt.dashboards.store.records import DESCRIPTION, ORDER, WROTE, Record
from tensorhunt.triage.fingerprint import digest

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
        head, gap, script = record.tags[DESCRIPTION].partition("\n\n```")
        line = _links_line(links, len(record.hits), row.upstream)
        text = f"{head.partition(_LINKS)[0]}{_LINKS}{line}{gap}{script}"
        tags |= {DESCRIPTION: text, f"{WROTE}{DESCRIPTION}": digest([text])}
    return tags


def _links_line(campaigns: Mapping[str, str], count: int, upstream: str) -> str:
    seen = ", ".join(f"[{name}]({link})" for name, link in campaigns.items()) or "no campaign"
    if campaigns and count > len(campaigns):
        seen += f" and {count - len(campaigns)} more"
    return (
        f"{seen}. [Its upstream report]({upstream})."
        if _ADDRESS.fullmatch(upstream)
        else f"{seen}."
    )
