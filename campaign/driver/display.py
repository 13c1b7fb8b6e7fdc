"""Show a campaign's progress: a live table on a terminal, and plain lines elsewhere."""

import logging
import time
from collections.abc import Mapping

from rich.console import Group
from rich.live import Live
from rich.table import Column, Table
from rich.text import Text

from tensorhunt.campaign.config.schema import BudgetConfig
from tensorhunt.campaign.driver.records import Progress
from tensorhunt.campaign.driver.triage_queue import TriageQueue
from tensorhunt.campaign.logs import console, log
from tensorhunt.campaign.worker.stats import TargetStats
from tensorhunt.dashboards.table.terminal import plain_table, printable, verdict_text
from tensorhunt.graphs.wording import counted
from tensorhunt.triage.findings import Bug

_LINE_SECONDS = 15


def clock(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{rest:02}" if hours else f"{minutes}:{rest:02}"


def stats_table(stats: Mapping[str, TargetStats]) -> Table:
    heads = ("programs", "ok", "failed", "not judged", "CPU s")
    table = plain_table("", "compiler", "version", *(Column(h, justify="right") for h in heads))
    for label, s in stats.items():
        passed = s.verdicts["ok"]
        counts = s.programs, passed, s.tested - passed, s.programs - s.tested, s.cpu_seconds
        table.add_row(printable(label), printable(s.version), *(f"{n:,.0f}" for n in counts))
    return table


class CampaignDisplay(Live):
    """Shows a running campaign's counts and new bugs on the terminal, inside a `with` block."""

    def __init__(self, progress: Progress, budget: BudgetConfig) -> None:
        super().__init__(
            console=console(stderr=True), auto_refresh=False, transient=True, redirect_stdout=False
        )
        self._progress, self._budget, self._logged = progress, budget, time.monotonic()

    def start(self, refresh: bool = False) -> None:
        if self.console.is_terminal:
            super().start(refresh)

    def announce(self, bug: Bug) -> None:
        head = f"[{clock(self._progress.elapsed)}] {'suspect' if bug.doubt else 'bug'} {bug.id}"
        label, verdict = printable(bug.trial.target.label), verdict_text(bug.verdict.kind)
        text = Text(" ").join([Text(head, "bold"), label, verdict, printable(bug.title)])
        if file := bug.finding.trial.case.cut_from:
            text.append(printable(f" (from a window of {file})"))
        log.info(text.plain, extra={"text": text})

    def show(self, queue: TriageQueue, bugs: int) -> None:
        progress, budget = self._progress, self._budget
        spent = clock(progress.elapsed) + (f" of {clock(budget.time)}" if budget.time else "")
        cases = counted(progress.cases, "case")
        if budget.cases:
            cases = f"{progress.cases:,} of {budget.cases:,} cases"
        triage = f"{queue.running} reducing, {queue.waiting} waiting"
        status = f"[{spent}] {cases}, {counted(bugs, 'bug')}, {triage}"
        if is_live := self.console.is_terminal:
            self.update(Group(stats_table(progress.stats), Text(status, "bold")), refresh=True)
        if time.monotonic() - self._logged >= _LINE_SECONDS:
            self._logged = time.monotonic()
            programs = ", ".join(f"{label} {s.programs:,}" for label, s in progress.stats.items())
            log.log(logging.DEBUG if is_live else logging.INFO, f"{status}; programs: {programs}")
