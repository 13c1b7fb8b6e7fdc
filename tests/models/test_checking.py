"""`check` on deep models, and on models with operators that have no bounds."""

import numpy as np
import onnx
import pytest

from tensorhunt.campaign.worker.seeds import model_seeds
from tensorhunt.commands.check import check
from tensorhunt.commands.inputs import open_model
from tensorhunt.compilers.choices import Choices
from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.graphs.editing.context import ANCHORS, DEEPEST
from tensorhunt.graphs.editing.pieces import pieces
from tensorhunt.graphs.errors import UserError
from tensorhunt.graphs.reference import evaluate
from tensorhunt.graphs.scope import Scope
from tensorhunt.triage.graph.rounding import BY_ROUNDING
from tensorhunt.triage.oracle.verdicts import Kind
from tensorhunt.triage.registry import judge
from testkit.deep_models import Faulty, architecture, checked, perceptron
from testkit.examples import LAYER, case_from, generated, model_from

ORT = Target.named("onnxruntime")
OPAQUE = "(float[2,2] x) => (float y) { d = Det(x) y = Neg(d) }"


def test_a_deep_model_is_decided_in_pieces_where_the_whole_is_not(executor):
    case = perceptron(40)
    assert judge(executor, Trial(case, ORT)).kind is Kind.UNDECIDED
    verdict = check(executor, Trial(case, ORT), rewrite=False)[1]
    assert verdict.kind is Kind.OK
    assert verdict.detail == "2,048 of 2,048 output elements decided; 40 of 40 nodes judged"


@pytest.mark.parametrize(
    "name", [pytest.param("squeezenet", marks=pytest.mark.slow), "transformer"]
)
def test_a_real_architecture_passes_and_a_fault_in_its_middle_is_caught(name):
    case = architecture(name)
    assert checked(Executor(), case)[0].kind is Kind.OK
    faulty = Faulty(case.graph)
    verdict = checked(faulty, case)[0]
    assert verdict.kind.is_mismatch
    assert "in the piece from" in verdict.detail


@pytest.mark.parametrize("seed", range(30))
def test_pieces_cover_a_graph_with_one_anchor_each(seed):
    case = generated(seed, nodes=(20, 30))
    parts = []
    for piece in pieces(case):
        parts.append(piece.nodes)
        types = piece.case(DEEPEST).graph.types
        assert all(x.type == types[n] == case.graph.types[n] for n, x in piece.bounds.items())
    assert sorted(n.id for part in parts for n in part) == sorted(n.id for n in case.graph.nodes)
    assert all(sum(node.op in ANCHORS for node in part) <= 1 for part in parts)


def test_a_fusion_above_an_anchor_stays_in_its_piece():
    text = """(float[2,2] x, float[2,2] w) => (float[2,2] y)
    { a = MatMul(x, w) t = Transpose(a) y = MatMul(t, w) }"""
    *_, last = (piece.case(1) for piece in pieces(case_from(text, x=np.eye(2), w=np.eye(2))))
    assert [node.op for node in last.graph.nodes] == ["Transpose", "MatMul"]


def test_below_an_opaque_node_the_unoptimized_run_stands_in(executor):
    case = case_from(OPAQUE, x=[[1, 2], [3, 4]])
    assert evaluate(case)["y"].free.all()
    verdict = check(executor, Trial(case, ORT))[1]
    assert verdict.kind is Kind.OK
    assert verdict.detail == "1 of 1 output elements decided; 1 of 2 nodes judged; not judged: Det"


def test_a_fault_of_the_optimizer_shows_below_an_opaque_node():
    target = Target.named("planted", options={"wrong": "Neg", "needs": "optimizer"})
    with Executor() as executor:
        assert (
            judge(
                executor,
                Trial(case_from(OPAQUE, x=[[1, 2], [3, 4]]), target, Choices(oracle=BY_ROUNDING)),
            ).kind
            is Kind.WRONG
        )


@pytest.mark.parametrize(
    "body", ["d = Det(x) y = Floor(d)", "r = RandomUniformLike(x) y = ReduceSum<keepdims=0>(r)"]
)
def test_what_one_run_cannot_say_of_another_is_not_compared(executor, body):
    case = case_from(f"(float[2,2] x) => (float y) {{ {body} }}", x=[[1, 2], [3, 4]])
    assert judge(executor, Trial(case, ORT, Choices(oracle=BY_ROUNDING))).kind is Kind.UNDECIDED


