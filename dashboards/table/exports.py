"""Export a list of bugs as JSON, CSV, Markdown or a pandas table."""

import csv
import io
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from tensorhunt.dashboards.report.templating import plain_markdown
from tensorhunt.dashboards.table.rows import COLUMNS, Row, ordered
from tensorhunt.graphs.wording import visible

if TYPE_CHECKING:
    from pandas import DataFrame

_MARKDOWN_COLUMNS = (
    "id",
    "compiler",
    "verdict",
    "status",
    "hits",
    "nodes",
    "title",
    "culprit",
    "priority",
    "label",
    "site",
    "upstream",
    "rank_reason",
)


def to_json(rows: Iterable[Row]) -> dict[str, Any]:
    bugs, suspects = ordered(rows)
    return {"bugs": [r.to_json() for r in bugs], "suspects": [r.to_json() for r in suspects]}


def to_csv(rows: Iterable[Row]) -> str:
    """Write one table, in which the suspects come last and have a `doubt`."""
    buffer, (bugs, suspects) = io.StringIO(), ordered(rows)
    writer = csv.writer(buffer, lineterminator="\n")
    writer.writerow(COLUMNS)
    writer.writerows([_inert(_cell(row, key)) for key in COLUMNS] for row in bugs + suspects)
    return buffer.getvalue()


def to_markdown(rows: Iterable[Row]) -> str:
    bugs, suspects = ordered(rows)
    text = _markdown_table(bugs, _MARKDOWN_COLUMNS)
    if suspects:
        text += "\nSuspects:\n\n" + _markdown_table(suspects, (*_MARKDOWN_COLUMNS, "doubt"))
    return text


def to_frame(rows: Iterable[Row]) -> "DataFrame":
    import pandas as pd

    table = pd.DataFrame(
        [[_value(row, key) for key in COLUMNS] for row in rows], columns=list(COLUMNS)
    )
    return table.astype({"nodes": int, "hits": int, "priority": int, "disputed": bool})


def _markdown_table(rows: Iterable[Row], keys: tuple[str, ...]) -> str:
    cells = ([plain_markdown(_cell(row, key)) for key in keys] for row in rows)
    return "".join(f"| {' | '.join(line)} |\n" for line in (keys, ["---"] * len(keys), *cells))


def _value(row: Row, key: str) -> Any:
    return row.site_text if key == "site" else getattr(row, key)


def _cell(row: Row, key: str) -> str:
    value = _value(row, key)
    text = " ".join(value) if isinstance(value, list | tuple) else str(value)
    return text.lower() if isinstance(value, bool) else text


def _inert(text: str) -> str:
    """Keep a spreadsheet from running a cell as a formula, and a terminal from obeying it."""
    text = visible(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
