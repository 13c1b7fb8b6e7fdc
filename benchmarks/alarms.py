"""How often the bounds and `allclose(1e-2, 1e-3)` raise an alarm, on the same programs.

`allclose` compares with the `onnx.reference` evaluator. Every alarm of the bounds is reduced and
grouped, to be read and settled as a real bug or a fault of the oracle.
"""

import argparse
import asyncio
import time
import warnings
from collections import Counter, deque
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
from onnx.reference import ReferenceEvaluator

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.dashboards.bundle.writing import write_bundle
from tensorhunt.generators import values
from tensorhunt.generators.registry import GENERATORS
from tensorhunt.graphs.errors import MayTrap
from tensorhunt.graphs.onnx_io import to_model
from tensorhunt.graphs.reference import evaluate
from tensorhunt.graphs.scope import Scope
from tensorhunt.graphs.tensors import portable
from tensorhunt.reducers.investigation import Investigation
from tensorhunt.reducers.plan import Plan
from tensorhunt.reducers.pool import local_pool
from tensorhunt.triage.dedup.index import BugIndex
from tensorhunt.triage.dedup.recognition import recognize
from tensorhunt.triage.findings import make_finding
from tensorhunt.triage.oracle.verdicts import Kind
from tensorhunt.triage.registry import judge

STYLES = {
    "mild": values.MODERATE_MIX,
    "extreme": (values.extreme, values.wide, values.huge, values.repeated, values.mild),
}
# The default shares of time, by count: the solver takes five times as long as the others.
MIX = {"dense": 15, "motifs": 15, "mutation": 10, "nnsmith": 1}
RECENT = deque(maxlen=200)  # for mutation


def next_case(rng, scope, inputs=None):
    """From the default mix, with its own inputs or with those of one style."""
    while True:
        (name,) = rng.choices(list(MIX), list(MIX.values()))
        case = GENERATORS[name](rng, replace(scope, corpus=RECENT))
        if case and inputs:
            draw = values.Values(rng, STYLES[inputs]).draw
            fed = {name: draw(case.graph.types[name]) for name in case.inputs}
            indexed = any(
                n.wires or n.op.startswith(("Gather", "Scatter")) for n in case.graph.nodes
            )
            kept = {name: v for name, v in case.inputs.items() if indexed and v.dtype.kind == "i"}
            case = case.edited(inputs=fed | kept)
        try:
            if case:
                bounds = evaluate(case)
                RECENT.extend([] if name == "mutation" else [case])
                return case, bounds
        except MayTrap:
            continue


def reference_outputs(case):
    try:
        with warnings.catch_warnings(action="ignore"):
            return ReferenceEvaluator(to_model(case.graph)).run(None, dict(case.inputs))
    except Exception:  # it fails on many valid graphs, in many ways
        return None


def is_close(outputs, expected):
    """NNSmith's check."""
    with np.errstate(all="ignore"):
        return all(
            np.shape(a) == np.shape(b)
            and np.allclose(a, portable(np.asarray(b)), rtol=1e-2, atol=1e-3, equal_nan=True)
            for a, b in zip(outputs, expected, strict=True)
        )


class Recording(Executor):
    def run(self, trial):
        self.outcome = super().run(trial)
        return self.outcome


async def settle(pool, finding, seconds):
    investigation = Investigation(pool, finding, Plan())
    investigation.hurry(time.monotonic() + seconds)
    if await investigation.recurs():
        await investigation.follow_upstream()
        await investigation.reduce()
    return investigation.bug


async def measure(target, inputs, programs, seed, seconds, alarms):
    bugs, hits, known = alarms
    rng, counts, declined = Random(f"{seed}{inputs}"), Counter(), set()
    with Recording() as executor, local_pool(Executor) as pool:
        while counts["programs"] < programs:
            scope = Scope(unsupported=frozenset(declined - executor.supported[target.label]))
            case, bounds = next_case(rng, scope, inputs)
            trial = Trial(case, target, adapter_for(target.name).choose(case, target, rng))
            verdict = judge(executor, trial, bounds)
            declined.update(verdict.declined)
            if verdict.kind is Kind.UNSUPPORTED:
                continue
            counts["programs"] += 1
            if not verdict.failure and (expected := reference_outputs(case)) is not None:
                counts["allclose could compare"] += 1
                if not is_close(executor.outcome.outputs, expected):
                    counts["allclose alarms"] += 1
                    counts["of those within bounds"] += not verdict.kind.is_bug
            if verdict.kind.is_bug:
                counts[f"bounds: {verdict.kind}"] += 1
                recognition = recognize(executor, trial, verdict, known)
                for bug_id in recognition.duplicates:
                    hits[bug_id] += 1
                if recognition.rest:
                    bug = await settle(pool, make_finding(executor, *recognition.rest), seconds)
                    first = bugs.setdefault(next(iter(known.matches(bug.signatures)), bug.id), bug)
                    hits[first.id] += 1
                    known.add(first.id, first.signatures, causes=bug.causes)
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("compiler")
    parser.add_argument("programs", type=int, help="half with mild inputs, half with extreme ones")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--reduce", type=float, default=10, help="seconds for each alarm")
    parser.add_argument("--bundles", type=Path, help="write one for each group of alarms")
    arguments = parser.parse_args()
    target, alarms = Target.named(arguments.compiler), ({}, Counter(), BugIndex())
    for inputs in STYLES:
        half = arguments.programs // 2
        run = measure(target, inputs, half, arguments.seed, arguments.reduce, alarms)
        print(target.name, inputs, dict(asyncio.run(run)), flush=True)
    bugs, hits, _ = alarms
    for bug in sorted(bugs.values(), key=lambda bug: bug.title):
        print(f"\n{bug.id}: {hits[bug.id]} alarms, culprit {bug.culprit}: {bug.verdict.detail}")
        print(bug.trial.case.graph)
        print({k: v.tolist() for k, v in bug.trial.case.inputs.items() if v.size <= 8})
        if arguments.bundles:
            write_bundle(bug, arguments.bundles / bug.id)


if __name__ == "__main__":
    main()
