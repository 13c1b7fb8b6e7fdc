"""Faults that show only in a whole model, behind noise or control flow, or at other sizes."""

import numpy as np
import onnx
import pytest

from tensorhunt.commands.check import check
from tensorhunt.commands.inputs import GivenCase
from tensorhunt.commands.investigate import reduce_locally
from tensorhunt.compilers.choices import Choices
from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.graphs.onnx_io.feeds import user_case
from tensorhunt.graphs.onnx_io.unfolding import unfold
from tensorhunt.graphs.running import run
from tensorhunt.triage.graph.rounding import BY_ROUNDING, judge_by_rounding, unfolded
from tensorhunt.triage.oracle.verdicts import Kind
from tensorhunt.triage.registry import judge
from testkit.burying import buried_deep
from testkit.deep_models import Faulty, perceptron
from testkit.examples import case_from, known_case, model_from

ORT = Target.named("onnxruntime")
# ONNX Runtime's MatmulTransposeFusion is wrong where the second operand is a vector.
FAULTY = "t = Transpose<perm=[1,0]>(r) v = ReduceMax<axes=[1], keepdims=0>(r) y = MatMul(t, v)"


def normal(*shape):
    return np.random.default_rng(len(shape)).normal(size=shape).astype("float32")


def model(text, constants=(), **inputs):
    made = model_from(text, 17)
    made.graph.initializer.extend(onnx.numpy_helper.from_array(x, n) for n, x in constants)
    return user_case(made, {name: np.asarray(value) for name, value in inputs.items()})


def checked(executor, case, compiler="onnxruntime"):
    return check(executor, GivenCase(case).one_trial([compiler], None, None))


class FaultyInLongModels(Faulty):
    def run(self, trial):
        return super().run(trial) if trial.case.length > 20 else Executor.run(self, trial)


def test_a_fault_that_no_piece_shows_is_found_in_the_whole_and_followed_to_its_node():
    case = perceptron(40, width=64)
    with FaultyInLongModels(case.graph, is_in_kernel=False) as faulty:
        trial, verdict = checked(faulty, case)
    assert verdict.kind is Kind.WRONG
    assert verdict.detail.startswith("in the whole model: output")
    assert verdict.detail.endswith(f"is off is {faulty.victim!r}, from a MatMul")
    assert trial.case is case


def test_what_onnx_leaves_open_is_not_held_against_another_compilers_run(executor):
    text = "(float[4] x) => (float[4] y) { i = Cast<to=6>(x) y = Cast<to=1>(i) }"
    trial = Trial(
        model(text, x=np.float32([3e9, 4e9, 5e9, 6e9])),
        Target.named("xla"),
        Choices(oracle=BY_ROUNDING),
    )
    assert judge(executor, trial).kind is Kind.UNDECIDED


def test_layers_that_share_a_weight_are_compiled_together(executor):
    layers = " ".join(f"m{i} = MatMul(x{i}, W{i}) x{i + 1} = Tanh(m{i})" for i in range(6))
    text = f"(float[4,128] x0) => (float[4,128] x6) {{ W5 = Transpose(W0) {layers} }}"
    weights = [(f"W{i}", np.roll(normal(128, 128), i) / 11) for i in range(5)]
    trial, verdict = checked(executor, model(text, weights, x0=normal(4, 128)), "openvino")
    assert verdict.kind is Kind.WRONG
    assert {"m0", "m5"} <= trial.case.graph.producers.keys()


def test_a_fault_behind_a_length_that_depends_on_noise_is_found(executor):
    text = f"""(float[8,4] x, float[1] gain) => (float[?] y) <int64[1] zero = {{0}}, float[1] four = {{4.5}}>
        {{ n = RandomNormalLike(gain) a = Mul(n, gain) b = Add(a, four) length = Cast<to=7>(b)
        r = Slice(x, zero, length, zero) {FAULTY} }}"""  # noqa: E501
    case = model(text, x=normal(8, 4), gain=np.float32([0.01]))
    assert checked(executor, case)[1].kind is Kind.WRONG


def test_noise_is_fed_in_so_that_the_outputs_are_judged_too(executor):
    text = "(float[64] x) => (float[64] y) { n = RandomNormalLike(x) a = Add(x, n) y = Tanh(a) }"
    verdict = checked(executor, model(text, x=normal(64)))[1]
    assert (verdict.kind, verdict.decided) == (Kind.OK, 64)
    assert verdict.detail.endswith("2 of 3 nodes judged; not judged: RandomNormalLike")


FLOWS = {
    "If": """(float[4,4] x) => (float[4] out) <bool yes = {1}> { out = If(yes) <
        then_branch = a () => (float[4] y) { r = Neg(x) BODY },
        else_branch = b () => (float[4] y) { y = ReduceSum<keepdims=0>(x, one) }> }""",
    "Loop": """(float[4,4] x) => (float[4,4] last, float[3,4] out) <int64 n = {3}>
        { last, out = Loop(n, , x) <body = b (int64 i, bool c, float[4,4] s)
        => (bool d, float[4,4] r, float[4] y) { d = Identity(c) r = Neg(s) BODY }> }""",
    "Scan": """(float[4,4] x) => (float[4,4] last, float[4,4] out) { last, out = Scan(x, x) <
        num_scan_inputs = 1, scan_input_directions = [1], scan_output_axes = [1],
        body = b (float[4,4] s, float[4] row) => (float[4,4] r, float[4] y)
        { r = Add(s, row) BODY }> }""",
}


