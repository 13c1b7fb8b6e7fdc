"""Turn the results of a campaign or a check into the tests of a report."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from tensorhunt.campaign.gate.report import Entry
from tensorhunt.dashboards.table.rows import Row, ordered
from tensorhunt.graphs.wording import counted
from tensorhunt.triage.oracle.verdicts import Kind

if TYPE_CHECKING:
    from tensorhunt.campaign.config.schema import Config
    from tensorhunt.campaign.worker.stats import TargetStats

_NO_GATE = "it would fail the campaign with fail_on_new"


def campaign_entries(
    config: "Config",
    stats: Mapping[str, "TargetStats"],
    rows: Sequence[Row],
    problems: Sequence[str],
    gaps: Sequence[str],
) -> Iterator[Entry]:
    """Yield a test for each bug, new refusal, problem and gap. Only a gate fails for all four."""

    def gated(suite: str, name: str, message: str, kind: str, text: str) -> Entry:
        if config.fail_on_new:
            return Entry(suite, name, "failure", message, kind, text)
        return Entry(suite, name, "skipped", f"new; {_NO_GATE}", kind, text)

    for label, own in stats.items():
        if own.tested:
            yield Entry(label, "programs were tested", "passed", counted(own.tested, "program"))
        for refusal in own.new_refusals.most_common():
            name = f"refuses what {config.against} runs: {refusal.example}"
            text = f"{counted(refusal.programs, 'program')}: {refusal}"
            yield gated(label, name, name, Kind.UNSUPPORTED, text)
    bugs, suspects = ordered(rows)
    for row in bugs + suspects:
        suite, name = row.label or row.compiler, f"{row.id}: {row.title}"
        if row.fails_the_gate:
            text = f"To reproduce it: tensorhunt download {row.id} -o bug && python bug/repro.py"
            yield gated(suite, name, row.title, row.verdict, text)
        else:
            yield Entry(suite, name, "skipped", _excuse(row))
    for problem in problems:
        yield Entry("campaign", problem, "error", problem)
    for gap in gaps:
        yield Entry("campaign", gap, "error" if config.fail_on_new else "skipped", gap)


def _excuse(row: Row) -> str:
    if row.doubt:
        return f"suspect: {row.doubt}"
    return f"disputed: {row.priority_reason}" if row.disputed else "not new"


def check_entries(
    model: str, results: Sequence[Mapping[str, Any]], *, are_named: bool
) -> Iterator[Entry]:
    """Yield a test for each compiler's verdict.

    A compiler that judged nothing is an error if the user has named it, or if no other did better.
    """
    kinds = [Kind(result["verdict"]) for result in results]
    may_skip = not are_named and any(kind.is_bug or kind is Kind.OK for kind in kinds)
    for result, kind in zip(results, kinds, strict=True):
        name = result["compiler"]
        said = f"{name} {result['version']}: {result['detail']}"
        if kind is Kind.OK or kind.is_bug:
            yield Entry(model, name, "failure" if kind.is_bug else "passed", said, kind)
        else:
            yield Entry(model, name, "skipped" if may_skip else "error", said, kind)
