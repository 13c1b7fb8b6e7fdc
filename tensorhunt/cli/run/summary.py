"""Print how a campaign has ended, for people or as JSON."""

import os
import shlex
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from tensorhunt.campaign.driver.display import stats_table
from tensorhunt.campaign.driver.overview import focus_hits, has_had_graphs
from tensorhunt.campaign.driver.repeatable import LISTING
from tensorhunt.campaign.gate.comparison import compare
from tensorhunt.campaign.logs import console, log
from tensorhunt.campaign.worker.refusals import Refusals
from tensorhunt.cli.options import Printer
from tensorhunt.commands.run import CampaignResult
from tensorhunt.dashboards.store.location import redacted
from tensorhunt.dashboards.table.exports import to_json
from tensorhunt.graphs.operators import OPERATORS
from tensorhunt.graphs.wording import counted

_MOST_SHOWN = 3  # how many of a compiler's refusals, or of a gate's failures, are printed
_EXAMPLE_LENGTH = 140


def print_summary(result: CampaignResult, out: Printer) -> None:
    """Print the results, and last why the campaign does not pass, if it does not."""
    if out.json:
        out.result(_as_json(result))
    else:
        _print_tables(result, out)
    for note in _notes(result):
        out.say(note)
    for warning in _warnings(result):
        log.warning(warning)
    entries = result.entries
    for entry in entries:
        if entry.result == "error":
            log.error(entry.message)
    failures = [entry for entry in entries if entry.result == "failure"]
    for entry in failures[:_MOST_SHOWN]:
        log.error("new in %s: %s", entry.suite, entry.name)
    if others := failures[_MOST_SHOWN:]:
        log.error("and %s", counted(len(others), "further failure"))


def _as_json(result: CampaignResult) -> dict[str, Any]:
    config = result.config
    compilers = {
        label: {"version": s.version, "programs": s.programs}
        | {"cpu_seconds": round(s.cpu_seconds, 2), "verdicts": s.verdicts}
        | {"passes_never_fired": s.never_fired, "operators_never_tried": s.never_tried}
        | {"refusals": _listed(s.refusals), "lost_abilities": s.lost_abilities}
        | ({"sweep": {"calls": s.swept_calls, "rounds": s.sweep_rounds}} if s.swept_calls else {})
        | ({"new_refusals": _listed(s.new_refusals)} if config.against else {})
        for label, s in result.stats.items()
    }
    data = {"campaign": result.state.journal.id, **to_json(result.rows), "compilers": compilers}
    if shortfalls := [*result.problems, *result.gaps]:
        data["shortfalls"] = list(map(redacted, shortfalls))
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


def _listed(refusals: Refusals) -> list[dict[str, Any]]:
    return [asdict(refusal) for refusal in refusals.most_common()]


def _print_tables(result: CampaignResult, out: Printer) -> None:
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


def _notes(result: CampaignResult) -> Iterator[str]:
    """Yield what the user should know at the end of a campaign, and what to do next."""
    state, flags = result.state, result.location.flags
    folder, resume = state.journal.folder, _command_line("run", "--resume", state.journal.id)
    yield from _refusals(result)
    yield from _reach(result)
    for label, stats in result.stats.items():
        yield from (f"Lost on {label} {stats.version}: {lost}" for lost in stats.lost_abilities)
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


def _warnings(result: CampaignResult) -> Iterator[str]:
    """Yield the warnings about a campaign. They are printed last, so that none is missed."""
    if not result.config.fail_on_new:  # in a gate they are errors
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


def _refusals(result: CampaignResult) -> Iterator[str]:
    """Yield the commonest refusals of each compiler, and then those that are new in a build."""
    for label, stats in result.stats.items():
        yield from _commonest(stats.refusals, label, "")
    for label, stats in result.stats.items():
        yield from _commonest(stats.new_refusals, label, f" that {result.config.against} runs")


def _commonest(refusals: Refusals, label: str, which: str) -> Iterator[str]:
    if listed := refusals.most_common():
        programs, reasons = counted(refusals.programs, "program"), counted(len(listed), "reason")
        rest = "; --json and summary.html list all" if listed[_MOST_SHOWN:] else ""
        yield f"{label} refused {programs}{which}, for {reasons}{rest}:"
    for refusal in listed[:_MOST_SHOWN]:
        said = str(refusal)
        said = said if len(said) <= _EXAMPLE_LENGTH else f"{said[: _EXAMPLE_LENGTH - 3]}..."
        yield f"{refusal.programs:>7,}  {said}"


def _reach(result: CampaignResult) -> Iterator[str]:
    programs = sum(stats.programs for stats in result.stats.values())
    for name, hits in focus_hits(result.state.progress, result.config.focus.names).items():
        verb = "fired in" if name in result.config.focus.passes else "was in"
        yield f"Focus: {name} {verb} {hits:,} of {counted(programs, 'program')}."
    for label, stats in result.stats.items():
        if stats.sweep_progress:
            yield f"Sweep of {label}: {stats.sweep_progress}."
    lines = []
    for label, stats in ((label, s) for label, s in result.stats.items() if s.tested):
        missed = [f"{len(stats.never_fired)} of {len(stats.passes)} passes"] if stats.passes else []
        if has_had_graphs(stats):
            missed.append(f"{len(stats.never_tried)} of {len(OPERATORS)} ONNX operators")
        lines += [f"Not reached in {label}: {', '.join(missed)}."] if missed else []
    yield from [*lines, "The campaign's summary.html in MLflow names them."] if lines else ()


def _command_line(*words: str) -> str:
    """Write a command line that works in the shell that started this one."""
    on_path = str(Path(sys.argv[0]).parent) in os.environ.get("PATH", "").split(os.pathsep)
    program = "tensorhunt" if on_path or Path(sys.argv[0]).name != "tensorhunt" else sys.argv[0]
    return shlex.join([program, *words])