def flow(name, body):
    return model(FLOWS[name].replace("BODY", body), [("one", np.array([1]))], x=normal(4, 4))


@pytest.mark.parametrize("name", FLOWS)
def test_control_flow_unfolds_to_a_graph_that_computes_the_same(executor, name):
    trial = Trial(flow(name, "y = ReduceMax<axes=[1], keepdims=0>(r)"), ORT)
    flat = unfolded(executor, trial).case
    assert not any(node.opaque for node in flat.graph.nodes)
    for ours, theirs in zip(run(flat, {}).values(), executor.run(trial).outputs, strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-5)
    verdict = check(executor, trial)[1]
    assert verdict.kind is Kind.OK
    assert verdict.coverage.unjudged == ({"ReduceSum": 1} if name == "If" else {})


@pytest.mark.parametrize("name", FLOWS)
def test_a_fault_inside_control_flow_is_found(executor, name):
    assert checked(executor, flow(name, FAULTY))[1].kind is Kind.WRONG


@pytest.mark.slow
def test_a_fault_inside_a_loop_is_reduced_and_explained():
    (bug, *_) = reduce_locally(Trial(flow("Loop", FAULTY), ORT))[1]
    assert [node.op for node in bug.trial.case.graph.nodes] == ["Transpose", "MatMul"]
    assert "MatmulTransposeFusion" in bug.culprit


def test_the_first_iterations_of_a_long_loop_are_judged():
    case = model(
        FLOWS["Loop"].replace("{3}", "{9999}").replace("[3,4]", "[9999,4]").replace("BODY", FAULTY),
        x=normal(4, 4),
    )
    ops = [node.op for node in unfold(case, lambda part: ()).case.graph.nodes]
    assert (ops.count("Neg"), ops.count("Loop")) == (64, 1)


def test_a_model_that_is_mostly_not_judged_is_undecided_and_says_why(executor):
    text = "(float[20000,2,2] x) => (float[?] y) { d = Det(x) u = Unique(d) y = Neg(u) }"
    large = normal(20_000, 2, 2).round()  # too large for ONNX's own evaluator
    verdict = checked(executor, model(text, x=large))[1]
    assert verdict.kind is Kind.UNDECIDED
    assert verdict.detail.startswith("most of the model could not be judged")
    assert verdict.coverage.unjudged == {"Det": 1, "Unique": 1}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", ["ort_divmul_int", "ort_layernorm_keepdims0"])
def test_a_bug_is_found_at_any_depth_though_later_nodes_wash_it_out(executor, name, seed):
    deep = buried_deep(executor, Trial(known_case(name), ORT), 50, seed)
    assert check(executor, deep)[1].kind is Kind.WRONG


def test_a_dynamic_model_also_runs_at_a_second_size(executor):
    text = "(float[N,3] r) => (float[3] y) { " + FAULTY + " }"
    right = checked(
        executor, model("(float[N,3] x) => (float[N,3] y) { y = Neg(x) }", x=normal(9, 3))
    )
    assert right[1].detail.endswith("also right with N=3")
    trial, verdict = checked(executor, model(text, r=normal(1, 3)))
    assert verdict.detail.startswith("with N=2: ")
    assert trial.choices.first_call == {"r": [1, 3]}


@pytest.mark.slow
def test_inductor_gets_python_numbers_and_symbolic_sizes(executor):
    text = """(float[N,N] x) => (float[M] y) <float five = {5}, int64[2] column = {-1, 1},
        int64[2] twice = {1, 2}, int64[1] back = {-1}, int64[1] end = {-99}, int64[1] zero = {0}>
        { a = Mul(x, five) b = Reshape(a, column) c = Tile(b, twice) d = Reshape(c, back)
        y = Slice(d, back, end, zero, back) }"""
    trial, verdict = checked(executor, model(text, x=normal(3, 3)), "inductor")
    assert trial.choices.spellings["a"] == "python_number"
    assert verdict.kind.is_bug


def test_openvino_takes_token_ids_but_no_int64_that_it_would_narrow(executor):
    text = """(int64[3] ids) => (float[3,4] y) <int64 one = {1}, int64 nine = {9}>
        { next = Add(ids, one) at = Mod(next, nine) y = Gather(table, at) }"""
    for ids, kind in (([1, 2, 3], Kind.OK), ([1, 2, 2**40], Kind.UNSUPPORTED)):
        case = model(text, [("table", normal(9, 4))], ids=ids)
        assert checked(executor, case, "openvino")[1].kind is kind


def test_an_infinity_is_no_bug_only_where_regrouping_may_overflow(executor):
    def verdict(factor):
        bits = np.array(factor, "float16").view("uint16")
        text = f"""(float16[2] x) => (float16[2] y) <float16 k = {{{bits}}}>
        {{ a = Mul(x, k) y = Mul(a, k) }}"""
        trial = Trial(case_from(text, x=[0.005, 0.001]), Target.named("onnxruntime"))
        overflowed = [np.full(2, np.inf, "float16")]
        return judge_by_rounding(executor, trial, overflowed, unfolded(executor, trial)).kind

    assert (verdict(300), verdict(30)) == (Kind.UNDECIDED, Kind.WRONG)
