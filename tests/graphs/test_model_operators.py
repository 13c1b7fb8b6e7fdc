"""The bounds of masks, and of the quantized and recurrent operators, against ONNX Runtime."""

import numpy as np
import pytest

from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.graphs.reference import evaluate
from tensorhunt.triage.oracle.verdicts import Kind
from tensorhunt.triage.registry import judge
from testkit.examples import case_from

LOWEST = float(np.finfo("float32").min)
MASKINGS = {
    "added": "m = Where(keep, zero, low) s = Add(x, m)",
    "selected": "m = Where(keep, x, low) s = Div(m, two)",
    "scaled": "f = Cast<to=1>(keep) g = Sub(one, f) m = Mul(g, low) s = Add(x, m)",
}
ENDINGS = {
    "softmax": "y = Softmax(s)",
    "written out": "t = ReduceMax(s, last) d = Sub(s, t) e = Exp(d) "
    "n = ReduceSum(e, last) y = Div(e, n)",
}


def assert_decided_and_right(executor, case):
    verdict = judge(executor, Trial(case, Target.named("onnxruntime")))
    assert verdict.kind is Kind.OK, verdict.detail
    assert verdict.decided > 0.99 * verdict.elements


def masked(masking, ending, low, keep):
    text = f"""(float[2,3] x, bool[2,3] keep, float low) => (float[2,3] y)
        <float zero = {{0}}, float one = {{1}}, float two = {{2}}, int64[1] last = {{1}}>
        {{ {MASKINGS[masking]} {ENDINGS[ending]} }}"""
    return case_from(text, x=[[1, 2, 3], [0.5, -1, 2]], keep=keep, low=low)


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize(
    ("masking", "low"),
    [*((m, LOWEST) for m in MASKINGS), ("added", -np.inf), ("selected", -np.inf)],
)
def test_a_masked_softmax_is_decided(executor, masking, ending, low):
    assert_decided_and_right(executor, masked(masking, ending, low, [[1, 0, 0], [1, 1, 0]]))


@pytest.mark.parametrize("ending", ENDINGS)
def test_what_may_be_nan_stays_free(ending):
    whole_row = masked("added", ending, -np.inf, [[0, 0, 0], [1, 1, 0]])
    assert evaluate(whole_row)["y"].free.all(1).tolist() == [True, False]
    zero_times_infinity = masked("scaled", ending, -np.inf, [[1, 0, 0], [1, 1, 0]])
    assert evaluate(zero_times_infinity)["y"].free.all()


@pytest.mark.parametrize("direction", ["forward", "reverse", "bidirectional"])
@pytest.mark.parametrize(
    ("op", "gates", "more"),
    [("RNN", 1, ""), ("GRU", 3, ""), ("GRU", 3, ", linear_before_reset=1"), ("LSTM", 4, "")],
)
def test_a_long_recurrence_is_decided(executor, op, gates, more, direction):
    rng, sides, rows = np.random.default_rng(0), 1 + (direction == "bidirectional"), 8 * gates
    shapes = {
        "x": (100, 3, 5),
        "w": (sides, rows, 5),
        "r": (sides, rows, 8),
        "b": (sides, 2 * rows),
    }
    declared = ", ".join(f"float{list(shape)} {name}" for name, shape in shapes.items())
    text = f"""({declared}, int32[3] n) => (float[100,{sides},3,8] y, float[{sides},3,8] h)
        {{ y, h = {op}<hidden_size=8, direction="{direction}"{more}>(x, w, r, b, n) }}"""
    values = {name: rng.normal(0, 0.3, shape) for name, shape in shapes.items()}
    assert_decided_and_right(executor, case_from(text, **values, n=[100, 40, 1]))


QUANTIZED = {
    "(int32[1,4,6,6] y)": "y = MatMulInteger(a, a, zero, zero)",
    "(int32[1,2,3,3] y)": "y = ConvInteger<group=2, pads=[1,1,1,1], strides=[2,2]>(a, w, zero)",
    "(uint8[1,4,6,6] y)": "y = QLinearMatMul(a, s, zero, a, s, zero, t, zero)",
    "(uint8[1,2,4,4] y)": "y = QLinearConv<group=2>(a, s, zero, w, each, zero, t, zero, bias)",
}


@pytest.mark.parametrize("result", QUANTIZED)
def test_a_quantized_product_is_decided(executor, result):
    text = f"""(uint8[1,4,6,6] a, uint8[2,2,3,3] w) => {result} <uint8 zero = {{120}},
        float s = {{0.013}}, float t = {{0.07}}, float[2] each = {{0.01, 0.02}},
        int32[2] bias = {{900, -70}}> {{ {QUANTIZED[result]} }}"""
    rng = np.random.default_rng(0)
    a, w = rng.integers(0, 256, (1, 4, 6, 6)), rng.integers(0, 256, (2, 2, 3, 3))
    assert_decided_and_right(executor, case_from(text, a=a, w=w))
