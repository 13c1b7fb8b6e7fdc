"""Reduce or explain a user's case on this machine, without Ray."""

import asyncio
import math
import time
import traceback
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from tensorhunt.campaign.logs import log, steps
from tensorhunt.commands.check import check, require_fault_of_compiler
from tensorhunt.commands.progress import ReductionProgress, on_interrupt
from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.registry import adapter_for, default_targets, why_missing
from tensorhunt.compilers.sandbox import BrokenTarget
from tensorhunt.compilers.trial import AnyTrial, Target
from tensorhunt.dashboards.bundle.reproducer import runnable_draft, runnable_reproducer
from tensorhunt.dashboards.bundle.writing import write_bundle, write_case
from tensorhunt.dashboards.migration import earlier_signatures
from tensorhunt.dashboards.store.location import Location, redacted
from tensorhunt.dashboards.store.records import Sighting
from tensorhunt.functions.case import FunctionCase
from tensorhunt.graphs.errors import UserError
from tensorhunt.reducers.faults import unfinished
from tensorhunt.reducers.investigation import Investigation
from tensorhunt.reducers.plan import Plan
from tensorhunt.reducers.pool import ExecutorPool, local_pool
from tensorhunt.rewriters.formulas import class_name
from tensorhunt.triage.findings import Bug, Finding, make_finding, symptom
from tensorhunt.triage.function.pieces.alone import module_alone
from tensorhunt.triage.oracle.contrast import Divergence
from tensorhunt.triage.oracle.verdicts import Verdict
from tensorhunt.triage.registry import form_of, judge
from tensorhunt.workarounds.pages import passing_original, small_workaround
from tensorhunt.workarounds.simpler import simpler_variants

# The verdict, and the bugs: first the case's own, then the others that its reduction met.
Investigated = tuple[Verdict, list[Bug]]

_plan = partial(
    Plan,
    simpler=simpler_variants,
    name_formula=class_name,
    reproducer=runnable_reproducer,
    draft=runnable_draft,
    interruptions=(BrokenTarget,),
)


def explain_locally(trial: AnyTrial, jobs: int = 1) -> Investigated:
    """Investigate a case without reducing it, so that the explanation names the user's nodes."""
    with local_pool(Executor, jobs) as pool:
        return asyncio.run(_investigate(pool, trial, _plan(reduce=False, all_sites=True)))


def reduce_locally(
    trial: AnyTrial, jobs: int = 1, *, rewrite: bool = False, seconds: float = math.inf
) -> Investigated:
    """Reduce and explain a case. After `seconds` or Ctrl-C, the smallest so far is kept."""
    plan = _plan(
        equivalent=small_workaround,
        witnesses=_installed_witnesses,
        until_majority=True,
        on_progress=ReductionProgress(trial.case.unit),
    )
    with local_pool(Executor, jobs) as pool:
        return asyncio.run(_investigate(pool, trial, plan, rewrite, time.monotonic() + seconds))


def divergence_as_found(bug: Bug) -> Divergence | None:
    """Find the user's own line for a reduced function, whose explanation has the reduced one's."""
    trial, verdict = bug.finding.trial, bug.finding.verdict
    if not isinstance(trial.case, FunctionCase) or bug.fault:
        return None
    steps.info("Looking for the line in your code")
    with Executor() as executor:
        return form_of(trial.case).first_divergence(executor, trial, verdict)


async def _investigate(
    pool: ExecutorPool, given: AnyTrial, plan: Plan, rewrite: bool = False, until: float = math.inf
) -> Investigated:
    checking = asyncio.ensure_future(pool.run(check, given, rewrite=rewrite))
    await asyncio.sleep(0)  # for it to take its executor
    pool.warm_up(judge, given)
    trial, verdict = await checking
    if not verdict.kind.is_bug:
        return verdict, []
    require_fault_of_compiler(verdict)
    if isinstance(trial.case, FunctionCase):
        trial, verdict = await pool.run(module_alone, trial.on(trial.case), verdict, judge)
    started: list[Investigation] = []

    async def run(finding: Finding, plan: Plan) -> Bug:
        started.append(Investigation(pool, finding, plan))
        started[-1].hurry(until)
        return await started[-1].run()

    def wind_up() -> None:
        nonlocal until
        until = time.monotonic()
        for investigation in started:
            investigation.hurry(until)

    if plan.reduce:
        on_interrupt(wind_up)
    bugs = [await run(finding := await pool.run(_finding, trial, verdict), plan)]
    if plan.reduce and trial.case.rules and not bugs[0].equivalent:
        # It has shrunk past what rewriting showed, so shrink it again beside its original.
        pair = await run(finding, replace(plan, as_pair=True, equivalent=passing_original))
        bugs = [pair, *bugs] if pair.equivalent else bugs
    for stray in await started[0].strays():
        for bug in bugs:
            plan.known.add(bug.id, bug.signatures, causes=bug.causes)
        other = await run(stray, plan)
        if not (started[-1].duplicate_of or plan.known.matches(other.signatures)):
            bugs.append(other)
    for trace in (trace for investigation in started for trace in investigation.faults):
        log.warning("%s", redacted(trace).rstrip())
    fault = next(filter(None, (investigation.bug.fault for investigation in started)), "")
    return bugs[0].verdict, [replace(bugs[0], fault=fault), *bugs[1:]]


def _finding(executor: Executor, trial: AnyTrial, verdict: Verdict) -> Finding:
    """If the search for the failure's place raises, go without. Explaining reports that fault."""
    with suppress(Exception):
        return make_finding(executor, trial, verdict)
    return Finding(trial, verdict, symptom(trial, verdict, ""), executor.version(trial.target))


def _installed_witnesses(bug: Bug) -> list[Target]:
    others = (other for other in default_targets() if other.name != bug.trial.target.name)
    return [t for t in others if adapter_for(t.name).takes(bug.trial.case) and not why_missing(t)]


def write_result(bug: Bug, folder: Path) -> None:
    """Write a bug's bundle. If tensorhunt fails at that, write its case, and raise `UserError`."""
    try:
        write_bundle(bug, folder)
    except OSError as error:
        error.filename = error.filename or str(folder)  # a write to a full disk names no file
        raise
    except Exception as error:
        log.warning("%s", traceback.format_exc().rstrip())
        write_case(bug.trial.case, folder)
        problem = unfinished("writing the bundle", error)
        raise UserError(f"{problem}. {folder} holds the smallest case so far") from error


def track_bundle(bug: Bug, bundle: Path, location: Location) -> str:
    """Store a bug in MLflow, and return the id that it has there."""
    from tensorhunt.dashboards.store.tracking import BugStore, Experiment

    occasion = f"reduce-{time.strftime('%Y%m%d-%H%M%S')}"
    sighting = Sighting(occasion, bundle, 1, bug.signatures, [bug.finding.version], bug.causes)
    sighting = replace(sighting, earlier_signatures=earlier_signatures(bug))
    row = BugStore(Experiment(location, create=True)).save(sighting)
    return row.id if row else bug.id
