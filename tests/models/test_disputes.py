"""A result that ONNX leaves open is no bug for `check`, and hides no bug beside it."""

from dataclasses import replace

import numpy as np
import pytest

from tensorhunt.commands.check import check
from tensorhunt.commands.inputs import GivenCase
from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.triage.graph.trigger.disputes import disputes
from tensorhunt.triage.oracle.verdicts import Kind
from testkit.examples import case_from

ORT = Target.named("onnxruntime")
SCALES = "float s = {0.5}, uint8 z = {0}, float t = {0.25}, uint8 u = {100}"
TWICE = """a = QuantizeLinear(x, s, z) b = DequantizeLinear(a, s, z)
    c = QuantizeLinear(b, t, u) q = DequantizeLinear(c, t, u)"""
# ONNX Runtime's MatmulTransposeFusion is wrong where the second operand is a vector.
FAULTY = "p = Transpose<perm=[1,0]>(r) y = MatMul(p, v)"
VALUES = {"x": [0.3, 1.7, 20.2], "r": np.arange(9).reshape(3, 3), "v": [1, 2, 4]}
SUM = "(uint8[2] x) => (uint8[2] y) { y = Add(x, x) }"


def resized(size, how, mode="linear"):
    given = f"int64[1] n = {{{size}}}" if isinstance(size, int) else f"float[1] n = {{{size}}}"
    operands = "x, , , n" if isinstance(size, int) else "x, , n"
    attributes = f'mode="{mode}", coordinate_transformation_mode="{how}"'
    text = f"(float[5] x) => (float[?] y) <{given}> {{ y = Resize<{attributes}>({operands}) }}"
    return case_from(text, 19, x=[1, 2, 4, 8, 16])


@pytest.mark.parametrize(
    ("size", "how", "is_open"),
    [
        (1, "half_pixel", False),
        (1, "pytorch_half_pixel", False),
        (1, "asymmetric", False),
        (1, "align_corners", True),
        (2, "align_corners", False),
        (2.0, "half_pixel", False),
        (0.5, "half_pixel", True),
        (0.5, "half_pixel_symmetric", False),
    ],
)
def test_a_resize_is_open_only_where_its_formula_is(size, how, is_open):
    assert bool(list(disputes(resized(size, how)))) == is_open


def test_a_fractional_size_is_not_open_if_both_scales_pick_the_same_elements():
    assert not list(disputes(resized(0.3, "asymmetric", "nearest")))


def test_empty_axes_are_defined():
    text = "(float[2] x) => (float[1] y) <int64[0] none = {}> { y = ReduceSum(x, none) }"
    case = case_from(text, x=[1, 2])
    assert case.graph.nodes[0].attrs["axes"] == ()
    assert not list(disputes(case))


@pytest.mark.parametrize("rewrite", [False, True])
def test_an_open_result_is_undecided_and_says_why(executor, rewrite):
    text = f"(float[3] x) => (float[3] q) <{SCALES}> {{ {TWICE} }}"
    trial = Trial(case_from(text, x=VALUES["x"]), ORT)
    verdict = check(executor, trial, rewrite=rewrite)[1]
    assert verdict.kind is Kind.UNDECIDED
    assert "DequantizeLinear 'q' is open, since runtimes merge two pairs" in verdict.detail
    assert check(executor, replace(trial, strict=True))[1].kind.is_mismatch


@pytest.mark.parametrize("vector", ["v = Neg(w)", "v = Add(q, w)"], ids=["beside", "below"])
def test_a_bug_beside_or_below_an_open_result_is_found(executor, vector):
    text = f"""(float[3] x, float[3,3] r, float[3] w) => (float[3] q, float[3] y) <{SCALES}>
        {{ {TWICE} {vector} {FAULTY} }}"""
    case = case_from(text, x=VALUES["x"], r=VALUES["r"], w=VALUES["v"])
    trial, verdict = check(executor, Trial(case, ORT))
    assert (verdict.kind, verdict.mismatched) == (Kind.WRONG, ("y",))
    assert not list(disputes(trial.case))


def test_a_stored_bug_that_is_disputed_can_still_be_retested(executor):
    case = case_from(f"(float[3] x) => (float[3] q) <{SCALES}> {{ {TWICE} }}", x=VALUES["x"])
    stored = {"compiler": "onnxruntime", "device": "cpu", "dispute": next(disputes(case))}
    assert check(executor, GivenCase(case, stored).one_trial([], None, None))[1].kind.is_mismatch


class Changing(Executor):
    """Stands for a compiler whose sums of uint8 come out as given."""

    def __init__(self, result):
        super().__init__()
        self.result = np.uint8(result)

    def run(self, trial):
        return replace(super().run(trial), reply=[self.result])


@pytest.mark.parametrize(
    ("compiler", "result", "kind"),
    [
        ("onnxruntime", [255, 2], Kind.UNDECIDED),  # it saturates
        ("onnxruntime", [255, 3], Kind.WRONG),  # and is wrong where nothing overflows
        ("onnxruntime", [255], Kind.WRONG),
        ("xla", [255, 2], Kind.WRONG),  # JAX does wrap around
    ],
)
def test_only_the_elements_that_wrap_around_in_onnx_are_open(compiler, result, kind):
    with Changing(result) as changing:
        trial = Trial(case_from(SUM, x=[200, 1]), Target.named(compiler))
        assert check(changing, trial)[1].kind is kind


@pytest.mark.parametrize(
    ("options", "kind"),
    [
        ({"error": "Conv"}, Kind.UNDECIDED),
        ({"error": "Conv", "needs": "optimizer"}, Kind.ERROR),
        ({"error": "Neg"}, Kind.ERROR),
        ({"segfault": "Conv"}, Kind.CRASH),
    ],
)
def test_a_compiler_may_refuse_a_node_that_may_be_invalid_and_no_other(options, kind):
    text = """(float[1,1,2] x) => (float[1,1,1] y) <float[1,1,1] w = {2}>
        { c = Conv<strides=[2], auto_pad="SAME_UPPER">(x, w) y = Neg(c) }"""
    trial = Trial(case_from(text, x=[[[1, 2]]]), Target.named("planted", options=options))
    with Executor() as own:
        assert check(own, trial)[1].kind is kind
