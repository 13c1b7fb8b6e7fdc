"""Sum a campaign up for its description and its summary page, with links to its bugs."""

from collections.abc import Callable, Iterable, Sequence

from tensorhunt.dashboards.report.templating import plain_markdown, render
from tensorhunt.dashboards.store.tracking.presentation import TAG_LENGTH
from tensorhunt.dashboards.table.rows import Row, ordered
from tensorhunt.graphs.wording import counted

_MOST_LINKED = 3
_BUGS_GO_HERE = "<!-- bugs -->"  # in summary.html


def night_in_brief(
    rows: Iterable[Row], troubles: Sequence[str], link: Callable[[Row], str], table: str
) -> str:
    """Sum up a campaign. `link` gives the address of a bug's page, and `table` lists all bugs."""

    def named(row: Row) -> str:
        return f"[{plain_markdown(row.title)}]({link(row)}) ({row.compiler})"

    def linked(some: Sequence[Row]) -> str:
        rest = f"; and {len(some) - _MOST_LINKED} more" if some[_MOST_LINKED:] else ""
        return "; ".join(map(named, some[:_MOST_LINKED])) + rest

    bugs, suspects = ordered(rows)
    new, regressed = [r for r in bugs if r.new], [r for r in bugs if r.status == "regressed"]
    hit = f"It hit {counted(len(bugs), 'bug')}, {len(new)} of them new"
    doubted = f", and {counted(len(suspects), 'suspect')}" if suspects else ""
    lines = [f"**{hit}{doubted}.** [All bugs]({table})"]
    lines += [f"Regressed: {linked(regressed)}."] if regressed else []
    lines += [f"The most severe new: {linked(new)}."] if new else []
    if bugs and bugs[0] not in new + regressed:
        lines.append(f"The most severe: {linked(bugs[:1])}.")
    problems = plain_markdown("; ".join(troubles)[:500])
    lines += [
        f"What went wrong: {problems}." if troubles else "The campaign itself had no trouble.",
        "Charts over time and the yields are in `summary.html`, under Artifacts.\n",
    ]
    text = "  \n".join(lines)
    for number, row in enumerate(listed := bugs + suspects):
        item = f"\n- {'Suspect' if row.doubt else f'Priority {row.priority}'}: {named(row)}"
        if len(text + item) > TAG_LENGTH:
            return f"{text}\n- [and {len(listed) - number} more]({table})"
        text += item
    return text


def with_bugs(page: str, rows: Iterable[Row], link: Callable[[Row], str]) -> str:
    """Put the list of a campaign's bugs into its summary page."""
    lists = dict(zip(("Bugs", "Suspects"), ordered(rows), strict=True))
    return page.replace(_BUGS_GO_HERE, render("summary_bugs.html", lists=lists, link=link), 1)
