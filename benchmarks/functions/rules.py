"""How often each rule applies to generated functions, and whether its results are equivalent.

Each single rewrite is run without the compiler, and its reference is held against the original's.
"""

import argparse
from collections import Counter, defaultdict
from random import Random

from tensorhunt.campaign.worker.source import FunctionSource
from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.graphs.scope import Scope
from tensorhunt.rewriters.function.rules import RULE_SETS
from tensorhunt.rewriters.function.variants import rules_for, single_rewrites
from tensorhunt.triage.function.equivalence import difference
from tensorhunt.triage.function.facts import find_facts
from tensorhunt.triage.function.reference import InvalidFunction


def outcome(executor, trial, variant):
    try:
        problem = difference(executor, trial, variant.case)
    except InvalidFunction as error:
        return "invalid", str(error)
    return "different" if problem else "equivalent", problem


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("compiler")
    parser.add_argument("programs", type=int)
    parser.add_argument("--most", type=int, default=20, help="rewrites to check for each rule")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    target, counts = Target.named(arguments.compiler), defaultdict(Counter)
    framework = adapter_for(target.name).framework
    with Executor() as executor:
        rng = Random(arguments.seed)
        source = FunctionSource(framework, rng, Scope(), False, False, executor, target)
        for made in (b for _ in range(arguments.programs // 10) for b in source.fresh(10)):
            trial = Trial(made.case, target)
            rules = rules_for(made.case, "hunting")
            variants = single_rewrites(made.case, find_facts(executor, trial), rules)
            for rule, variant in {v.case.rules[0]: v for v in variants}.items():
                if counts[rule].total() < arguments.most:
                    kind, problem = outcome(executor, trial, variant)
                    counts[rule][kind] += 1
                    if problem:
                        (change, *_) = variant.changes
                        old = made.case.source.splitlines()[change.statement.lineno - 1].strip()
                        print(f"{rule}: {kind}: {problem:.200}\n  {old}\n  {change.code!r}")
    for rule in RULE_SETS[framework].rules:
        print(f"{rule}: {dict(counts[rule])}")
    print(dict(sum(counts.values(), Counter())))


if __name__ == "__main__":
    main()
