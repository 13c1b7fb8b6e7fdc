import asyncio

import numpy as np
import onnx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from compilers.trial import Target, Trial
from graphs.onnx_io import to_model
from reducers.graph import details, dimensions, structure
from reducers.investigation import Investigation
from reducers.lab import LocalLab
from tests.examples import case_from, generated
from triage.bench import Bench
from triage.findings import make_finding
from triage.verdicts import Kind

CHAIN = """(double[2,3,4] x, double[4] b) => (double[4,3,2] y, double[2,3,4] z)
{ s = Add(x, b) a = Abs(s) n = Neg(a) y = Transpose(n) z = Mul(s, s) }"""


def chain():
    return case_from(CHAIN, x=np.linspace(-2, 2, 24).reshape(2, 3, 4), b=[0.1, 0.2, 0.3, 0.4])


def investigate(case, target, jobs=1):
    async def run(lab):
        trial = Trial(case, target)
        for _ in range(20):
            if (verdict := await lab.run(Bench.judge, trial)).kind.is_bug:
                break
        investigation = Investigation(
            lab, await lab.run(make_finding, trial, verdict), strict=False
        )
        await investigation.reduce()
        return investigation.bug, await investigation.strays()

    with LocalLab(jobs) as lab:
        return asyncio.run(run(lab))


@pytest.mark.parametrize("effect", ["wrong", "error", "segfault"])
@pytest.mark.parametrize("jobs", [1, 2])
def test_a_planted_fault_reduces_to_the_exact_minimum(effect, jobs):
    bug, _ = investigate(chain(), Target.named("planted", options={effect: "Neg"}), jobs)
    assert (bug.ops, bug.minimal) == (["Neg"], True)
    (value,) = bug.trial.case.inputs.values()
    np.testing.assert_array_equal(value, np.float32(1), strict=True)


def test_a_wrong_result_does_not_drift_into_another_failure():
    target = Target.named("planted", options={"wrong": "Neg", "error": "Abs"})
    bug, strays = investigate(chain(), target)
    assert (bug.verdict.kind, bug.ops) == (Kind.WRONG, ["Neg"])
    assert all(stray.verdict.kind is Kind.ERROR for stray in strays)


@settings(max_examples=40)
@given(st.integers(0, 10**6))
def test_every_edit_gives_a_valid_model_or_nothing(seed):
    case = generated(seed)
    passes = (
        *(structure.drop_outputs, structure.bypass_nodes, structure.drop_operands),
        *(dimensions.shrink_dimensions, dimensions.drop_axes),
        *(details.drop_attributes, details.simplify_dtypes),
        *(details.free_constants, details.simplify_values),
    )
    results = [edit(case) for propose in passes for edit in propose(case)]
    results += [structure.Cutter()(case, frozenset([node.id])) for node in case.graph.nodes]
    assert any(results)
    for result in filter(None, results):
        onnx.checker.check_model(to_model(result.graph), full_check=True)
