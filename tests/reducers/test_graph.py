import numpy as np
import onnx
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tensorhunt.commands.investigate import reduce_locally
from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.graphs.editing.cutting import Cutter
from tensorhunt.graphs.onnx_io import to_model
from tensorhunt.reducers.graph import details, dimensions, operators, structure
from tensorhunt.triage.oracle.verdicts import Kind
from testkit.examples import case_from, generated
from testkit.investigations import investigate

CHAIN = """(double[2,3,4] x, double[4] b) => (double[4,3,2] y, double[2,3,4] z)
{ s = Add(x, b) a = Abs(s) n = Neg(a) y = Transpose(n) z = Mul(s, s) }"""


def chain():
    return case_from(CHAIN, x=np.linspace(-2, 2, 24).reshape(2, 3, 4), b=[0.1, 0.2, 0.3, 0.4])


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


def test_a_flaky_failure_is_retried_and_carries_its_rate():
    trial = Trial(chain(), Target.named("planted", options={"flaky": "Neg"}))
    bug = reduce_locally(trial)[1][0]
    assert bug.ops == ["Neg"]
    assert 0 < bug.reproduced[0] < bug.reproduced[1]


def test_when_time_is_up_the_failing_case_is_kept():
    trial = Trial(chain(), Target.named("planted", options={"wrong": "Neg"}))
    bug = reduce_locally(trial, seconds=0)[1][0]
    assert (bug.verdict.kind, bug.minimal, len(bug.ops)) == (Kind.WRONG, False, 5)


def test_a_model_with_an_opaque_node_is_reduced():
    text = """(float[2,2] x) => (float y, float[2,2] z)
    { a = Abs(x) d = Det(a) y = Floor(d) n = Neg(a) z = Add(n, d) }"""
    target = Target.named("planted", options={"error": "Neg", "needs": "optimizer"})
    assert investigate(case_from(text, x=np.eye(2)), target)[0].ops == ["Neg"]


def test_the_indices_of_a_slice_keep_one_type_when_one_is_computed():
    text = """(float[4] x, int32[1] s) => (float[3] y)
    <int32[1] e = {2147483647}> { y = Slice(x, s, e) }"""
    graph = case_from(text, x=np.ones(4), s=np.array([1])).graph
    onnx.checker.check_model(model := to_model(graph), full_check=True)
    assert [c.data_type for c in model.graph.initializer] == [onnx.TensorProto.INT32]


@settings(max_examples=40)
@given(st.integers(0, 10**6))
@example(5214)  # a Slice whose starts are computed
@example(7159)  # a Slice whose axes are a sum
def test_every_edit_gives_a_valid_model_or_nothing(seed):
    case = generated(seed)
    passes = (
        *(structure.drop_outputs, structure.bypass_nodes, structure.drop_operands),
        *(dimensions.shrink_dimensions, dimensions.drop_axes),
        *(details.drop_attributes, details.simplify_dtypes),
        *(details.constants_to_inputs, details.simplify_values, operators.simplify_operators),
    )
    results = [edit(case) for propose in passes for edit in propose(case)]
    results += [Cutter()(case, frozenset([node.id])) for node in case.graph.nodes]
    assert any(results)
    for result in filter(None, results):
        onnx.checker.check_model(to_model(result.graph), full_check=True)
