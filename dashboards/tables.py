"""Bugs as rows, for a terminal and for JSON."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rich import box
from rich.table import Column, Table
from rich.text import Text

_SEVERITY = {
    "wrong": "red",
    "crash": "magenta",
    "timeout": "magenta",
    "error": "yellow",
    "imprecise": "cyan",
}


@dataclass(frozen=True)
class Row:
    id: str
    compiler: str
    verdict: str
    title: str
    ops: Sequence[str]
    culprit: Sequence[str]
    hits: int
    status: str
    disputed: bool
    doubt: str
    new: bool | None = None  # only a campaign knows

    @staticmethod
    def of(summary: Mapping[str, Any], **known: Any) -> "Row":
        """From the content of `bug.json`, and what only the store knows."""
        keys = ("id", "compiler", "verdict", "title", "ops", "culprit", "disputed", "doubt")
        return Row(**{key: summary[key] for key in keys} | known)

    def to_json(self) -> dict[str, Any]:
        hidden = ["doubt"] * (not self.doubt) + ["new"] * (self.new is None)
        return {key: value for key, value in vars(self).items() if key not in hidden}


def ordered(rows: Iterable[Row]) -> tuple[list[Row], list[Row]]:
    """The bugs and the suspects, the most serious first."""
    order = list(_SEVERITY)
    ranked = sorted(rows, key=lambda row: (order.index(row.verdict), row.compiler, -row.hits))
    return [row for row in ranked if not row.doubt], [row for row in ranked if row.doubt]


def rows_to_json(rows: Iterable[Row]) -> dict[str, Any]:
    bugs, suspects = ordered(rows)
    return {
        "bugs": [row.to_json() for row in bugs],
        "suspects": [row.to_json() for row in suspects],
    }


def bug_tables(rows: Iterable[Row]) -> list[Table | Text]:
    bugs, suspects = ordered(rows)
    tables: list[Table | Text] = [
        _table(counted(len(bugs), "bug"), bugs) if bugs else Text("No bugs.")
    ]
    if suspects:
        tables.append(_table(f"{counted(len(suspects), 'suspect')}, not counted as bugs", suspects))
    return tables


def plain_table(title: str, *columns: str | Column) -> Table:
    return Table(
        *columns, title=title, title_justify="left", title_style="bold", box=box.SIMPLE_HEAD
    )


def verdict_text(verdict: str) -> Text:
    return Text(verdict, _SEVERITY.get(verdict, "green" if verdict == "ok" else "dim"))


def printable(text: str) -> Text:
    """Text from a compiler or a model is neither markup nor a terminal's control codes."""
    return Text("".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _table(title: str, rows: Sequence[Row]) -> Table:
    fixed = [Column(name, no_wrap=True) for name in ("id", "compiler", "verdict", "status")]
    table = plain_table(
        title, *fixed, Column("hits", justify="right"), Column("title", overflow="fold")
    )
    for row in rows:
        notes = [f"culprit: {' + '.join(row.culprit)}"] * bool(row.culprit)
        notes += ["disputed"] * row.disputed + [row.doubt] * bool(row.doubt)
        text = printable(row.title)
        if notes:
            text.append(printable(f" ({'; '.join(notes)})").plain, "dim")
        status = "known" if row.new is False and row.status == "new" else row.status
        table.add_row(
            row.id, row.compiler, verdict_text(row.verdict), printable(status), str(row.hits), text
        )
    return table
