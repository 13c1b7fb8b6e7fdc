"""A model is `ok` only if each output was looked at, and a gross error is `wrong` at any depth."""

import numpy as np
import onnx
import pytest

from tensorhunt.commands.check import check
from tensorhunt.commands.investigate import explain_locally, reduce_locally
from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.graphs.onnx_io.feeds import user_case
from tensorhunt.graphs.reference import evaluate
from tensorhunt.triage.oracle.verdicts import Kind, judge_outputs
from tensorhunt.triage.registry import judge
from testkit.examples import case_from, model_from

ORT = Target.named("onnxruntime")


def checked(executor, text, target=ORT, strict=False, **inputs):
    return check(executor, Trial(case_from(text, **inputs), target, strict=strict))[1]


def normal(*shape):
    return np.random.default_rng(0).normal(size=shape)


@pytest.mark.parametrize(
    ("text", "x"),
    [
        ("(float[2,30000] x) => (float[2,1] y) <int64[1] a = {1}> { y = ReduceSum(x, a) }", None),
        ("(float[2,2,2] x) => (float[2] y) { y = Det(x) }", normal(2, 2, 2)),
    ],
    ids=["by rounding", "by ONNX's evaluator"],
)
def test_a_model_whose_outputs_are_all_decided_is_judged(executor, text, x):
    verdict = checked(executor, text, x=normal(2, 30000) if x is None else x)
    assert verdict.kind is Kind.OK
    assert verdict.detail == "2 of 2 output elements decided; 1 of 1 nodes judged"


@pytest.mark.parametrize(
    ("target", "kind"),
    [
        (Target.named("tvm"), "undecided"),
        (Target("planted", "halving", options={"halved": "any"}), "wrong"),
        (Target("planted", "by a pass", options={"halved": "any", "needs": "optimizer"}), "wrong"),
    ],
    ids=lambda value: getattr(value, "label", value),
)
def test_a_long_sum_may_be_added_up_in_16_bits_but_not_be_halved(executor, target, kind):
    text = "(float16[4096] x) => (float16 y) { y = ReduceSum<keepdims=0>(x) }"
    assert checked(executor, text, target, x=np.ones(4096)).kind == kind


def test_a_kernel_that_only_agrees_with_itself_is_not_ok():
    text = "(float[2,2,2] x) => (float[2] y) { y = Det(x) }"
    with Executor() as own:
        verdict = checked(
            own, text, Target.named("planted", options={"wrong": "any"}), x=normal(2, 2, 2)
        )
    assert verdict.kind is Kind.UNDECIDED
    assert "agree with the compiler's unoptimized run" in verdict.detail
    assert "elements decided" not in verdict.detail


def test_an_output_that_was_not_looked_at_is_named(executor):
    text = "(float[2] x) => (float[2] y, float[2] w) { a = Neg(x) y = Abs(a) w = Sqrt(a) }"
    verdict = checked(executor, text, x=[1, 2])
    assert verdict.kind is Kind.UNDECIDED
    assert verdict.detail.startswith("output 'w' could not be judged")
    assert verdict.detail.endswith("give others with --inputs") and "strict" not in verdict.detail
    assert checked(executor, text, x=[-1, 2]).kind is Kind.OK


def test_strict_is_named_where_it_would_decide_more(executor):
    text = """(float[2,3] x) => (float[2] y) <int64[1] last = {1}>
        { y = ReduceLogSumExp<keepdims=0>(x, last) }"""
    x, openvino = [[1, np.nan, 3], [1, 2, 3]], Target.named("openvino")
    verdict = checked(executor, text, openvino, x=x)
    assert verdict.kind is Kind.UNDECIDED
    assert "--strict" in verdict.detail
    assert checked(executor, text, openvino, strict=True, x=x).kind is Kind.WRONG


def with_lost_transpose(layers=7):
    """ONNX Runtime's MatmulTransposeFusion loses the transpose, below some dense layers."""
    rng, width = np.random.default_rng(0), 32
    body = " ".join(f"m{i} = MatMul(x{i}, W{i}) x{i + 1} = Tanh(m{i})" for i in range(layers))
    model = model_from(
        f"""(float[{width},{width}] x0, float[{width}] v) => (float[{width}] y)
        {{ {body} t = Transpose<perm=[1,0]>(x{layers}) y = MatMul(t, v) }}"""
    )
    for i in range(layers):
        weights = rng.standard_normal((width, width), np.float32) * np.float32(0.18)
        model.graph.initializer.append(onnx.numpy_helper.from_array(weights, f"W{i}"))
    x, v = (rng.standard_normal(shape, np.float32) for shape in ((width, width), width))
    return Trial(user_case(model, {"x0": x, "v": v}), ORT)


def test_a_gross_error_under_wide_bounds_is_wrong(executor):
    trial = with_lost_transpose()
    by_bounds = judge_outputs(executor.run(trial).outputs, {"y": evaluate(trial.case)["y"]})
    assert by_bounds.kind is Kind.IMPRECISE
    assert judge(executor, trial).kind is Kind.WRONG
    assert check(executor, trial)[1].kind is Kind.WRONG


@pytest.mark.parametrize("investigate", [explain_locally, reduce_locally])
def test_a_gross_error_under_wide_bounds_has_its_culprit(investigate, monkeypatch):
    monkeypatch.setattr("tensorhunt.commands.investigate.default_targets", list)  # no witnesses
    verdict, (bug, *_) = investigate(with_lost_transpose())
    assert (verdict.kind, bug.culprit) == (Kind.WRONG, ("MatmulTransposeFusion",))
    assert (bug.doubt, bug.needs_reproducer) == ("", False)


def test_an_error_of_a_few_roundings_stays_imprecise():
    case = case_from("(float[1] x) => (float[1] y) { t = Sqrt(x) y = Neg(t) }", x=[100.5])
    with Executor() as own:
        trial = Trial(case, Target.named("planted", options={"rounded": "Neg"}))
        assert judge(own, trial).kind is Kind.IMPRECISE
