"""How often the bounds and `allclose(1e-2, 1e-3)` raise an alarm, on the same programs.

`allclose` compares with the `onnx.reference` evaluator. Every alarm of the bounds is reduced and
grouped, to be read and settled as a real bug or a fault of the oracle.
"""

import argparse
import asyncio
import time
import warnings
from collections import Counter, defaultdict
from pathlib import Path
from random import Random

import numpy as np
from onnx.reference import ReferenceEvaluator

from compilers.trial import Target, Trial
from dashboards.bundle import write_bundle
from generators import GENERATORS, dense, values
from graphs.errors import MayTrap
from graphs.feedback import Scope
from graphs.onnx_io import to_model
from graphs.reference import evaluate
from graphs.tensors import portable
from reducers.investigation import Investigation
from reducers.lab import LocalLab
from triage.bench import Bench
from triage.findings import make_finding
from triage.verdicts import Kind

STYLES = {"mild": values.TAME, "extreme": (values.extreme, values.wide, values.mild)}
DENSE_PER_NNSMITH = 15  # the default mix is 3 to 1 by time, and the solver is five times slower


def next_case(rng, scope, inputs=None):
    """From the default mix. For extreme inputs, NNSmith's graphs are fed anew."""
    while True:
        if rng.randrange(DENSE_PER_NNSMITH + 1):
            case = dense.generate(rng, scope, STYLES.get(inputs, values.USUAL))
        elif (case := GENERATORS["nnsmith"](rng, scope)) and inputs:
            draw = values.Values(rng, STYLES[inputs]).draw
            case = case.edited(inputs={name: draw(case.graph.types[name]) for name in case.inputs})
        try:
            if case:
                return case, evaluate(case)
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


class Recording(Bench):
    def run(self, trial):
        self.outcome = super().run(trial)
        return self.outcome


async def settle(lab, finding, seconds):
    investigation = Investigation(lab, finding, strict=False, deadline=time.monotonic() + seconds)
    if await investigation.recurs():
        await investigation.reduce()
    return investigation.bug


async def measure(target, inputs, programs, seed, seconds, bugs):
    rng, counts, declined = Random(f"{seed}{inputs}"), Counter(), set()
    with Recording() as bench, LocalLab() as lab:
        while counts["programs"] < programs:
            scope = Scope(unsupported=frozenset(declined - bench.supported[target.label]))
            case, bounds = next_case(rng, scope, inputs)
            trial = Trial(case, target)
            verdict = bench.judge(trial, bounds)
            declined.update(verdict.declined)
            if verdict.kind is Kind.UNSUPPORTED:
                continue
            counts["programs"] += 1
            if not verdict.failure and (expected := reference_outputs(case)) is not None:
                counts["allclose could compare"] += 1
                if not is_close(bench.outcome.outputs, expected):
                    counts["allclose alarms"] += 1
                    counts["of those within bounds"] += not verdict.kind.is_bug
            if verdict.kind.is_bug:
                counts[f"bounds: {verdict.kind}"] += 1
                finding = make_finding(bench, trial, verdict)
                # A failure's message tells its cause; every wrong value has to be looked into.
                seen = [g for g in bugs.values() if g[0].finding.symptom == finding.symptom]
                bug = (
                    seen[0][0] if seen and verdict.failure else await settle(lab, finding, seconds)
                )
                bugs[bug.id].append(bug)
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("compiler")
    parser.add_argument("programs", type=int, help="half with mild inputs, half with extreme ones")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--reduce", type=float, default=10, help="seconds for each alarm")
    parser.add_argument("--bundles", type=Path, help="write one for each group of alarms")
    arguments = parser.parse_args()
    target, bugs = Target.named(arguments.compiler), defaultdict(list)
    for inputs in STYLES:
        run = measure(
            target, inputs, arguments.programs // 2, arguments.seed, arguments.reduce, bugs
        )
        print(target.name, inputs, dict(asyncio.run(run)), flush=True)
    for group in sorted(bugs.values(), key=lambda group: group[0].title):
        bug, dtypes = group[0], sorted({bug.title.split(" on ")[1].split(":")[0] for bug in group})
        print(f"\n{bug.id}: {len(group)} alarms, on {' '.join(dtypes)}: {bug.verdict.detail}")
        print(bug.trial.case.graph)
        print({k: v.tolist() for k, v in bug.trial.case.inputs.items() if v.size <= 8})
        if arguments.bundles:
            write_bundle(bug, arguments.bundles / bug.id)


if __name__ == "__main__":
    main()
