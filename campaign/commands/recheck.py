"""Run a stored bug again, on another release of its compiler."""

import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from campaign.commands.check import check
from campaign.commands.inputs import GivenCase, open_archive
from compilers.executor import Executor
from compilers.trial import AnyTrial
from dashboards.bundle.reading import unzip
from dashboards.store.records import Record
from graphs.errors import UserError
from graphs.forms import AnyCase
from triage.dedup.recognition import is_same_bug
from triage.oracle.verdicts import Kind, Verdict
from triage.registry import form_of, judge

if TYPE_CHECKING:
    from dashboards.store.tracking import BugStore

_FLAKY_FACTOR = 5  # a flaky bug gets this many times the runs that its rate was measured in


@dataclass(frozen=True)
class Retest:
    """Whether one compiler release has a bug, and the verdict that shows it."""

    version: str
    verdict: Verdict
    is_bad: bool | None  # None if this release cannot tell


def retest(executor: Executor, given: GivenCase, trial: AnyTrial) -> Retest:
    """Run a case again. A failure of another kind is no evidence for the bug, nor against it."""
    bug = given.bug
    hits, runs = bug["reproduced"] if bug else (0, 0)
    tried, verdict = check(executor, trial, attempts=1 if hits == runs else _FLAKY_FACTOR * runs)
    is_bad: bool | None = None
    if verdict.kind.is_bug:
        stored = bug and (bug.get("complaint", bug["verdict"]), bug["culprit"])
        is_bad = not stored or is_same_bug(executor, tried, verdict, *stored) or None
    elif verdict.kind is Kind.OK or (
        bug and not Kind(bug["verdict"]).is_mismatch and verdict.elements
    ):
        is_bad = False
    return Retest(executor.version(trial.target), verdict, is_bad)


def _other_cases(archive: Path, given: GivenCase) -> list[tuple[str, AnyCase]]:
    """Read the failing cases that a bundle holds beside the smallest one."""
    unzip(archive, folder := archive.parent / "unpacked")
    names = (name for name in ("ordinary", "unreduced") if (folder / name).is_dir())
    return [(name, form_of(given.case).read(folder / name)) for name in names]


def _still_fails(executor: Executor, given: GivenCase, trial: AnyTrial, name: str) -> Retest | None:
    """Retest another case of a bug. It may hold other bugs, so the culprit must cure it."""
    found, culprit = retest(executor, given, trial), (given.bug or {}).get("culprit")
    if not found.is_bad or (culprit and judge(executor, trial.without(culprit)).kind.is_bug):
        return None
    detail = f"the smallest case passes, but the {name} one does not: {found.verdict.detail}"
    return replace(found, verdict=replace(found.verdict, detail=detail))


def recheck_bug(
    executor: Executor, store: "BugStore", record: Record, python: str | None, device: str | None
) -> dict[str, Any]:
    """Retest a stored bug and update its status. Returns its entry in the command's JSON."""
    result = {"id": record.id, "compiler": record.summary["compiler"], "status": record.status}
    result |= {"version": "", "verdict": None, "present": None}
    try:
        with tempfile.TemporaryDirectory() as scratch:
            given = open_archive(archive := store.download(record, Path(scratch)))
            others = _other_cases(archive, given)
        (trial,) = given.trials([], python, device)
        target = replace(trial.target, label=f"{trial.target.name} on {trial.target.device}")
        found = retest(executor, given, trial := replace(trial, target=target))
        if found.is_bad is False:
            failures = (
                _still_fails(executor, given, trial.on(case), name) for name, case in others
            )
            found = next(filter(None, failures), found)
    except UserError as error:
        return result | {"detail": str(error)}
    status = record.status
    if found.is_bad:
        status = record.status_after_failure([found.version])
    elif found.is_bad is False and target.device == record.summary["device"]:
        status = record.status_after_pass(found.version)
    if status != record.status and store.conclude(record, status, found.version):
        result["status"] = status
    verdict = {"verdict": str(found.verdict.kind), "detail": found.verdict.detail}
    return result | verdict | {"version": found.version, "present": found.is_bad}
