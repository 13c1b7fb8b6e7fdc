"""Keep the tags that only serve MLflow's pages up to date: a bug's rank, and its links."""

import re

from mlflow.entities import RunTag

from tensorhunt.dashboards.migration import without_links
from tensorhunt.dashboards.report.templating import plain_markdown
from tensorhunt.dashboards.statuses import STATUSES
from tensorhunt.dashboards.store.records import DESCRIPTION, ORDER, WROTE, Record
from tensorhunt.dashboards.store.tracking.experiment import Experiment
from tensorhunt.dashboards.table.rows import Row
from tensorhunt.triage.fingerprint import digest

TAG_LENGTH = 7500  # of our own texts, which leaves room for a heading or a note

_LONGEST_TAG = 8000  # MLflow cuts the rest off
# Exactly what `_heading` writes, so that replacing it loses nothing that a person has typed.
_HEADING = re.compile(
    r"\[All bugs]\(\S+\)( · \*\*\[Reported upstream]\(\S+\)\*\*)?"
    r"( · Seen in \S+\)(, \S+\))*( and \d+ more)?)?  \n"
    r"(\*\*This bug has .*\*\*  \n)*Priority \d: [\w ,]+\."
)
_MOST_CAMPAIGNS = 2
_ADDRESS = re.compile(r"https?://[\w./#?=&%~+:,;@-]{1,300}")


def present(experiment: Experiment, record: Record) -> None:
    """Bring a bug's place in the table and the top of its description up to date."""
    if not record.summary:
        return
    row = record.row()
    tags = {ORDER: row.order, "why": row.rank_reason, "statuses": ", ".join(STATUSES)}
    if not record.chosen_priority:
        tags |= {"priority": str(row.priority), f"{WROTE}priority": digest([str(row.priority)])}
    elif f"{WROTE}priority" not in record.tags:
        tags[f"{WROTE}priority"] = ""  # so it stays a person's, whatever its bundle comes to say
    tags |= _description_tags(record, _heading(experiment, record, row))
    if changed := [RunTag(*tag) for tag in tags.items() if record.tags.get(tag[0]) != tag[1]]:
        experiment.client.log_batch(record.run, tags=changed)


def _heading(experiment: Experiment, record: Record, row: Row) -> str:
    """Write the links and the rank. Of a folded description only the top takes clicks."""
    links = [f"[All bugs]({experiment.table_link('triage')})"]
    if _ADDRESS.fullmatch(row.upstream):
        links.append(f"**[Reported upstream]({row.upstream})**")
    if campaigns := experiment.campaign_links(sorted(record.hits)[-_MOST_CAMPAIGNS:]):
        seen = ", ".join(f"[{name}]({link})" for name, link in campaigns.items())
        others = len(record.hits) - len(campaigns)
        links.append(f"Seen in {seen} and {others} more" if others else f"Seen in {seen}")
    mistakes = (f"**{plain_markdown(f'This bug has {text}')}**" for text in record.mistakes)
    rank = f"Priority {row.priority}: {row.rank_reason}."
    return "  \n".join([" · ".join(links), *mistakes, rank])


def _description_tags(record: Record, heading: str) -> dict[str, str]:
    """Put the heading in place of the last one. All that a person has written stays.

    If they have taken the heading out, it comes back only to show a link that they have given.
    """
    text = record.tags.get(DESCRIPTION, "")
    body = _HEADING.sub("", text, count=1).lstrip("\n")
    if record.is_ours(DESCRIPTION):
        text = f"{heading}\n\n{without_links(body)}"[:_LONGEST_TAG]
        return {DESCRIPTION: text, f"{WROTE}{DESCRIPTION}": digest([text])}
    is_wanted = _HEADING.search(text) or record.tags.get("upstream", "").strip() not in text
    text = f"{heading}\n\n{body}"
    return {DESCRIPTION: text} if is_wanted and not text[_LONGEST_TAG:] else {}
