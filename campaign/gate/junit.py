"""Write the results of a campaign or a check as JUnit XML, which CI systems show."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from junitparser import Error, Failure, JUnitXml, Skipped, TestCase, TestSuite

from campaign.home import make_folder
from dashboards.table.rows import Row
from dashboards.table.terminal import printable
from graphs.errors import UserError
from triage.oracle.verdicts import Kind


def require_writable(path: Path) -> None:
    """Refuse a path before any time is spent."""
    make_folder(path.parent, "choose another place for the JUnit report")
    if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
        raise UserError(f"cannot write the JUnit report to {path}; choose another file")


def write_campaign(
    path: Path, tested: Mapping[str, int], rows: Iterable[Row], problems: Sequence[str]
) -> None:
    """Make a suite of each label, with a test for each bug. Only a new bug is a failure."""
    suites = {label: TestSuite(_text(label)) for label in tested}
    for label in (label for label, programs in tested.items() if programs):
        case = _case("programs were tested", label)
        case.system_out = f"{tested[label]:,} programs"
        suites[label].add_testcase(case)
    for row in rows:
        case = _case(f"{row.id}: {row.title}", label := row.label or row.compiler)
        if row.fails_the_gate:
            failure = Failure(_text(row.title), row.verdict)
            failure.text = (
                f"To reproduce it: tensorhunt download {row.id} -o bug && python bug/repro.py"
            )
            case.result = [failure]
        else:
            case.result = [Skipped(_text(f"suspect: {row.doubt}" if row.doubt else "not new"))]
        suites.setdefault(label, TestSuite(_text(label))).add_testcase(case)
    own = TestSuite("campaign")
    for problem in problems:
        case = _case(problem, "campaign")
        case.result = [Error(_text(problem))]
        own.add_testcase(case)
    _write(path, [*suites.values(), *([own] if problems else [])])


def write_check(path: Path, model: str, results: Iterable[Mapping[str, Any]]) -> None:
    """Make a test of each compiler's verdict. One that could judge nothing is skipped."""
    suite = TestSuite(_text(model))
    for result in results:
        case = _case(result["compiler"], model)
        said = _text(f"{result['compiler']} {result['version']}: {result['detail']}")
        case.system_out = said
        if (kind := Kind(result["verdict"])) is not Kind.OK:
            case.result = [(Failure if kind.is_bug else Skipped)(said, str(kind))]
        suite.add_testcase(case)
    _write(path, [suite])


def _case(name: str, owner: str) -> TestCase:
    return TestCase(_text(name), _text(owner))


def _text(text: str) -> str:
    """Spell out the control codes, which XML cannot hold."""
    return printable(text).plain


def _write(path: Path, suites: Iterable[TestSuite]) -> None:
    report = JUnitXml("tensorhunt")
    for suite in suites:
        report.add_testsuite(suite)
    report.update_statistics()  # type: ignore[no-untyped-call]
    report.write(str(path), pretty=True)
