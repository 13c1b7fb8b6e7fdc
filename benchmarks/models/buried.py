"""Whether `check` finds each known bug in the middle of a deep model of random nodes.

The bug lies at a random depth in a chain of element-wise, normalizing and stepped operators and
matmuls. Its operands come down the chain with their values kept, and its result goes on down it.
"""

import argparse
from collections import Counter

from tensorhunt.commands.check import check
from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.triage.registry import judge
from testkit.burying import buried_deep
from testkit.examples import known_case, known_facts, known_names


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nodes", type=int)
    parser.add_argument("--compiler", "-c", nargs="+", default=["onnxruntime"])
    parser.add_argument("--seeds", type=int, default=3)
    arguments, counts = parser.parse_args(), Counter()
    for name in known_names("bugs"):
        if (compiler := known_facts(name)["compiler"]) not in arguments.compiler:
            continue
        with Executor() as executor:
            trial = Trial(known_case(name), Target.named(compiler))
            if not judge(executor, trial).kind.is_bug:
                continue
            for seed in range(arguments.seeds):
                deep = buried_deep(executor, trial, arguments.nodes, seed)
                verdict = check(executor, deep)[1]
                counts[verdict.kind.is_bug] += 1
                print(f"{name}, seed {seed}: {verdict.kind} - {verdict.detail[:110]}", flush=True)
    print(f"{counts[True]} of {counts.total()} found")


if __name__ == "__main__":
    main()
