"""Run a campaign from start to end: check the set-up, start Ray, drive, and sum up."""

import asyncio
import signal
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from rich.console import Console

from campaign.cluster import connect
from campaign.config import Config
from campaign.driver import Driver
from campaign.ledger import Ledger
from campaign.mirror import Mirror
from campaign.progress import Display
from campaign.staff import Machines, Staff
from campaign.tally import Tally
from campaign.worker import Worker
from compilers.registry import default_targets, installed_targets, require_installed
from compilers.trial import Target
from dashboards.location import Location
from dashboards.rows import Row
from dashboards.tables import counted, printable
from graphs.case import Case

_REFRESH_SECONDS = 0.5


@dataclass(frozen=True)
class Result:
    campaign: str
    rows: Sequence[Row]
    tallies: Mapping[str, Tally]
    problems: Sequence[str]  # a compiler could test nothing, or findings are not on disk
    untracked: str  # why MLflow is behind the journal
    interrupted: bool


def choose_targets(config: Config, *, local: bool) -> list[Target]:
    """On a cluster, the workers will say what they have."""
    if config.compilers is None:
        return installed_targets() if local else default_targets()
    targets = [compiler.target() for compiler in config.compilers]
    if local:
        for target in targets:
            require_installed(target)
    return targets


def run_campaign(
    config: Config,
    targets: Sequence[Target],
    seeds: Sequence[Case],
    ledger: Ledger,
    location: Location,
    address: str | None,
    console: Console,
) -> Result:
    campaign = ledger.journal.id
    console.print(printable(f"Campaign {campaign}: {'joining' if address else 'starting'} Ray"))
    with connect(address) as cluster, Display(console, ledger, config) as display:
        spawn = partial(cluster.start, Worker, config, cluster.share(seeds))
        staff = Staff(Machines(cluster.free, spawn), targets, config.workers)
        labels, workers = ", ".join(t.label for t in targets), sum(p.size for p in staff.pools)
        console.print(printable(f"Hunting in {labels} with {counted(workers, 'worker')}"))
        if workers > staff.cpus:
            display.warn(f"Ray has {staff.cpus:g} free CPUs; the other workers wait for more")
        mirror, driver = Mirror(location, ledger, config, targets), Driver(config, ledger, staff)
        asyncio.run(_drive(driver, mirror, display, ledger, config))
    rows = mirror.finish(driver.unfinished, interrupted=driver.interrupted)
    tallies = {target.label: ledger.progress.tallies[target.label] for target in targets}
    if config.compilers is None and any(tally.tested for tally in tallies.values()):
        tallies = {label: t for label, t in tallies.items() if t.seconds}  # the installed ones
    problems = [
        f"{label} tested nothing: {driver.why_idle(label)}"
        for label, tally in tallies.items()
        if not tally.tested and (label in driver.problems or not driver.interrupted)
    ]
    if driver.has_given_up:
        problems.append(f"it ended early, since its workers failed; go on with --resume {campaign}")
    if ledger.problem:
        problems.append(f"{ledger.problem}; make room, then go on with --resume {campaign}")
    return Result(campaign, rows, tallies, problems, mirror.problem, driver.interrupted)


async def _drive(
    driver: Driver, mirror: Mirror, display: Display, ledger: Ledger, config: Config
) -> None:
    """Signal handlers are installed only now, because `ray.init` replaces them."""
    loop = asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(number, driver.interrupt)
    driving = asyncio.create_task(driver.run())
    while not driving.done():
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.shield(driving), _REFRESH_SECONDS)
        mirror.update()
        for bug in [bug for bug in driver.casework.new if bug.id not in ledger.unsaved]:
            driver.casework.new.remove(bug)
            if bug.id in mirror.entries:
                display.announce(bug)
        display.refresh(driver.casework, len(mirror.bugs))
        warnings, driver.warnings = driver.warnings, []
        warnings += [f"{mirror.problem}. The campaign goes on, into its journal."] * bool(
            mirror.problem
        )
        warnings += [f"{ledger.problem}. Findings wait in memory."] * bool(ledger.problem)
        for warning in (*warnings, *(driver.problems.values() if config.compilers else ())):
            display.warn(warning)
    driving.result()