QDQ = "q = QuantizeLinear(x, s) a = DequantizeLinear(q, s) w = DequantizeLinear(k, s)"
ODD_MODELS = {
    "an input as an output": (17, "(float[4] x) => (float[4] y, float[4] x) { y = Relu(x) }"),
    "a constant as an output": (
        17,
        "(float[4] x) => (float[4] y, float c) <float c = {1}> { y = Relu(x) }",
    ),
    "an output twice": (17, "(float[4] x) => (float[4] y, float[4] y) { y = Relu(x) }"),
    "an old opaque node": (
        9,
        "(float[2,3,4] x) => (float[2,3,4] y) <bool[2] c = {1, 1}> "
        "{ r = Relu(x) t = Compress<axis=0>(r, c) f = Neg(t) y = Softmax<axis=1>(f) }",
    ),
    "a stale shape": (17, "(float[8] x) => (int64[1,99] y) { r = Relu(x) y = NonZero(r) }"),
    "a shape that we made up": (
        17,
        "(float[4,6] x, int64[2] s) => (float[?,?] y) { y = Reshape(x, s) }",
    ),
    "an unused node": (
        17,
        "(float[4] x, int64[3] i) => (float[4] y) { d = Gather(x, i) y = Relu(x) }",
    ),
    "an old Resize": (
        10,
        "(float[1,1,5,5] x) => (float[1,1,3,3] y) <float[4] s = {1, 1, 0.6, 0.6}> "
        "{ y = Resize(x, s) }",
    ),
    "a float bias among quantized operands": (
        17,
        "(float[2,2] x) => (uint8[2,2] y) <float s = {0.3}, float t = {0.001}, "
        "uint8[2,2] k = {1, 0, 0, 0}, "
        f"float[2] b = {{0.04, 0.13}}> {{ {QDQ} m = Gemm(a, w, b) y = QuantizeLinear(m, t) }}",
    ),
}


@pytest.mark.parametrize("name", ODD_MODELS)
def test_an_odd_model_that_runs_rightly_raises_no_alarm(executor, tmp_path, name):
    opset, text = ODD_MODELS[name]
    onnx.save(model_from(text, opset), tmp_path / "odd.onnx")
    case = open_model(str(tmp_path / "odd.onnx"), None, [], None).case
    verdict = check(executor, Trial(case, ORT), rewrite=True)[1]
    assert verdict.kind in (Kind.OK, Kind.UNDECIDED), verdict.detail


def test_an_opaque_node_gets_mild_inputs_whatever_its_name_and_is_named_if_not_judged(
    executor, tmp_path
):
    model = model_from("(float[9,2,2] x) => (float[9] y) { d = Det(x) y = Neg(d) }")
    model.graph.node[0].name = "/RandomCropNet/Det"
    onnx.save(model, tmp_path / "named.onnx")
    case = open_model(str(tmp_path / "named.onnx"), None, [], None).case
    assert np.abs(case.inputs["x"]).max() < 10
    assert judge(executor, Trial(case, ORT, Choices(oracle=BY_ROUNDING))).decided
    stepped = case_from("(float[2,2] x) => (float y) { d = Det(x) y = Floor(d) }", x=np.eye(2))
    assert "not judged: Det" in check(executor, Trial(stepped, ORT), rewrite=False)[1].detail


@pytest.mark.parametrize("name", ["inductor", "xla"])
def test_a_framework_without_a_spelling_is_unsupported(executor, name):
    trial = Trial(case_from(OPAQUE, x=np.eye(2)), Target.named(name))
    assert check(executor, trial, rewrite=False)[1].kind is Kind.UNSUPPORTED


def test_a_corpus_gives_seeds_or_names_every_file_that_it_cannot_use(tmp_path):
    onnx.save(model_from(LAYER), tmp_path / "good.onnx")
    assert model_seeds(tmp_path, Scope())
    for name in ("first", "second"):
        (tmp_path / f"{name}.onnx").write_text("not a model")
    with pytest.raises(UserError, match=r"first\.onnx.*\n.*second\.onnx"):
        model_seeds(tmp_path, Scope())


@pytest.mark.parametrize(
    ("text", "effect"),
    [
        ("(float[2,2] x) => (float[2,2] y) { y = Neg(x) d = Relu(x) }", "error"),
        ("(float[2,2] x) => (float[2,2] y, float d) { y = Neg(x) d = Det(x) }", "wrong"),
    ],
)
def test_an_unused_or_opaque_node_excuses_no_fault_beside_it(executor, text, effect):
    trial = Trial(case_from(text, x=np.eye(2)), Target.named("planted", options={effect: "Neg"}))
    assert judge(executor, trial).kind == effect
