"""Put what is known of a failure together into the likeliest sites."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.trial import AnyTrial
from tensorhunt.graphs.forms import AnyCase
from tensorhunt.runner.sites import Frame, Site
from tensorhunt.triage.diagnose.explanation import Explanation
from tensorhunt.triage.oracle.verdicts import Verdict
from tensorhunt.triage.registry import form_of
from tensorhunt.triage.sites.edits import Edit
from tensorhunt.triage.sites.errors import (
    is_refused_argument,
    raising_frames,
    site_in_message,
    site_of_crash,
)
from tensorhunt.triage.sites.lines import ranked_sites
from tensorhunt.triage.sites.neighbours import record_spectrum

_CALLED = re.compile(r"(\w{3,})\(")
_MOST_SITES = 3
_MOST_OPERATIONS = 200  # of a case whose lines are recorded, which slows a compile down


@dataclass(frozen=True)
class Clues:
    """What an investigation has found out before it looks for the sites."""

    explanation: Explanation
    culprit: Sequence[str]
    edit: Edit | None
    passing: Sequence[AnyCase]  # the reduction's latest candidates that pass

    def functions_of(self, passes: Iterable[str]) -> list[Frame]:
        return [frame for name in passes for frame in self.explanation.trace.frames.get(name, ())]


def find_sites(
    executor: Executor, trial: AnyTrial, verdict: Verdict, clues: Clues, is_thorough: bool
) -> tuple[Site, ...]:
    """List the likeliest sites, each in another function.

    What has damaged a program comes before the check that has then objected to it. Lines are
    ranked if there is no other evidence, or in a thorough search, to fill the list.
    """
    name, failure = trial.target.name, verdict.failure
    adapter = adapter_for(name)
    edited = [clues.edit.frame.site("edit")] if clues.edit else []
    of_culprit = [] if edited else _of_culprit(name, clues)  # it only leads to the edit
    stack = raising_frames(failure, name) if failure else []
    raised = [frame.site("raised") for frame in stack]
    if failure and is_refused_argument(failure, name):  # so the culprit has passed it
        own = {site.outermost for site in of_culprit}
        raised.sort(key=lambda site: site.outermost not in own)
    backtrace = clues.explanation.backtrace
    named = failure and (site_in_message(failure, name) or site_of_crash(backtrace))
    if named and named.file and named.file in (site.file for site in of_culprit):
        return (named,)
    known = _distinct([*edited, *raised[:1], *of_culprit[:2], *([named] if named else [])])
    is_native = clues.explanation.stage in adapter.native_stages or (
        adapter.has_native_passes and of_culprit
    )
    has_enough = len(known) >= (_MOST_SITES if is_thorough else 1)
    ran = [] if is_native or has_enough else _by_lines(executor, trial, verdict, clues)
    return _distinct([*known, *(frame.site("raised") for frame in stack[:1]), *ran])[:_MOST_SITES]


def _of_culprit(compiler: str, clues: Clues) -> list[Site]:
    """List the functions of the culprit, or name it if it is native code."""
    adapter = adapter_for(compiler)
    causes = [name for name in clues.culprit if not adapter.only_exposes(name)]
    if adapter.has_native_passes:
        return [Site(adapter.file_of_pass(name), name, None, "culprit") for name in causes]
    frames = clues.functions_of(causes if len(causes) == 1 else ())  # several only hide a fault
    return [frame.site("culprit") for frame in frames if adapter.own_code.has(frame)]


def _by_lines(executor: Executor, trial: AnyTrial, verdict: Verdict, clues: Clues) -> list[Site]:
    code, operations = adapter_for(trial.target.name).own_code, trial.case.operations
    if not code.is_declared or len(operations) > _MOST_OPERATIONS:
        return []
    stage = clues.explanation.stage if trial.case.form == "function" else ""
    of_culprit = [name.rpartition("aten.")[2] for name in clues.culprit if "aten." in name]
    words = of_culprit or _unusual_words(trial.case)
    spectrum = record_spectrum(executor, trial, stage, clues.culprit, clues.passing, words)
    functions = [*clues.functions_of(clues.culprit), *([clues.edit.frame] if clues.edit else ())]
    raises = verdict.failure.raises if verdict.failure else ()
    stack = [frame for raised in raises for frame in raised.frames]
    return ranked_sites(spectrum, code, words, culprit=functions, stack=stack)


def _unusual_words(case: AnyCase) -> list[str]:
    """List the operators, classes and functions that a case names, and an ordinary one does not."""

    def words(of: AnyCase | None) -> set[str]:
        return {*_CALLED.findall(str(of)), *(op.op for op in of.operations)} if of else set()

    return sorted(words(case) - words(form_of(case).ordinary_case(case)))


def _distinct(sites: Iterable[Site]) -> tuple[Site, ...]:
    first: dict[tuple[str, str], Site] = {}
    for site in sites:
        first.setdefault(site.outermost, site)
    return tuple(first.values())
