"""Run a stored bug again, on another release of its compiler."""

import tempfile
from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

from campaign.commands.check import check
from campaign.commands.inputs import GivenCase, open_archive
from campaign.logs import log
from compilers.executor import Executor
from compilers.registry import adapter_for
from compilers.releases import environment_folder, install, interpreter_in, newest_version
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


def install_release(name: str, version: str) -> str:
    """Return the Python of a compiler release's own environment, which is made if need be."""
    if not interpreter_in(folder := environment_folder(f"{name}-{version}")):
        log.info("Installing %s %s into %s", name, version, folder)
    return install(folder, adapter_for(name).release(version))


def recheck_on_latest(
    executor: Executor, store: "BugStore", records: Sequence[Record], device: str | None
) -> Generator[dict[str, Any], None, None]:
    """Recheck bugs on the newest release of each compiler, and note the outcome in their drafts."""
    pythons: dict[str, str | UserError] = {}
    for record in records:
        if (name := record.summary["compiler"]) not in pythons:
            try:
                package = adapter_for(name).release("0")[0].partition("==")[0]
                pythons[name] = install_release(name, newest_version(package))
            except UserError as error:
                pythons[name] = error
        if isinstance(python := pythons[name], UserError):
            yield not_rechecked(record, python)
            continue
        result = recheck_bug(executor, store, record, python, device)
        if result["present"] is not None and device in (None, record.summary["device"]):
            outcome = "It still fails in" if result["present"] else "It no longer fails in"
            release = f"{name} {result['version']}"
            store.note_latest(record, f"{outcome} {release}, the newest release on {date.today()}.")
        yield result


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


def not_rechecked(record: Record, why: object) -> dict[str, Any]:
    result = {"id": record.id, "compiler": record.summary["compiler"], "status": record.status}
    return result | {"version": "", "verdict": None, "present": None, "detail": str(why)}


def recheck_bug(
    executor: Executor, store: "BugStore", record: Record, python: str | None, device: str | None
) -> dict[str, Any]:
    """Retest a stored bug and update its status. Returns its entry in the command's JSON."""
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
        return not_rechecked(record, error)
    result, status = not_rechecked(record, ""), record.status
    if found.is_bad:
        status = record.status_after_failure([found.version])
    elif found.is_bad is False and target.device == record.summary["device"]:
        status = record.status_after_pass(found.version)
    if status != record.status and store.conclude(record, status, found.version):
        result["status"] = status
    verdict = {"verdict": str(found.verdict.kind), "detail": found.verdict.detail}
    return result | verdict | {"version": found.version, "present": found.is_bad}
