"""Sum a campaign up in a few sentences of Markdown, with links to its bugs."""

from collections.abc import Callable, Iterable, Sequence

from tensorhunt.dashboards.report.templating import plain_markdown
from tensorhunt.dashboards.table.rows import Row, ordered
from tensorhunt.graphs.wording import counted

_MOST_LINKED = 3


def night_in_brief(
    rows: Iterable[Row], troubles: Sequence[str], link: Callable[[Row], str], table: str
) -> str:
    """Sum up a campaign. `link` gives the address of a bug's page, and `table` lists all bugs."""

    def linked(some: Sequence[Row]) -> str:
        named = (
            f"[{plain_markdown(r.title)}]({link(r)}) ({r.compiler})" for r in some[:_MOST_LINKED]
        )
        return "; ".join(named) + (
            f"; and {len(some) - _MOST_LINKED} more" if some[_MOST_LINKED:] else ""
        )

    bugs, suspects = ordered(rows)
    new, regressed = [r for r in bugs if r.new], [r for r in bugs if r.status == "regressed"]
    hit = f"It hit {counted(len(bugs), 'bug')}, {len(new)} of them new"
    doubted = f", and {counted(len(suspects), 'suspect')}" if suspects else ""
    lines = [f"**{hit}{doubted}.** [All bugs]({table})"]
    lines += [f"The most severe new: {linked(new)}."] if new else []
    lines += [f"The most severe: {linked(bugs[:1])}."] if bugs and bugs[0] not in new else []
    lines += [f"Regressed: {linked(regressed)}."] if regressed else []
    problems = plain_markdown("; ".join(troubles)[:500])
    lines += [
        f"What went wrong: {problems}." if troubles else "The campaign itself had no trouble."
    ]
    return "  \n".join(
        [*lines, "Charts over time and the yields are in `summary.html`, under Artifacts."]
    )
