"""Reduction on two workers beside one, by the wall clock. It needs two idle cores.

A graph or a function is shrunk and blamed, from warm sandboxes and with no kernel cached. A script
is reduced from the first run to the last. The driver is the thread that leads the search.
"""

import argparse
import asyncio
import os
import re
import shutil
import time
from dataclasses import dataclass
from functools import partial

import psutil

from benchmarks.reduction import reproducing
from benchmarks.script_reduction import MESSAGES, SCRIPTS
from tensorhunt.commands.functions import open_function
from tensorhunt.commands.inputs import GivenCase
from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.sandbox.environment import cache_folder
from tensorhunt.reducers.investigation import Investigation
from tensorhunt.reducers.plan import Plan
from tensorhunt.reducers.pool import local_pool
from tensorhunt.reducers.script import ScriptReduction
from tensorhunt.reducers.script.failure import FailureSpec
from tensorhunt.reducers.script.running import Neighbours, ScriptEnvironment, ScriptExecutor
from tensorhunt.triage.findings import make_finding
from tensorhunt.triage.registry import judge
from testkit.burying import buried
from testkit.functions import FUNCTIONS


@dataclass
class Measurement:
    seconds: float
    driver_cpu: float
    all_cpu: float
    size: int = 0  # nodes or lines of the result
    runs: int = 0

    @staticmethod
    def now():
        """Children that have ended count in their parent's times, and the others in their own."""
        family = [psutil.Process(), *psutil.Process().children(recursive=True)]
        cpu = sum(sum(process.cpu_times()[:4]) for process in family)
        return Measurement(time.monotonic(), time.thread_time(), cpu)

    def until_now(self, size, runs):
        end = Measurement.now()
        spent = (end.seconds - self.seconds, end.driver_cpu - self.driver_cpu)
        return Measurement(*spent, end.all_cpu - self.all_cpu, size, runs)


def reduce_case(trial, jobs):
    async def run(pool):
        verdicts = await asyncio.gather(*(pool.run(judge, trial) for _ in range(jobs)))
        investigation = Investigation(
            pool, await pool.run(make_finding, trial, verdicts[0]), Plan()
        )
        start = Measurement.now()
        await investigation.reduce()
        return start.until_now(investigation.bug.trial.case.length, investigation.bug.runs)

    shutil.rmtree(cache_folder(trial.target) / "inductor", ignore_errors=True)
    with local_pool(Executor, jobs) as pool:
        return asyncio.run(run(pool))


def reduce_script(path, jobs):
    async def run(pool):
        start = Measurement.now()
        reduction = ScriptReduction(pool, path.read_text(), 60, id, id, fresh=False)
        text = await reduction.reduce(FailureSpec([re.compile(MESSAGES[path.stem])]))
        return start.until_now(len(text.splitlines()), reduction.runs)

    environment = ScriptEnvironment(path.name, Neighbours(path.parent))
    with local_pool(partial(ScriptExecutor, environment), jobs) as pool:
        return asyncio.run(run(pool))


def graphs():
    for name, executor, trial in reproducing({"tvm", "xla"}):
        yield name, partial(reduce_case, buried(executor, trial, 60, 0))


def functions():
    for path in sorted(FUNCTIONS.glob("bugs/*.py")):
        yield (
            path.stem,
            partial(reduce_case, GivenCase(open_function(path)).one_trial([], None, None)),
        )


def scripts():
    for name in MESSAGES:
        yield name, partial(reduce_script, SCRIPTS / f"{name}.py")


def main():
    kinds = {kind.__name__: kind for kind in (graphs, functions, scripts)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=kinds)
    parser.add_argument("--only", default="", help="a regular expression for the cases' names")
    arguments = parser.parse_args()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    pairs = []
    for name, reduce in kinds[arguments.kind]():
        if re.search(arguments.only, name):
            pairs.append((one := reduce(1), two := reduce(2)))
            sides = (f"{m.seconds:.1f} s, {m.runs} runs, size {m.size}" for m in (one, two))
            print(f"{name}: {'; '.join(sides)}: {one.seconds / two.seconds:.2f} times", flush=True)
    ones, twos = zip(*pairs, strict=True)
    speed_up = sum(m.seconds for m in ones) / sum(m.seconds for m in twos)
    share = sum(m.driver_cpu for m in twos) / sum(m.all_cpu for m in twos)
    sizes = f"sizes {sum(m.size for m in ones)} and {sum(m.size for m in twos)}"
    print(f"in all: {speed_up:.2f} times; {sizes}; the driver has {share:.1%} of the CPU time")


if __name__ == "__main__":
    main()
