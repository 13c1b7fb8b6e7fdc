"""Bugs as the rows of a table, which can be filtered and ordered."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import MISSING, dataclass, fields
from typing import Any

from dashboards.statuses import OPEN

VERDICTS = ("wrong", "crash", "timeout", "error", "imprecise")  # the most serious first


@dataclass(frozen=True)
class Row:
    """One bug, as the lists of `tensorhunt bugs` and `tensorhunt run` show it."""

    id: str
    compiler: str
    version: str  # that it was found in
    verdict: str
    title: str
    ops: Sequence[str]
    nodes: int
    culprit: Sequence[str]
    hits: int
    status: str
    disputed: bool
    doubt: str
    needs_options: Sequence[str] = ()  # without which the compiler does not have the bug
    new: bool | None = None  # whether a campaign was the first to find it; None outside campaigns

    @staticmethod
    def of(summary: Mapping[str, Any], **known: Any) -> "Row":
        """Make a row from the content of `bug.json` and from what only the store knows."""
        stored = (key for key in (*COLUMNS, "needs_options") if key in summary)
        return Row(**{key: summary[key] for key in stored} | known)

    def to_json(self) -> dict[str, Any]:
        values = vars(self) | {
            "doubt": self.doubt or None,
            "needs_options": self.needs_options or None,
        }
        return {key: value for key, value in values.items() if value is not None}


COLUMNS = tuple(field.name for field in fields(Row) if field.default is MISSING)


@dataclass(frozen=True)
class BugFilter:
    """Selects the rows that have one of the values of each given field, in any letter case."""

    compiler: Sequence[str] = ()
    verdict: Sequence[str] = ()
    status: Sequence[str] = ()
    op: Sequence[str] = ()
    search: str = ""  # in the title and the culprit

    def admits(self, row: Row) -> bool:
        pairs = (
            (self.compiler, [row.compiler]),
            (self.verdict, [row.verdict]),
            (self.status, [row.status]),
            (self.op, row.ops),
        )
        text = " ".join([row.title, *row.culprit]).casefold()
        return self.search.casefold() in text and all(
            not wanted or not {w.casefold() for w in wanted}.isdisjoint(map(str.casefold, held))
            for wanted, held in pairs
        )


def ordered(rows: Iterable[Row]) -> tuple[list[Row], list[Row]]:
    """Return the bugs and the suspects, each with the open and the most serious ones first."""

    def rank(row: Row) -> tuple[Any, ...]:
        seriousness = VERDICTS.index(row.verdict), bool(row.needs_options)
        return row.status not in OPEN, *seriousness, row.compiler, -row.hits

    ranked = sorted(rows, key=rank)
    return [row for row in ranked if not row.doubt], [row for row in ranked if row.doubt]
