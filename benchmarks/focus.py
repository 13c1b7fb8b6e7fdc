"""How much more often a pass fires with `focus`, and how much sooner its bug comes.

`COMPILER SECONDS PASS...` runs one warm worker without a driver, for each seed: once without a
focus, and once with a focus on each pass. A pass's bug is any failure that disabling it cures.
Time is CPU time, the sandbox's included. A run ends after SECONDS, or with its last bug.
"""

import argparse
import math
from collections import Counter
from statistics import median
from unittest import mock

from tensorhunt.campaign.config.loading import load_config
from tensorhunt.campaign.worker import Worker
from tensorhunt.campaign.worker.steering.focus import Focus
from tensorhunt.campaign.worker.tasks import FuzzTask
from tensorhunt.compilers.catalogue import read_catalogue
from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.function.compiler import FunctionCompiler
from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.trial import Target
from tensorhunt.triage.oracle.verdicts import is_cured
from tensorhunt.triage.registry import judge

# These make a focus count what fires, and steer nothing.
ONLY_COUNTING = {"shares": lambda _, usual: usual, "aimed": lambda _, scope, *rest: scope}


def hunt(executor, target, seed, seconds, focus=(), blamed=None, least_programs=0):
    """Return the programs, the firings, and the seconds until each bug of `blamed`."""
    worker = Worker(load_config(None, base={"seed": seed, "focus": {"passes": list(focus)}}))
    worker._executor, blamed = executor, blamed or {}
    executor.supported.clear()
    cases = 16 if isinstance(adapter_for(target.name), FunctionCompiler) else 48
    spent, programs, fired, found = 0, 0, Counter(), {}
    for number in range(10**6):
        result = worker.fuzz(FuzzTask(target, [], f"{seed}/{number}", 60, cases))
        assert not result.fault, result.fault
        stats = result.stats[target.label]
        spent, programs, fired = (
            spent + stats.cpu_seconds,
            programs + stats.programs,
            fired + stats.focus,
        )
        for finding in result.findings.values():
            for name in blamed.keys() - found.keys():
                without = judge(executor, finding.trial.without(blamed[name]))
                found |= {name: spent} if is_cured(finding.verdict, without) else {}
        if spent > seconds or (len(found) == len(blamed) and programs >= least_programs):
            break
    return programs, fired, found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("compiler")
    parser.add_argument("seconds", type=float)
    parser.add_argument("passes", nargs="+")
    parser.add_argument("--seeds", type=int, nargs="+", default=range(1, 6))
    parser.add_argument("--programs", type=int, default=0, help="the least, to count firings in")
    parser.add_argument("--only", choices=("with", "without"))
    arguments = parser.parse_args()
    target, names, limit = Target.named(arguments.compiler), arguments.passes, arguments.seconds
    with Executor() as executor:
        catalogue = read_catalogue(executor, target)
        blamed = {name: catalogue.passes_named(name) for name in names}
        hunt(executor, target, 0, 0)  # warms the sandbox

        def report(how, name, runs, counted):
            times = [found.get(name, math.inf) for _, _, found in runs]
            share = sum(run[1][name] for run in counted) / sum(run[0] for run in counted)
            each = ", ".join(f"{time:.1f}" for time in times)
            programs = sum(run[0] for run in counted)
            print(f"{name} {how} focus: fires in {share:.2%} of {programs:,} programs;", end=" ")
            print(f"its bug after {median(times):.1f} s ({each})", flush=True)

        for name in names if arguments.only != "without" else ():
            own = [name], {name: blamed[name]}, arguments.programs
            runs = [hunt(executor, target, seed, limit, *own) for seed in arguments.seeds]
            report("with", name, runs, runs)
        if arguments.only == "with":
            return
        if isinstance(catalogue.adapter, FunctionCompiler):  # counting costs next to nothing
            with mock.patch.multiple(Focus, **ONLY_COUNTING):
                runs = counted = [
                    hunt(executor, target, s, limit, names, blamed) for s in arguments.seeds
                ]
        else:
            runs = [hunt(executor, target, seed, limit, (), blamed) for seed in arguments.seeds]
            with mock.patch.multiple(Focus, **ONLY_COUNTING):
                counted = [hunt(executor, target, 0, limit, names, None, 10 * arguments.programs)]
        for name in names:
            report("without", name, runs, counted)


if __name__ == "__main__":
    main()
