"""`tensorhunt reduce SCRIPT.py`."""

import os
import re
import shlex
import shutil
import signal
import time
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from campaign.cli.options import print_json, say
from graphs.errors import UserError

if TYPE_CHECKING:
    from campaign.scripts import Request
    from reducers.script.failure import Wanted

_PROGRESS_SECONDS = 5


class Backend(StrEnum):
    RUNNER = "runner"
    SUBPROC = "subproc"


ErrMsg = Annotated[
    str | None, Option(metavar="TEXT", help="Script: text that the failure must still give.")
]
Regex = Annotated[
    str | None, Option(metavar="PATTERN", help="Script: the same, as a regular expression.")
]
Signal = Annotated[
    str | None, Option("--signal", metavar="NAME", help="Script: it must die of this, as SEGV.")
]
Test = Annotated[
    str | None,
    Option(metavar="COMMAND", help="Script: it gets the path, and exits 0 for the failure."),
]
Timeout = Annotated[str | None, Option(metavar="SECONDS", help="Script: for one run. Default: 60.")]
OnBackend = Annotated[
    Backend | None,
    Option(help="Script: fork from a warm process (the default), or start a fresh one."),
]
Address = Annotated[
    str | None, Option(metavar="RAY", help="Script: run the candidates on this cluster.")
]


def wanted(
    script: Path, text: str | None, regex: str | None, name: str | None, test: str | None
) -> "Wanted":
    from reducers.script.failure import Wanted

    if "" in (text, regex, test):
        raise UserError("--err-msg, --regex and --test must not be empty")
    try:
        patterns = [re.compile(p, re.MULTILINE) for p in (text and re.escape(text), regex) if p]
    except re.error as error:
        raise UserError(f"--regex {regex!r} is no regular expression: {error}") from error
    if test and name:
        raise UserError("--test runs in the script's place, so it does not go with --signal")
    return Wanted(patterns, _signal(name) if name else None, _command(test, script) if test else ())


def run(request: "Request", json: bool) -> None:
    from campaign.scripts import read_script, reduce_script
    from dashboards.tables import counted
    from reducers.script import DoesNotFail

    text, shown = read_script(request.source), time.monotonic()
    before = len(text.splitlines())

    def progress(best: str) -> None:
        nonlocal shown
        if time.monotonic() - shown > _PROGRESS_SECONDS:
            shown = time.monotonic()
            say(True, f"Down to {counted(len(best.splitlines()), 'line')}", "dim")

    try:
        result = reduce_script(request, text, progress, lambda news: say(True, news, "dim"))
    except DoesNotFail as ending:
        subject = "the test command" if request.wanted.command else request.source
        say(json, f"Nothing to reduce, since it does not fail that way: {subject} {ending}")
        if json:
            print_json({"lines_before": before, "lines_after": before, "runs": ending.runs})
        raise Exit(1) from None
    after = len(result.text.splitlines())
    effort = f"From {counted(before, 'line')} to {after} in {counted(result.runs, 'run')}"
    say(json, f"{result.text}\n{effort}{' (not finished)' * (not result.finished)}.")
    say(json, f"Reproduce it with: python {request.output}")
    if json:
        print_json({"lines_before": before, "lines_after": after, "runs": result.runs})


def _signal(name: str) -> int:
    try:
        if name.isdecimal():
            return signal.Signals(int(name))
        return signal.Signals[f"SIG{name.upper().removeprefix('SIG')}"]
    except (KeyError, ValueError):
        raise UserError(f"--signal {name!r} is no signal; write it like SEGV or 11") from None


def _command(text: str, script: Path) -> list[str]:
    """It runs in a scratch folder, so the files that it names are made absolute.

    The script's own name stands for the candidate, as `{}` does.
    """
    try:
        words = shlex.split(text)
    except ValueError as error:
        raise UserError(f"--test {text!r}: {error}") from error
    if not (program := words and shutil.which(words[0])):
        raise UserError(f"--test {text!r}: there is no such program, or it is not executable")
    absolute = os.path.abspath  # links stay unresolved: a virtual environment's Python is one
    rest = [absolute(word) if os.path.isfile(word) else word for word in words[1:]]  # noqa: PTH113
    rest = ["{}" if word == absolute(script) else word for word in rest]
    return [absolute(program), *rest, *["{}"] * all("{}" not in word for word in rest)]
