"""Print how a campaign has ended, for people or as JSON."""

import os
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from campaign.cli.options import Printer
from campaign.commands.run import CampaignResult
from campaign.driver.display import stats_table
from campaign.driver.overview import focus_hits
from campaign.driver.repeatable import LISTING
from campaign.gate.comparison import compare
from campaign.logs import console
from dashboards.table.exports import to_json
from graphs.operators import OPERATORS
from graphs.wording import counted


def as_json(result: CampaignResult) -> dict[str, Any]:
    config = result.config
    compilers = {
        label: {"version": s.version, "programs": s.programs}
        | {"cpu_seconds": round(s.cpu_seconds, 2), "verdicts": s.verdicts}
        | {"passes_never_fired": s.never_fired, "operators_never_tried": s.never_tried}
        for label, s in result.stats.items()
    }
    data = {"campaign": result.state.journal.id, **to_json(result.rows), "compilers": compilers}
    if untracked := _untracked(result):
        data["untracked"] = untracked
    if config.focus.names:
        data["focus"] = focus_hits(result.state.progress, config.focus.names)
    if config.against:
        data["against"] = {
            found.label: {name: [row.id for row in rows] for name, rows in found.lists.items()}
            for found in compare(config, result.rows)
        }
    return data


def print_tables(result: CampaignResult, out: Printer) -> None:
    console(stderr=False).print(stats_table(result.stats))
    others = {row.id: row for row in result.rows}
    for found in (comparisons := compare(result.config, result.rows)):
        for name, rows in found.lists.items():
            if rows or name != "unclear":
                out.table(rows, found.headings[name])
            for row in rows:
                others.pop(row.id, None)
    if others or not comparisons:
        out.table(others.values(), "Others" if comparisons else "")


def notes(result: CampaignResult) -> Iterator[str]:
    """Yield what the user should know at the end of a campaign, and what to do next."""
    state, flags = result.state, result.location.flags
    folder, resume = state.journal.folder, _command_line("run", "--resume", state.journal.id)
    yield from _reach(result)
    if result.config.repeatable:
        yield f"Its programs are listed in {folder / LISTING}"
    if state.faults:
        yield f"tensorhunt or a plug-in failed at times; see {folder}/journal.jsonl"
    if hidden := state.progress.suppressed:
        yield f"{counted(hidden, 'failure')} matched a suppressed message."
    if back := [row.id for row in result.rows if row.status == "fixed"]:
        yield f"Marked fixed, but hit again: {', '.join(back)}"
    if result.interrupted:
        yield f"Interrupted. All that was found is kept; to go on: {resume}"
    if stored := [row for row in result.rows if row.run]:
        example = min(stored, key=lambda row: (not row.fails_the_gate, row.order)).id
        yield f"Open them:    {_command_line('ui', *flags)}"
        yield f"Download one: {_command_line('download', example, '-o', f'bug-{example}', *flags)}"


def warnings(result: CampaignResult) -> Iterator[str]:
    """Yield what must not be missed, and is therefore said last."""
    yield from result.gaps
    if untracked := _untracked(result):
        yield (
            f"not everything is tracked: {untracked['reason']}. The bundles are in "
            f"{untracked['folder']}. To track them later: {untracked['command']}"
        )


def _untracked(result: CampaignResult) -> dict[str, str]:
    if not result.untracked:
        return {}
    journal = result.state.journal
    command = _command_line("run", "--resume", journal.id)
    return {"reason": result.untracked, "folder": str(journal.folder), "command": command}


def _reach(result: CampaignResult) -> Iterator[str]:
    programs = sum(stats.programs for stats in result.stats.values())
    for name, hits in focus_hits(result.state.progress, result.config.focus.names).items():
        verb = "fired in" if name in result.config.focus.passes else "was in"
        yield f"Focus: {name} {verb} {hits:,} of {counted(programs, 'program')}."
    for label, stats in ((label, s) for label, s in result.stats.items() if s.tested):
        passes = f"{len(stats.never_fired)} of {len(stats.passes)} passes, " if stats.passes else ""
        operators = f"{len(stats.never_tried)} of {len(OPERATORS)} ONNX operators"
        yield f"Not reached in {label}: {passes}{operators}."
    if any(stats.tested for stats in result.stats.values()):
        yield "The campaign's summary.html in MLflow names them."


def _command_line(*words: str) -> str:
    """Write a command line that works in the shell that started this one."""
    on_path = str(Path(sys.argv[0]).parent) in os.environ.get("PATH", "").split(os.pathsep)
    program = "tensorhunt" if on_path or Path(sys.argv[0]).name != "tensorhunt" else sys.argv[0]
    return shlex.join([program, *words])
