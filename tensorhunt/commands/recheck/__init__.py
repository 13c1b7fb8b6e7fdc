"""Run a stored bug again, on another release of its compiler."""

import os
import shlex
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from time import time
from typing import TYPE_CHECKING, Any

from tensorhunt.commands.check import check
from tensorhunt.commands.inputs import GivenCase, open_bundle
from tensorhunt.commands.recheck.fixes import why_no_fix
from tensorhunt.commands.recheck.releases import LatestReleases
from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.sandbox.scratch import scratch_folder
from tensorhunt.compilers.trial import AnyTrial
from tensorhunt.dashboards.bundle.reading import UNREDUCED, unzip
from tensorhunt.dashboards.migration import earlier_complaint
from tensorhunt.dashboards.statuses import OPEN
from tensorhunt.dashboards.store.location import TrackingError
from tensorhunt.dashboards.store.records import Occurrence, Record
from tensorhunt.graphs.case import Case
from tensorhunt.graphs.errors import UserError
from tensorhunt.graphs.forms import AnyCase
from tensorhunt.triage.oracle.verdicts import Kind, Verdict
from tensorhunt.triage.registry import form_of, judge

if TYPE_CHECKING:
    from tensorhunt.dashboards.store.tracking import BugStore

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
        is_bad = not bug or _is_same_bug(executor, tried, verdict, bug) or None
    elif verdict.kind is Kind.OK or (
        bug and not Kind(bug["verdict"]).is_mismatch and verdict.elements
    ):
        is_bad = False
    if is_bad and bug and given.setup:
        advice = f"this is with the stored {given.setup}; try yours with `check ID --setup`"
        verdict = replace(verdict, detail=f"{verdict.detail}; {advice}")
    needed = (bug or {}).get("environment", {})  # which a store must not set for us
    if is_bad is False and (unset := [f"{n}={v}" for n, v in needed.items() if os.getenv(n) != v]):
        detail = f"it passes, but it was found with {shlex.join(unset)}; set that and try again"
        is_bad, verdict = None, replace(verdict, detail=detail)
    return Retest(executor.version(trial.target), verdict, is_bad)


def _is_same_bug(
    executor: Executor, trial: AnyTrial, verdict: Verdict, bug: Mapping[str, Any]
) -> bool:
    """Whether a stored bug's own case, run on another release, fails for the stored reason.

    Releases word an error differently, so it also counts if the stored culprit is behind it.
    """
    kind, culprit = Kind(bug["verdict"]), bug["culprit"]
    if kind.is_mismatch or verdict.kind.is_mismatch:
        return kind.is_mismatch == verdict.kind.is_mismatch
    wordings = ("", verdict.complaint, earlier_complaint(verdict))
    if verdict.kind is kind and bug["complaint"] in wordings:
        return True
    return bool(culprit) and not judge(executor, trial.without(culprit)).kind.is_bug


@dataclass(frozen=True)
class Recheck:
    """Retests the bugs of a store and updates their statuses, as one `recheck` command asks."""

    executor: Executor
    store: "BugStore"
    python: str | None = None
    device: str | None = None
    latest: LatestReleases | None = None  # if given, it provides the interpreters
    may_run: Callable[[Record], bool] = lambda record: False  # code that this home did not write
    flags: Sequence[str] = ()  # that repeat the command, for advice

    def run(self, record: Record) -> dict[str, Any]:
        """Retest one bug. Returns its entry in the command's JSON."""
        result = {"id": record.id, "compiler": record.summary["compiler"], "status": record.status}
        result |= {"version": "", "verdict": None, "present": None, "note": ""}
        try:
            given, others = self._open(record)
            # A warm sandbox has the limits of an earlier bug, and more room might pass for a fix.
            is_limited = (given.bug or {})["verdict"] in ("timeout", "crash")
            with Executor() if is_limited else nullcontext(self.executor) as executor:
                return result | self._retest(executor, record, given, others)
        except UserError as error:
            return result | {"detail": str(error)}

    def _open(self, record: Record) -> tuple[GivenCase, dict[str, AnyCase]]:
        """Read a bug's smallest case and its other failing ones, if they may be run."""
        bundles = self.store.bundles
        with scratch_folder() as scratch:  # the question to the user may stay open long
            archives = [bundles.download(record, scratch)]
            unzip(archives[0], folder := scratch / "bundle")
            if as_found := bundles.download_unreduced(record, scratch):
                archives.append(as_found)
                unzip(as_found, folder)
            given = open_bundle(folder, record.id)
            is_data = given.case.form == Case.form and not given.setup
            is_safe = is_data or all(a in bundles.own for a in archives)
            if not (is_safe or self.may_run(record)):
                command = shlex.join(["tensorhunt", "recheck", record.id, *self.flags])
                raise UserError(f"it holds code that this home did not write; to run it: {command}")
            names = (name for name in ("ordinary", UNREDUCED) if (folder / name).is_dir())
            return given, {name: form_of(given.case).read(folder / name) for name in names}

    def _retest(
        self, executor: Executor, record: Record, given: GivenCase, others: dict[str, AnyCase]
    ) -> dict[str, Any]:
        bug, name = given.bug or {}, given.one_compiler([])
        device = given.device_for(name, self.device)
        latest = self.latest.of(name, device) if self.latest else None
        (trial,) = given.trials([], latest.python if latest else self.python, device)
        trial = replace(trial, target=replace(trial.target, label=f"{name} on {device}"))
        found = retest(executor, given, trial)
        if found.is_bad is False:
            failures = (_still_fails(executor, given, trial.on(c), n) for n, c in others.items())
            found = next(filter(None, failures), found)
        status, notes = record.status, []
        if latest and found.is_bad is not None:
            notes.append(latest.outcome(found.version, found.is_bad))
            if device == bug["device"]:
                self.store.note_latest(record, notes[0])
        if found.is_bad:
            status = record.status_after_failure([found.version])
            if device == bug["device"]:
                seen = Occurrence(executor.sandbox(trial.target).machine, time())
                with suppress(TrackingError):  # the store may be read-only
                    self.store.note_failure(record, found.version, seen)
        elif found.is_bad is False and status in OPEN:
            if why := why_no_fix(executor, trial.target, record, bug):
                notes.append(f"It stays {status}, since {why}.")
            else:
                status = "fixed"
        if status != record.status and not self.store.conclude(record, status, found.version):
            status = record.status
        result = {"verdict": str(found.verdict.kind), "detail": found.verdict.detail}
        result |= {"status": status, "version": found.version, "note": " ".join(notes)}
        return {**result, "present": found.is_bad}


def _still_fails(executor: Executor, given: GivenCase, trial: AnyTrial, name: str) -> Retest | None:
    """Retest another case of a bug. It may hold other bugs, so the culprit must cure it."""
    found, culprit = retest(executor, given, trial), (given.bug or {}).get("culprit")
    if not found.is_bad or (culprit and judge(executor, trial.without(culprit)).kind.is_bug):
        return None
    detail = f"the smallest case passes, but the {name} one does not: {found.verdict.detail}"
    return replace(found, verdict=replace(found.verdict, detail=detail))
