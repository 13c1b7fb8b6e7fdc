"""What a command reports to CI: a list of tests, which gives its exit status and its JUnit file."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from tensorhunt.campaign.disk import explained
from tensorhunt.campaign.home import make_folder
from tensorhunt.campaign.logs import log
from tensorhunt.dashboards.store.location import redacted
from tensorhunt.graphs.errors import UserError
from tensorhunt.graphs.wording import visible


@dataclass(frozen=True)
class Entry:
    """One test of a report. A failure is a bug, and an error is something that was not told."""

    suite: str
    name: str
    result: Literal["passed", "skipped", "failure", "error"]
    message: str = ""
    kind: str | None = None  # the verdict
    text: str = ""  # what else a reader needs


def exit_status(entries: Sequence[Entry]) -> int:
    """Return 1 if there is a failure, or else 2 if there is an error, or else 0."""
    results = {entry.result for entry in entries}
    return 1 if "failure" in results else 2 if "error" in results else 0


class Report:
    """A command's JUnit file, if it has one. It holds an error until the command has concluded.

    So the report of an earlier run never outlives a command that fails or is killed.
    """

    def __init__(self, path: Path | None) -> None:
        self._path = path

    def __enter__(self) -> Self:
        self.move_to(self._path)
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if isinstance(error, Exception):
            self._note_error(redacted(explained(error) or repr(error)))

    def move_to(self, path: Path | None) -> None:
        """Take this file for the report. One that cannot be written is refused before any work."""
        if self._path and self._path != path and self._path.is_file():
            self._path.unlink()
        self._path = path
        if path:
            make_folder(path.parent, "choose another place for the JUnit report")
            if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
                raise UserError(f"cannot write the JUnit report to {path}; choose another file")
            self._note_error("tensorhunt is still running, or was stopped before it had a result")

    def conclude(self, entries: Sequence[Entry]) -> int:
        """Write the file, and return the exit status. Call this once the results are printed."""
        sys.stdout.flush()  # which may fail, and must do so before the report says that all is well
        try:
            if self._path:
                _write(self._path, entries)
        except OSError as error:
            log.error("cannot write the JUnit report to %s: %s", self._path, error.strerror)
            self._note_error(f"the report could not be written: {error.strerror}")
            return exit_status(entries) or 2
        return exit_status(entries)

    def _note_error(self, problem: str) -> None:
        """Replace what the file holds. A pipe or a device holds nothing of an earlier run."""
        with suppress(OSError):
            if self._path and (self._path.is_file() or not self._path.exists()):
                _write(self._path, [Entry("tensorhunt", "it ran to its end", "error", problem)])


def _write(path: Path, entries: Sequence[Entry]) -> None:
    from junitparser import Error, Failure, JUnitXml, Skipped, TestCase, TestSuite

    def spelled(text: str) -> str:
        """Spell out the control codes, which XML cannot hold."""
        return visible(text, keep="\n")

    suites = {entry.suite: TestSuite(spelled(entry.suite)) for entry in entries}
    for entry in entries:
        case = TestCase(spelled(entry.name), spelled(entry.suite))
        if entry.result == "passed":
            case.system_out = spelled(entry.message)
        else:
            kind = {"skipped": Skipped, "failure": Failure, "error": Error}[entry.result]
            result = kind(spelled(entry.message), entry.kind)
            result.text = spelled(entry.text)
            case.result = [result]
        suites[entry.suite].add_testcase(case)
    report = JUnitXml("tensorhunt")
    for suite in suites.values():
        report.add_testsuite(suite)
    report.update_statistics()  # type: ignore[no-untyped-call]
    report.write(str(path), pretty=True)
