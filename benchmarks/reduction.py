"""The graph reducer on the known bugs, each buried in a larger graph.

buried: the result and its cost. scaling: ten times the nodes. ddmin: compiler runs for removing
nodes, beside picire's classic ddmin.
"""

import argparse
import asyncio
import time

import picire

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.graphs.editing.cutting import Cutter
from tensorhunt.reducers.graph import GraphReduction
from tensorhunt.reducers.pool import local_pool
from tensorhunt.triage.oracle.verdicts import same_complaint
from tensorhunt.triage.registry import judge
from testkit.burying import buried
from testkit.examples import known_case, known_facts, known_names


def reproducing(compilers):
    """Name, executor and trial of each known bug that the installed compiler has."""
    for name in known_names("bugs"):
        facts = known_facts(name)
        if facts["compiler"] in compilers:
            with Executor() as executor:
                strict = facts.get("strict_only", False)
                trial = Trial(known_case(name), Target.named(facts["compiler"]), strict=strict)
                if judge(executor, trial).kind.is_bug:
                    yield name, executor, trial


def reduced(trial, nodes_only=False):
    """The reduction, and its seconds by the wall clock once the sandbox is warm."""

    async def run(pool):
        verdict = await pool.run(judge, trial)
        reduction, start = GraphReduction(pool, trial, verdict), time.monotonic()
        if nodes_only:
            await reduction.remove_nodes()
        else:
            await reduction.shrink_structure()
            await reduction.shrink_details()
        return reduction, time.monotonic() - start

    with local_pool(Executor) as pool:
        return asyncio.run(run(pool))


def classic_ddmin(executor, trial):
    """Nodes left, and runs. It cuts as we do, and no graph is run twice."""
    verdict, cut, ids = (
        judge(executor, trial),
        Cutter(),
        [node.id for node in trial.case.graph.nodes],
    )
    results = {trial.case.digest: True}

    def test(kept, _):
        case = cut(trial.case, set(ids) - set(kept))
        if case and case.digest not in results:
            results[case.digest] = same_complaint(verdict, judge(executor, trial.on(case)))
        return picire.Outcome.FAIL if case and results[case.digest] else picire.Outcome.PASS

    return len(picire.DD(test)(ids)), len(results) - 1


def measure_buried(compilers, seeds):
    for name, executor, trial in reproducing(compilers):
        for seed in seeds:
            reduction, seconds = reduced(buried(executor, trial, 60, seed))
            before, after = (len(t.case.graph.nodes) for t in (trial, reduction.trial))
            effort = f"{reduction.search.runs} runs, {seconds:.1f} s"
            print(f"{name}: {reduction.verdict.kind}, {after} nodes of {before}, {effort}")


def measure_scaling(compilers, seeds):
    for name, executor, trial in reproducing({"onnxruntime"}):
        small, large = (
            sum(reduced(buried(executor, trial, nodes, seed))[1] for seed in seeds)
            for nodes in (60, 600)
        )
        print(f"{name}: {small:.1f} s at 60 nodes, {large:.1f} s at 600: {large / small:.1f}x")


def measure_ddmin(compilers, seeds):
    ours = theirs = 0
    for name, executor, trial in reproducing(compilers):
        for seed in seeds:
            large = buried(executor, trial, 60, seed)
            reduction = reduced(large, nodes_only=True)[0]
            nodes, runs = classic_ddmin(executor, large)
            left = len(reduction.trial.case.graph.nodes)
            print(f"{name}: {reduction.search.runs} runs to {left} nodes; ddmin {runs} to {nodes}")
            ours, theirs = ours + reduction.search.runs, theirs + runs
    print(f"in all: {ours} runs against {theirs}: {ours / theirs:.2f}")


def main():
    parts = {"buried": measure_buried, "scaling": measure_scaling, "ddmin": measure_ddmin}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("-c", nargs="*", default=["onnxruntime", "tvm", "xla", "inductor"])
    parser.add_argument("--seeds", type=int, default=1)
    arguments = parser.parse_args()
    parts[arguments.part](arguments.c, range(arguments.seeds))


if __name__ == "__main__":
    main()
