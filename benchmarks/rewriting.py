"""How many graphs get a variant, and how far apart the variants' compilations are.

The simplest and the most complex equivalent are set beside two graphs that each come from applying
random rules to the original. A trace lists the passes that changed the IR. `order` is the edit
distance between two such lists; `work` sums, over the passes, the difference in lines changed.
"""

import argparse
import difflib
import time
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from random import Random

from benchmarks.alarms import next_case
from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.graphs.scope import Scope
from tensorhunt.rewriters import variants
from tensorhunt.rewriters.extraction import Extracted
from tensorhunt.rewriters.rules import RULES
from tensorhunt.rewriters.saturation import saturate
from tensorhunt.rewriters.variants import equivalents, to_case, to_terms
from tensorhunt.triage.registry import judge


def coverage(count, rng):
    cases = [next_case(rng, Scope())[0] for _ in range(count)]
    start = time.process_time()
    varied = sum(
        any(v.program_digest != case.program_digest for v in variants(case, rng)) for case in cases
    )
    each = 1000 * (time.process_time() - start) / count
    print(f"{len(RULES)} rules; {varied / count:.1%} of {count} graphs vary; {each:.0f} ms each")


def random_walk(case, steps, rng):
    """Each step takes a random rule that matches, and applies it at a random place."""
    for _ in range(steps):
        for rule in rng.sample(list(RULES.values()), len(RULES)):
            if found := applied_once(case, rule, rng):
                case = found
                break
    return case


def applied_once(case, rule, rng):
    terms = to_terms(case.graph)
    saturated = saturate(list(terms.values()), [rule], rng, lambda _: True, effort=(1, 1))
    if not saturated.steps:
        return None
    (step,) = saturated.steps
    rebuilt = {step.before: step.after}
    for term in terms.values():
        args = tuple(rebuilt.get(arg, arg) for arg in term.args)
        rebuilt.setdefault(term, replace(term, args=args) if args else term)
    return to_case(
        Extracted([rebuilt[terms[name]] for name in case.graph.outputs], (rule.name,)), case
    )


def path(executor, trial):
    """None if it does not compile."""
    steps = executor.trace(trial).steps
    if len(steps) < 2 or not steps[-1].ir:
        return None
    work = Counter()
    for before, after in pairwise(steps):
        old, new = Counter(before.ir.splitlines()), Counter(after.ir.splitlines())
        work[after.name] += (old - new).total() + (new - old).total()
    return [step.name for step in steps], work


def distances(first, second):
    edits = difflib.SequenceMatcher(None, first[0], second[0], autojunk=False).get_opcodes()
    order = sum(max(i2 - i1, j2 - j1) for tag, i1, i2, j1, j2 in edits if tag != "equal")
    return Counter(
        order=order, work=(first[1] - second[1]).total() + (second[1] - first[1]).total()
    )


def compare(name, count, steps, rng):
    target, extremes, walks, done = Target.named(name), Counter(), Counter(), 0
    scope = Scope(dtypes=("float32", "int32", "bool"))
    with Executor() as executor:
        while done < count:
            case = next_case(rng, scope)[0]
            if judge(executor, Trial(case, target)).kind != "ok":
                continue
            ends = equivalents(case, rng, Scope(), rules=None, random=1)[:2]
            four = [*ends, *(random_walk(case, steps, rng) for _ in "ab")]
            if all(paths := [path(executor, Trial(graph, target)) for graph in four]):
                extremes += distances(*paths[:2])
                walks += distances(*paths[2:])
                done += 1
    for measure in ("order", "work"):
        ours, theirs = extremes[measure] / count, walks[measure] / count
        print(f"{name} {measure}: {ours:.1f} against {theirs:.1f}: {ours / theirs - 1:+.0%}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-c", nargs="*", default=["tvm", "xla"])
    parser.add_argument("--graphs", type=int, default=40, help="for each compiler")
    parser.add_argument("--steps", type=int, default=3, help="random rules for each graph")
    arguments = parser.parse_args()
    coverage(500, Random(0))
    for name in arguments.c:
        compare(name, arguments.graphs, arguments.steps, Random(1))


if __name__ == "__main__":
    main()
