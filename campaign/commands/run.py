"""Run a campaign from start to end: check the set-up, start Ray, drive, and sum up."""

import asyncio
import signal
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from campaign.cluster import connect
from campaign.commands.focus import focused_targets
from campaign.config.loading import load_config
from campaign.config.schema import Config
from campaign.driver import Driver
from campaign.driver.display import CampaignDisplay
from campaign.driver.journal import Journal
from campaign.driver.overview import missed_focus
from campaign.driver.reporter import Reporter
from campaign.driver.state import CampaignState
from campaign.driver.workers import Machines, WorkerPool
from campaign.gate import junit
from campaign.gate.baseline import read_baseline
from campaign.home import home
from campaign.job import out_of_job_folder
from campaign.logs import log, log_to_file
from campaign.worker import Worker
from campaign.worker.seeds import bug_seeds, model_seeds
from campaign.worker.stats import TargetStats
from compilers.registry import default_targets, installed_targets, require_installed
from compilers.trial import Target
from dashboards.store.location import Location, redacted
from dashboards.store.sync import require_access
from dashboards.table.rows import Row, ordered
from graphs.wording import counted
from rewriters.rules import all_rules

_REFRESH_SECONDS = 0.5


@dataclass(frozen=True)
class CampaignResult:
    """What a campaign has found and counted by its end, and what went wrong."""

    config: Config
    location: Location
    state: CampaignState
    rows: Sequence[Row]
    stats: Mapping[str, TargetStats]
    problems: Sequence[str]  # a compiler could test nothing, or findings are not on disk
    gaps: Sequence[str]  # why a campaign without new bugs is no all-clear
    untracked: str  # why MLflow is behind the journal
    interrupted: bool


def run_campaign(
    path: Path | None, overrides: Sequence[str], resume: str | None, address: str | None
) -> CampaignResult:
    """Run a new campaign from a config file, or go on with the one whose id is `resume`."""
    state = CampaignState(Journal.reopen(home(), resume)) if resume else None
    config = load_config(path, overrides, base=state and dict(state.config))
    all_rules()  # a plug-in that does not load is reported now, and not by every worker
    tracking = config.tracking
    location = Location.resolve(tracking.uri, tracking.experiment, home(), tracking.artifacts)
    if not resume:  # which has findings to finish, whatever the store says
        require_access(location)
    baseline = read_baseline(Path(config.baseline)) if config.baseline else ()
    if config.junit:
        junit.require_writable(Path(config.junit))
    targets = focused_targets(config, _choose_targets(config, local=not address))
    seeds = model_seeds(Path(config.corpus), config.graph.scope()) if config.corpus else []
    seeds += [] if config.repeatable else bug_seeds(home())
    state = state or CampaignState(Journal.create(home()))
    config = out_of_job_folder(config, state.journal.folder)
    stored = config.model_dump(mode="json")
    stored["tracking"]["uri"] = config.tracking.uri and redacted(config.tracking.uri)
    state.start(stored)
    log_to_file(state.journal.folder / "campaign.log")
    log.info("Campaign %s: %s Ray", state.journal.id, "joining" if address else "starting")
    log.info("Results go to %s, experiment %s", location.uri, location.experiment)
    with connect(address) as cluster, CampaignDisplay(state.progress, config.budget) as display:
        spawn = partial(cluster.start, Worker, config, cluster.share(seeds))
        machines = Machines(cluster.free, spawn, lambda: cluster.can_grow, cluster.free_gpus_beside)
        pool = WorkerPool(machines, targets, config.workers)
        labels, workers = ", ".join(t.label for t in targets), sum(g.size for g in pool.groups)
        log.info("Hunting in %s with %s", labels, counted(workers, "worker"))
        if pool.is_growing:
            log.info("The cluster is too small for that, so its autoscaler is asked for more nodes")
        elif workers > pool.cpus:
            log.warning("Ray has %g free CPUs; the other workers wait for more", pool.cpus)
        reporter = Reporter(location, state, config, targets, baseline)
        driver = Driver(config, state, pool)
        asyncio.run(_drive(driver, reporter, display, state, config))
    rows = reporter.finish(driver.unfinished, interrupted=driver.interrupted)
    stats = {target.label: state.progress.stats[target.label] for target in targets}
    if config.compilers is None and any(s.tested for s in stats.values()):
        stats = {label: s for label, s in stats.items() if s.seconds}  # the installed ones
    problems = [
        f"{label} tested nothing: {driver.why_idle(label)}"
        for label, s in stats.items()
        if not s.tested and (label in driver.problems or not driver.interrupted)
    ]
    advice = f"go on with --resume {state.journal.id}"
    if driver.has_given_up:
        problems.append(f"it ended early, since its workers failed; {advice}")
    if state.problem:
        problems.append(f"{state.problem}; make room, then {advice}")
    log.debug("The campaign has ended: %s", "; ".join(problems) or "no problems")
    gaps = [*missed_focus(state.progress, config.focus.names), *_unconfirmed(config, rows)]
    if config.junit:
        bugs, suspects = ordered(rows)
        tested = {label: s.tested for label, s in stats.items()}
        junit.write_campaign(Path(config.junit), tested, bugs + suspects, [*problems, *gaps])
    ending = problems, gaps, reporter.sync.problem, driver.interrupted
    return CampaignResult(config, location, state, rows, stats, *ending)


def _unconfirmed(config: Config, rows: Sequence[Row]) -> list[str]:
    ids = ", ".join(row.id for row in rows if row.doubt and row.builds and row.new)
    return (
        [f"these suspects pass on {config.against}, and may be regressions: {ids}"] if ids else []
    )


def _choose_targets(config: Config, *, local: bool) -> list[Target]:
    """List the targets. On a cluster, the workers will say which of them they have."""
    if config.compilers is None:
        return installed_targets() if local else default_targets()
    targets = [compiler.target() for compiler in config.compilers]
    for target in targets if local else ():
        require_installed(target)
    return targets


async def _drive(
    driver: Driver, reporter: Reporter, shown: CampaignDisplay, state: CampaignState, config: Config
) -> None:
    """Run the driver, and meanwhile keep the store and the display up to date."""

    def interrupt() -> None:
        """Say at once how to go on, since `ray job stop` kills the driver three seconds later."""
        log.info("Stopping. To go on: tensorhunt run --resume %s", state.journal.id)
        driver.interrupt()

    for number in (signal.SIGINT, signal.SIGTERM):  # only now, since `ray.init` replaces handlers
        asyncio.get_running_loop().add_signal_handler(number, interrupt)
    driving, queue = asyncio.create_task(driver.run()), driver.queue
    while not driving.done():
        await asyncio.wait([driving], timeout=_REFRESH_SECONDS)
        reporter.update()
        for key in [key for key in queue.unannounced if key not in state.bundles.unsaved]:
            queue.unannounced.remove(key)
            if key in reporter.reported:
                shown.announce(state.bugs[key])
        shown.show(queue, len(reporter.bugs))
        if reporter.sync.problem:
            log.warning("%s. The campaign goes on, into its journal.", reporter.sync.problem)
        if state.problem:
            log.warning("%s. Findings wait in memory.", state.problem)
        for problem in driver.problems.values() if config.compilers else ():
            log.warning(problem)
    driving.result()
