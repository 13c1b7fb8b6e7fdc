"""Generated functions for each CPU second on Inductor: in batches, and compiled one by one.

Both sides judge the same programs, which are those that go through the whole compiler, and both
are charged for generating them.
"""

import argparse
import time
from random import Random

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.functions.case import FunctionCase
from tensorhunt.generators.tasks import Generate
from tensorhunt.triage.function.batching import judge_batch
from tensorhunt.triage.oracle.base import BoundedTrial
from tensorhunt.triage.registry import judge

TARGET, COMPILER = Target.named("inductor"), adapter_for("inductor")


def generated(executor, rng):
    seeds = [rng.getrandbits(48) for _ in range(COMPILER.functions_per_batch)]
    task = Generate("torch", COMPILER.aims, COMPILER.preserves, seeds)
    outcome = executor.sandbox(TARGET).run(COMPILER.for_hunting(task), {})
    whole = (program for program in outcome.reply if not program.part)
    return [Trial(FunctionCase(program.source, "torch"), TARGET) for program in whole]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rounds", type=int)
    rounds, rng = parser.parse_args().rounds, Random()  # or the kernels would be in the cache
    spent, programs = {"batches": 0, "loop": 0}, 0
    with Executor() as batching, Executor() as looping:

        def cpu(executor):
            return time.process_time() + executor.sandbox(TARGET).cpu_seconds

        for number in range(rounds + 1):  # the first round warms both up
            start = cpu(batching)
            trials = generated(batching, rng)
            spent["loop"] += cpu(batching) - start if number else 0
            judge_batch(batching, [BoundedTrial(trial, {}) for trial in trials], None)
            spent["batches"] += cpu(batching) - start if number else 0
            start = cpu(looping)
            for trial in trials if number else trials[:3]:
                judge(looping, trial)
            spent["loop"] += cpu(looping) - start if number else 0
            programs += len(trials) if number else 0
    for name, seconds in spent.items():
        print(f"{name}: {programs / seconds:.2f} programs a CPU second")
    print(f"{spent['loop'] / spent['batches']:.2f} times, on {programs} programs")


if __name__ == "__main__":
    main()
