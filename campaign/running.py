"""Run a campaign from start to end: check the set-up, start Ray, drive, and sum up."""

import asyncio
import signal
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from rich.console import Console

from campaign.cluster import connect
from campaign.config import Config
from campaign.driver import Driver
from campaign.ledger import Ledger
from campaign.mirror import Mirror
from campaign.pools import plan_pools
from campaign.progress import Display
from campaign.tally import Tally
from compilers.registry import BUILT_IN, installed_targets, require_installed
from compilers.trial import Target
from dashboards.bundle import summary
from dashboards.location import Location
from dashboards.tables import Row, counted, printable
from graphs.case import Case

_REFRESH_SECONDS = 0.5


@dataclass(frozen=True)
class Result:
    campaign: str
    rows: Sequence[Row]
    tallies: Mapping[str, Tally]
    untested: Sequence[str]  # why a compiler could test nothing
    untracked: str  # why MLflow is behind the journal
    interrupted: bool


def choose_targets(config: Config, *, local: bool) -> list[Target]:
    """On a cluster, the workers will say what they have."""
    if config.compilers is None:
        return installed_targets() if local else [Target.named(name) for name in BUILT_IN]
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
    with connect(address) as cluster, Display(console, ledger, config.budget) as display:
        pools = plan_pools(targets, config.workers, cluster.cpus, cluster.gpus)
        workers = [
            (pool, cluster.spawn(pool, config, seeds)) for pool in pools for _ in range(pool.size)
        ]
        labels = ", ".join(target.label for target in targets)
        console.print(printable(f"Hunting in {labels} with {counted(len(workers), 'worker')}"))
        if len(workers) > max(cluster.cpus, 1):
            display.warn(f"Ray has {cluster.cpus:g} free CPUs; the other workers wait for more")
        mirror = Mirror(location, ledger)
        driver = Driver(config, ledger, workers, display.announce)
        asyncio.run(_drive(driver, mirror, display, warn_missing=config.compilers is not None))
    mirror.finish(interrupted=driver.interrupted)
    tallies = {target.label: ledger.progress.tallies[target.label] for target in targets}
    if config.compilers is None and any(tally.tested for tally in tallies.values()):
        tallies = {label: t for label, t in tallies.items() if t.seconds}  # the installed ones
    reason = "the budget ended first; raise it" if driver.seats else "Ray had no room for a worker"
    untested = [
        f"{label} tested nothing: {driver.problems.get(label, reason)}"
        for label, tally in tallies.items()
        if not tally.tested and (label in driver.problems or not driver.interrupted)
    ]
    return Result(
        campaign, _rows(ledger, mirror), tallies, untested, mirror.problem, driver.interrupted
    )


async def _drive(driver: Driver, mirror: Mirror, display: Display, *, warn_missing: bool) -> None:
    """Signal handlers are installed only now, because `ray.init` replaces them."""
    loop = asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(number, driver.interrupt)
    driving = asyncio.create_task(driver.run())
    while not driving.done():
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.shield(driving), _REFRESH_SECONDS)
        mirror.update()
        display.refresh(driver.casework)
        display.warn(
            mirror.problem and f"{mirror.problem}. The campaign goes on, into its journal."
        )
        for problem in driver.problems.values() if warn_missing else ():
            display.warn(problem)
    driving.result()


def _rows(ledger: Ledger, mirror: Mirror) -> list[Row]:
    """The store may know a bug under an older id, and two of this campaign's as one."""
    rows: dict[str, Row] = {}
    for key, entry in ledger.entries.items():
        row = mirror.rows.get(key) or Row.of(summary(entry.bug), hits=0, status="new", new=True)
        earlier = rows[row.id].hits if row.id in rows else 0
        rows[row.id] = replace(row, hits=earlier + entry.hits)
    return list(rows.values())
