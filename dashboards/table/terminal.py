"""Tables and text for a terminal."""

import textwrap
from collections.abc import Iterable, Sequence

from rich import box
from rich.table import Column, Table
from rich.text import Text

from tensorhunt.dashboards.table.rows import VERDICTS, Row, ordered
from tensorhunt.graphs.wording import counted, visible

_COLOURS = dict(zip(VERDICTS, ("red", "magenta", "magenta", "yellow", "cyan"), strict=True))
_HEADS = ("id", "compiler", "verdict", "status", "priority", "hits")
_LEAST_TITLE_WIDTH = 30


def bug_tables(rows: Iterable[Row], width: int | None, heading: str = "") -> list[Text]:
    """Lay out the bugs line by line, since Rich's `Table` takes seconds for thousands of rows."""
    bugs, suspects = ordered(rows)
    count = counted(len(bugs), "bug") if bugs else "no bugs"
    title = f"{heading}: {count}" if heading else count.capitalize()
    lines = _table(title, bugs, width) if bugs else [printable(f"{title}.")]
    if suspects:
        lines += _table(
            f"{counted(len(suspects), 'suspect')}, not counted as bugs", suspects, width
        )
    return lines


def plain_table(title: str, *columns: str | Column) -> Table:
    return Table(
        *columns, title=title, title_justify="left", title_style="bold", box=box.SIMPLE_HEAD
    )


def verdict_text(verdict: str) -> Text:
    return Text(verdict, _COLOURS.get(verdict, "green" if verdict == "ok" else "dim"))


def printable(text: str, style: str = "") -> Text:
    """Make text from a compiler or a model safe to print: no markup, and no control codes."""
    return Text(visible(text, keep="\n"), style)


def _table(title: str, rows: Sequence[Row], width: int | None) -> list[Text]:
    cells = [(r.id, r.place, r.verdict, _status(r), str(r.priority), f"{r.hits:,}") for r in rows]
    widths = [max(map(len, column)) for column in zip(_HEADS, *cells, strict=True)]

    def aligned(texts: Sequence[str]) -> str:
        padded = [text.ljust(size) for text, size in zip(texts[:-1], widths, strict=False)]
        return f"  {'  '.join(padded)}  {texts[-1].rjust(widths[-1])}  "

    head = aligned(_HEADS)
    lines = [printable(title, "bold"), Text(f"{head}title", "dim")]
    for row, texts in zip(rows, cells, strict=True):
        is_unnamed = any(name not in row.title for name in row.culprit)
        culprit = f"culprit: {' + '.join(row.culprit)}" if is_unnamed else ""
        disputed = "disputed" if row.disputed else ""
        why = f"{row.rank_reason}; {row.upstream}" if row.upstream else row.rank_reason
        notes = "; ".join(filter(None, [culprit, disputed, *_origin(row), row.doubt or why]))
        said = " ".join(f"{row.title} ({notes})".split())
        if width:
            room = max(width - len(head), _LEAST_TITLE_WIDTH)  # a link has to stay in one piece
            folded = textwrap.wrap(said, room, break_long_words=False, break_on_hyphens=False)
            said = f"\n{' ' * len(head)}".join(folded)
        lines.append(line := printable(aligned(texts) + said))
        start = 6 + widths[0] + widths[1]
        line.stylize(_COLOURS[row.verdict], start, start + widths[2])
    return [*lines, Text()]


def _origin(row: Row) -> list[str]:
    """Say if a bug was found on an interpreter, and who else has it."""
    notes = [f"interpreted as {row.interpreted}"] if row.interpreted else []
    notes += ["a GPU agrees"] if row.on_gpu and row.on_gpu["agrees"] else []
    return notes + [f"{name} has it too" for name, has in row.shared_with.items() if has]


def _status(row: Row) -> str:
    return " ".join(row.standing.split())[:24]
