"""Drive a campaign with real workers and compilers, but in threads, which start faster than Ray."""

import asyncio
import pickle

from campaign.config.loading import load_config
from campaign.driver import Driver
from campaign.driver.journal import Journal
from campaign.driver.state import CampaignState
from campaign.driver.workers import Machines, WorkerPool
from campaign.worker import Worker


class ThreadWorker:
    def __init__(self, config):
        self.worker = Worker(config)

    async def call(self, method, *args):
        """Values are copied both ways, as between machines."""
        args = pickle.loads(pickle.dumps(args))
        result = await asyncio.to_thread(getattr(self.worker, method), *args)
        return pickle.loads(pickle.dumps(result))

    def dismiss(self):
        self.worker.close()


def drive(home, workers=1, **settings):
    """Return the state at the campaign's end."""
    config, state = load_config(None, base=settings), CampaignState(Journal.create(home))
    machines = Machines(lambda: (workers, workers), lambda gpus: ThreadWorker(config))
    pool = WorkerPool(machines, [compiler.target() for compiler in config.compilers], workers)
    try:
        asyncio.run(Driver(config, state, pool).run())
    finally:
        state.journal.close()
        for worker in pool.workers:
            worker.remote.dismiss()
    assert state.faults == []
    return state
