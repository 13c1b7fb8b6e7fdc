"""How fast campaigns go, each figure beside its baseline. `scaling` wants an idle machine."""

import argparse
import asyncio
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import partial
from itertools import cycle
from pathlib import Path
from unittest import mock

import psutil

from tensorhunt.campaign.cluster import connect
from tensorhunt.campaign.config.loading import load_config
from tensorhunt.campaign.driver import Driver
from tensorhunt.campaign.driver.journal import Journal
from tensorhunt.campaign.driver.state import CampaignState
from tensorhunt.campaign.driver.workers import Machines, WorkerPool
from tensorhunt.campaign.worker import Worker
from tensorhunt.campaign.worker.tasks import FuzzTask
from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.trial import Target


def campaign(home, *settings):
    """Its result, and the CPU seconds of all its processes from start to end."""
    command = [sys.executable, "-m", "tensorhunt", "run", *settings, "--json"]
    with tempfile.TemporaryFile("w+") as out:
        run = psutil.Popen(command, env=os.environ | {"TENSORHUNT_HOME": str(home)}, stdout=out)
        spent = {}
        while run.poll() is None:
            with suppress(psutil.Error):
                for process in (run, *run.children(recursive=True)):
                    spent[process] = sum(process.cpu_times()[:2])
            time.sleep(0.25)
        out.seek(0)
        (result,) = json.load(out)["compilers"].values()
    return result, sum(spent.values())


def nnsmith(seconds, folder):
    """Programs a CPU second, without its start-up."""
    loop = [sys.executable, "-m", "benchmarks.nnsmith_loop", folder, str(seconds)]
    said = subprocess.run(loop, capture_output=True, text=True, check=True).stdout
    return int(re.findall(r"(\d+) cases", said)[-1]) / seconds


def onnxruntime(seconds, folder):
    """NNSmith runs before the campaign and after it, in case the machine's load drifts."""
    before = nnsmith(seconds // 8, folder / "before")
    settings = ("compilers=onnxruntime", "graph.nodes=10", "workers=1", f"budget.time={seconds}")
    result, cpu = campaign(folder / "home", *settings)
    after = nnsmith(seconds // 8, folder / "after")
    print(f"NNSmith's loop: {before:.1f} and {after:.1f} programs a CPU second")
    for name, spent in (("all processes", cpu), ("hunting alone", result["cpu_seconds"])):
        rate = result["programs"] / spent
        print(f"ours, {name}: {rate:.0f} ({2 * rate / (before + after):.1f} times)")


def hunted(target, seconds, *settings):
    """Results of a warm worker in this process. New seeds, or compilers' caches would answer."""
    worker, results, end = Worker(load_config(None, settings)), [], 0
    while not end or time.monotonic() < end:
        results.append(worker.fuzz(FuzzTask(target, [], str(time.time()), 2, 10**6)))
        end = end or time.monotonic() + seconds
    worker.close()
    return results[1:]


def batching(seconds, _):
    """Only graphs are generated: functions have batches of their own, in `functions.speed`."""
    graphs_only = "generators={dense: 3, motifs: 3, mutation: 2, nnsmith: 1}"
    target, adapter = Target.named("inductor"), type(adapter_for("inductor"))
    for size in (adapter.batch_size, 1):
        with mock.patch.object(adapter, "batch_size", size):
            stats = [result.stats["inductor"] for result in hunted(target, seconds, graphs_only)]
        rate = sum(t.tested for t in stats) / sum(t.cpu_seconds for t in stats)
        print(f"Inductor, at most {size} graphs a compile: {rate:.2f} tested a CPU second")


def scaling(seconds, folder):
    """Failures are suppressed: what there is to reduce does not grow with the workers."""
    settings = ("compilers=tvm", f"budget.time={seconds}", "suppress.messages=.")
    for workers in (1, 2):
        result, _ = campaign(folder / str(workers), *settings, f"workers={workers}")
        print(f"TVM with {workers}: {result['programs'] / seconds:.2f} programs a second")


class Replay:
    """One Ray actor that answers for many workers, so that the driver's side of Ray is real."""

    def __init__(self, results):
        self._results = cycle(results)

    async def missing(self, targets, release):
        return {}

    async def fuzz(self, task):
        await asyncio.sleep(task.seconds)
        return next(self._results)


class Timed:
    def __init__(self, actor, tasks, gpus):
        self._actor, self._tasks = actor, tasks

    async def call(self, method, *args):
        result = await self._actor.call(method, *args)
        self._tasks += [args[0].seconds] if method == "fuzz" else []
        return result


def driver(seconds, folder):
    target = Target.named("onnxruntime")
    results = hunted(target, 20)
    config = load_config(None, [f"budget.time={seconds}", "suppress.messages=."])
    with connect(None) as cluster:
        actor = cluster.start(Replay, results)
        for workers in (100, 1000):
            tasks, cpu = [], time.process_time()
            machines = Machines(lambda n=workers: (n, 0), partial(Timed, actor, tasks))
            state = CampaignState(Journal.create(folder))
            asyncio.run(Driver(config, state, WorkerPool(machines, [target], workers)).run())
            busy, load = sum(tasks) / workers / seconds, (time.process_time() - cpu) / seconds
            said = f"busy {busy:.1%} of the time; the driver takes {load:.0%} of a core"
            print(f"{workers} workers, {len(tasks) / seconds:.0f} tasks a second: {said}")


def main():
    parts = {part.__name__: part for part in (onnxruntime, batching, scaling, driver)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("seconds", type=int, help="for each side")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        parts[arguments.part](arguments.seconds, Path(folder))


if __name__ == "__main__":
    main()
