"""The options and the output of `tensorhunt reduce` for a plain Python script."""

import os
import re
import shlex
import shutil
import signal
import time
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from tensorhunt.cli.options import Printer
from tensorhunt.graphs.errors import UserError
from tensorhunt.graphs.wording import counted

if TYPE_CHECKING:
    from tensorhunt.commands.script import ScriptRequest


class Backend(StrEnum):
    """The values of `--backend`: run a script's candidates in forks, or in new interpreters."""

    RUNNER = "runner"
    SUBPROC = "subproc"


@dataclass(frozen=True)
class ScriptOptions:
    """The options of `reduce` that apply to scripts only."""

    err_msg: Annotated[
        str | None, Option(metavar="TEXT", help="Script: text that the failure must still give.")
    ] = None
    regex: Annotated[
        str | None, Option(metavar="PATTERN", help="Script: the same, as a regular expression.")
    ] = None
    signal: Annotated[
        str | None, Option("--signal", metavar="NAME", help="Script: a signal that must kill it.")
    ] = None
    test: Annotated[
        str | None,
        Option(metavar="COMMAND", help="Script: it gets the path, and exits 0 for the failure."),
    ] = None
    loose: Annotated[
        bool, Option("--loose", help="Script: let what it compares and compiles change too.")
    ] = False
    timeout: Annotated[
        str | None, Option(metavar="SECONDS", help="Script: for one run. Default: 60.")
    ] = None
    backend: Annotated[
        Backend | None,
        Option(help="Script: fork from a warm process (the default), or start a fresh one."),
    ] = None
    address: Annotated[
        str | None, Option(metavar="RAY", help="Script: run the candidates on this cluster.")
    ] = None

    def request(
        self, script: Path, output: Path, python: str | None, jobs: int | None, seconds: float
    ) -> "ScriptRequest":
        from tensorhunt.campaign.config.values import duration, interpreter
        from tensorhunt.commands.script import ScriptRequest
        from tensorhunt.reducers.script.failure import FailureSpec

        if "" in (self.err_msg, self.regex, self.test):
            raise UserError("--err-msg, --regex and --test must not be empty")
        texts = filter(None, (self.err_msg and re.escape(self.err_msg), self.regex))
        try:
            patterns = [re.compile(text, re.MULTILINE) for text in texts]
        except re.error as error:
            raise UserError(
                f"--regex {self.regex!r} is not a regular expression: {error}"
            ) from None
        if self.test and self.signal:
            raise UserError("--test runs in the script's place, so it does not go with --signal")
        number = _signal(self.signal) if self.signal else None
        command = _command(self.test, script) if self.test else ()
        return ScriptRequest(
            script,
            output,
            FailureSpec(patterns, number, command, is_loose=self.loose),
            python=python and interpreter(python),
            timeout=duration(self.timeout or "60", "--timeout"),
            fresh=self.backend is Backend.SUBPROC,
            jobs=jobs,
            address=self.address,
            deadline=time.monotonic() + seconds,
        )


def reduce_script(request: "ScriptRequest", out: Printer) -> None:
    from tensorhunt.commands.script import function_compiler, read_script, reduce_script
    from tensorhunt.reducers.script import DoesNotFail

    before = len((text := read_script(request.source)).splitlines())
    if all(
        re.search(rf"(?m)^(def )?{name}\b", text) for name in ("(f|class Model)", "(get_)?inputs")
    ):
        out.say(
            "Hint: this is a function case. With `-c inductor` or `-c xla` it is reduced as one."
        )
    elif compiler := function_compiler(text):
        out.say(
            "Hint: if you write this file as a function case, which defines `f` and `inputs()`, "
            f"`tensorhunt reduce {request.source} -c {compiler}` judges it against a reference."
        )
    try:
        text, reduction = reduce_script(request, text)
    except DoesNotFail as outcome:
        subject = "the test command" if request.failure.command else request.source
        out.say(f"Nothing to reduce, since it does not fail that way: {subject} {outcome}")
        out.result({"lines_before": before, "lines_after": before, "runs": outcome.runs})
        raise Exit(1) from None
    after = len(text.splitlines())
    effort = f"From {counted(before, 'line')} to {after} in {counted(reduction.runs, 'run')}"
    out.say(f"{text}\n{effort}{'' if reduction.finished else ' (not finished)'}.")
    out.say(f"Reproduce it with: python {shlex.quote(str(request.output))}")
    result = {"lines_before": before, "lines_after": after, "runs": reduction.runs}
    out.result(result | ({"fault": reduction.fault} if reduction.fault else {}))
    if reduction.fault:
        raise UserError(f"{reduction.fault}. {request.output} holds the best result so far")


def _signal(name: str) -> int:
    try:
        if name.isdecimal():
            return signal.Signals(int(name))
        return signal.Signals[f"SIG{name.upper().removeprefix('SIG')}"]
    except (KeyError, ValueError):
        raise UserError(f"--signal {name!r} is not a signal; write it like SEGV or 11") from None


def _command(text: str, script: Path) -> list[str]:
    """Split a test command. It runs in a scratch folder, so its files are made absolute.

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
    return [absolute(program), *rest, *([] if any("{}" in word for word in rest) else ["{}"])]
