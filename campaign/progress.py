"""Live progress: a table on a terminal, plain lines elsewhere."""

import time
from collections.abc import Mapping
from contextlib import suppress
from types import TracebackType

from rich.console import Console, Group
from rich.live import Live
from rich.table import Column, Table
from rich.text import Text

from campaign.casework import Casework
from campaign.config import Config
from campaign.ledger import Ledger
from campaign.tally import Tally
from dashboards.tables import counted, plain_table, printable, verdict_text
from triage.findings import Bug

_LINE_SECONDS = 15


def clock(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return (
        f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"
    )


def tally_table(tallies: Mapping[str, Tally], title: str = "") -> Table:
    numbers = (
        Column(name, justify="right")
        for name in ("programs", "ok", "failed", "not judged", "CPU s")
    )
    table = plain_table(title, "compiler", "version", *numbers)
    for label, tally in tallies.items():
        passed = tally.verdicts["ok"]
        counts = (
            tally.programs,
            passed,
            tally.tested - passed,
            tally.programs - tally.tested,
            tally.cpu_seconds,
        )
        table.add_row(
            printable(label), printable(tally.version), *(f"{count:,.0f}" for count in counts)
        )
    return table


class Display:
    def __init__(self, console: Console, ledger: Ledger, config: Config) -> None:
        self._console, self._ledger, self._budget = console, ledger, config.budget
        self._live = (
            Live(console=console, auto_refresh=False, transient=True)
            if console.is_terminal
            else None
        )
        self._printed = time.monotonic()
        self._warned: set[str] = set()

    def __enter__(self) -> "Display":
        if self._live:
            self._live.start()
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        if self._live:
            self._live.stop()

    def announce(self, bug: Bug) -> None:
        found = (
            f"[{clock(self._ledger.progress.elapsed)}] {'suspect' if bug.doubt else 'bug'} {bug.id}"
        )
        parts = (
            Text(found, "bold"),
            printable(bug.trial.target.label),
            verdict_text(bug.verdict.kind),
        )
        self._say(*parts, printable(bug.title))

    def warn(self, problem: str) -> None:
        if problem and problem not in self._warned:
            self._warned.add(problem)
            self._say(Text("warning:", "yellow"), printable(problem))

    def refresh(self, casework: Casework, bugs: int) -> None:
        progress, budget = self._ledger.progress, self._budget
        spent = clock(progress.elapsed) + (f" of {clock(budget.time)}" if budget.time else "")
        cases = (
            f"{progress.cases:,} of {budget.cases:,} cases"
            if budget.cases
            else counted(progress.cases, "case")
        )
        queue = f"{casework.running} reducing, {casework.waiting} waiting"
        status = f"[{spent}] {cases}, {counted(bugs, 'bug')}, {queue}"
        if self._live:
            self._live.update(
                Group(tally_table(progress.tallies), Text(status, "bold")), refresh=True
            )
        elif time.monotonic() - self._printed >= _LINE_SECONDS:
            self._printed = time.monotonic()
            programs = ", ".join(f"{label} {t.programs:,}" for label, t in progress.tallies.items())
            self._say(printable(f"{status}; programs: {programs}"))

    def _say(self, *parts: Text) -> None:
        with suppress(OSError):  # the log's disk is full; that must not end the night
            self._console.print(*parts, soft_wrap=True)
