"""Put what is known of a failure together into the likeliest sites."""

from collections.abc import Iterable, Sequence

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.trial import AnyTrial
from tensorhunt.graphs.forms import AnyCase
from tensorhunt.runner.sites import Site
from tensorhunt.triage.diagnose.explanation import Explanation
from tensorhunt.triage.oracle.verdicts import Verdict
from tensorhunt.triage.sites.edits import Edit
from tensorhunt.triage.sites.errors import raising_frames, site_in_message, site_of_crash
from tensorhunt.triage.sites.lines import ranked_sites
from tensorhunt.triage.sites.neighbours import record_spectrum

MOST_SITES = 3
_MOST_OPERATIONS = 200  # of a case whose lines are recorded, which slows a compile down


def find_sites(
    executor: Executor,
    trial: AnyTrial,
    verdict: Verdict,
    explanation: Explanation,
    culprit: Sequence[str],
    edit: Edit | None,
    passing: Sequence[AnyCase],
) -> tuple[Site, ...]:
    """List the likeliest sites, each in another function.

    What has damaged a program comes before the check that has then objected to it.
    """
    name, failure = trial.target.name, verdict.failure
    adapter, code = adapter_for(name), adapter_for(name).own_code
    edited = [edit.frames[0].site("omitted")] if edit else []
    frames = (frame for step in culprit for frame in explanation.trace.frames.get(step, ()))
    of_culprit = [frame.site("omitted") for frame in frames if code.has(frame)]
    if adapter.has_native_passes:
        causes = (step for step in culprit if not adapter.only_exposes(step))
        of_culprit = [Site(adapter.file_of_pass(step), step, None, "omitted") for step in causes]
    raised = [frame.site("raised") for frame in raising_frames(failure, name)] if failure else []
    named = failure and (site_in_message(failure, name) or site_of_crash(explanation.backtrace))
    if named and named.file and named.file in (site.file for site in of_culprit):
        return (named,)
    known = _distinct([*edited, *raised[:1], *of_culprit[:2], *([named] if named else [])])
    is_native = explanation.stage in adapter.native_stages or (
        adapter.has_native_passes and bool(of_culprit)
    )
    ran: list[Site] = []
    if len(known) < MOST_SITES and code.is_declared and not is_native:
        if len(trial.case.operations) <= _MOST_OPERATIONS:
            stage = explanation.stage if trial.case.form == "function" else ""
            spectrum = record_spectrum(executor, trial, stage, culprit, passing)
            ran = ranked_sites(spectrum, code, (op.op for op in trial.case.operations))
    return _distinct([*known, *ran[:1], *raised, *ran])[:MOST_SITES]


def _distinct(sites: Iterable[Site]) -> tuple[Site, ...]:
    first: dict[tuple[str, str], Site] = {}
    for site in sites:
        first.setdefault(site.outermost, site)
    return tuple(first.values())
