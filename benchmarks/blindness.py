"""How much the bounds decide, and how many planted faults they and `allclose(1e-2, 1e-3)` catch.

Each fault is planted at a random node of a graph from the default mix, and ONNX Runtime runs the
damaged graph. A fault counts if it changes the result.
"""

import argparse
from collections import Counter, defaultdict
from dataclasses import replace
from random import Random

import numpy as np

from benchmarks.alarms import is_close, next_case
from tensorhunt.compilers.choices import Choices
from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.graphs.errors import InvalidNode
from tensorhunt.graphs.node import Node
from tensorhunt.graphs.scope import Scope
from tensorhunt.graphs.tensors import FLOATS
from tensorhunt.triage.oracle.verdicts import Kind, judge_outputs
from tensorhunt.triage.registry import judge
from testkit.damage import followed_by, scaled

ORT = Target.named("onnxruntime")


def one_element(type_, rng, factor):
    factors = np.ones(type_.shape, type_.dtype)
    factors.flat[rng.randrange(type_.size)] = factor
    return factors


def off_by_a_thousandth(case, node, type_, rng):
    return type_.dtype == "float32" and scaled(case, node, one_element(type_, rng, 1.001))


def nan_from_finite(case, node, type_, rng):
    return type_.dtype in FLOATS and scaled(case, node, one_element(type_, rng, np.nan))


def swapped_operands(case, node, type_, rng):
    swapped = replace(node, inputs=(*node.inputs[:-2], *node.inputs[:-3:-1]))
    ordered = node.op in (
        "Sub",
        "Div",
        "Pow",
        "MatMul",
        "Concat",
        "Where",
        "Greater",
        "Less",
        "Mod",
    )
    return ordered and case.edited(nodes=[swapped if n is node else n for n in case.graph.nodes])


def shifted_index(case, node, type_, rng):
    if not type_.rank:
        return None
    axis = rng.randrange(type_.rank)
    gather = Node("Gather", ("honest", "fault"), ("",), {"axis": axis})
    return followed_by(case, node, [gather], fault=np.roll(np.arange(type_.shape[axis]), 1))


def dropped_tail(case, node, type_, rng):
    """What a vector loop leaves when it forgets its remainder."""
    if not type_.rank or type_.dtype == "bool":
        return None
    factors = np.ones(type_.shape, type_.dtype)
    factors[..., -(type_.shape[-1] % 8 or 1) :] = 0
    return scaled(case, node, factors)


FAULTS = (off_by_a_thousandth, nan_from_finite, swapped_operands, shifted_index, dropped_tail)


def plant(executor, fault, case, rng):
    """The outputs with the fault, if it fits the graph."""
    node = rng.choice(case.graph.nodes)
    type_ = case.graph.types[node.id]
    try:
        damaged = type_.size and fault(case, node, type_, rng)
    except InvalidNode:
        return None
    if not damaged or any(
        damaged.graph.types[n] != case.graph.types[n] for n in case.graph.outputs
    ):
        return None
    return executor.run(Trial(damaged, ORT, Choices(optimize=False))).outputs


def measure(programs, seed):
    rng, declined, totals, faults = Random(seed), set(), Counter(), defaultdict(Counter)
    with Executor() as executor:
        while totals["programs"] < programs:
            scope = Scope(unsupported=frozenset(declined - executor.supported[ORT.label]))
            case, bounds = next_case(rng, scope)
            trial = Trial(case, ORT, Choices(optimize=False))
            verdict = judge(executor, trial, bounds)
            declined.update(verdict.declined)
            if verdict.kind not in (Kind.OK, Kind.UNDECIDED):
                continue
            totals.update(programs=1, decided=verdict.decided, elements=verdict.elements)
            honest, expected = (
                executor.run(trial).outputs,
                {n: bounds[n] for n in case.graph.outputs},
            )
            for fault in FAULTS:
                outputs = plant(executor, fault, case, rng)
                pairs = zip(outputs or honest, honest, strict=True)
                if not all(np.array_equal(a, b, equal_nan=True) for a, b in pairs):
                    caught = judge_outputs(outputs, expected).kind.is_bug
                    result = {
                        "planted": 1,
                        "bounds": caught,
                        "allclose": not is_close(outputs, honest),
                    }
                    faults[fault.__name__].update(result)
    return totals, faults


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=int, default=3000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    totals, faults = measure(arguments.programs, arguments.seed)
    print(
        f"{totals['decided'] / totals['elements']:.1%} of {totals['elements']:,} elements decided"
    )
    for name, count in [*faults.items(), ("all", sum(faults.values(), Counter()))]:
        shares = (f"{key} {count[key] / count['planted']:6.1%}" for key in ("bounds", "allclose"))
        print(f"{name:<22}{count['planted']:>6} planted", *shares, sep="   ")


if __name__ == "__main__":
    main()
