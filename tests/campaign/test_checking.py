"""`check` on deep models, and on models with operators that have no bounds."""

import numpy as np
import pytest

from benchmarks.deep_models import Faulty, architecture, checked, perceptron
from campaign.checking import check
from compilers.trial import Target, Trial
from graphs.pieces import ANCHORS, partition, pieces
from graphs.reference import evaluate
from tests.examples import case_from, generated
from triage.bench import Bench
from triage.verdicts import Kind

ORT = Target.named("onnxruntime")
OPAQUE = "(float[2,2] x) => (float y) { d = Det(x) y = Neg(d) }"


def test_a_deep_model_is_decided_in_pieces_where_the_whole_is_not(bench):
    case = perceptron(40)
    assert bench.judge(Trial(case, ORT)).kind is Kind.UNDECIDED
    verdict = check(bench, Trial(case, ORT), rewrite=False)[1]
    assert verdict.kind is Kind.OK
    assert "in pieces: 10 of 10 judged" in verdict.detail


@pytest.mark.parametrize("name", ["squeezenet", "transformer"])
def test_a_real_architecture_passes_and_a_fault_in_its_middle_is_caught(name):
    case = architecture(name)
    assert checked(Bench(), case)[0].kind is Kind.OK
    faulty = Faulty(case.graph)
    verdict = checked(faulty, case)[0]
    assert verdict.kind.is_mismatch
    assert "in the piece from" in verdict.detail


@pytest.mark.parametrize("seed", range(30))
def test_pieces_cover_a_graph_with_one_anchor_each(seed):
    case = generated(seed, nodes=(20, 30))
    parts = partition(case.graph)
    assert sorted(n.id for part in parts for n in part) == sorted(n.id for n in case.graph.nodes)
    assert all(sum(node.op in ANCHORS for node in part) <= 1 for part in parts)
    for piece, bounds in pieces(case):
        assert all(bounds[name].type == case.graph.types[name] for name in piece.graph.outputs)


def test_a_fusion_above_an_anchor_stays_in_its_piece():
    text = """(float[2,2] x, float[2,2] w) => (float[2,2] y)
    { a = MatMul(x, w) t = Transpose(a) y = MatMul(t, w) }"""
    last = list(pieces(case_from(text, x=np.eye(2), w=np.eye(2))))[-1][0]
    assert [node.op for node in last.graph.nodes] == ["Transpose", "MatMul"]


def test_below_an_opaque_node_the_unoptimized_run_stands_in_and_the_verdict_says_so(bench):
    case = case_from(OPAQUE, x=[[1, 2], [3, 4]])
    assert evaluate(case)["y"].free.all()
    verdict = bench.judge(Trial(case, ORT))
    assert verdict.kind is Kind.OK
    assert "no bounds below Det: compared with the unoptimized run, within 1%" in verdict.detail


def test_a_fault_of_the_optimizer_shows_below_an_opaque_node():
    target = Target.named("planted", options={"wrong": "Neg", "needs": "optimizer"})
    with Bench() as bench:
        assert bench.judge(Trial(case_from(OPAQUE, x=[[1, 2], [3, 4]]), target)).kind is Kind.WRONG


@pytest.mark.parametrize(
    "body", ["d = Det(x) y = Floor(d)", "r = RandomUniformLike(x) y = ReduceSum<keepdims=0>(r)"]
)
def test_what_one_run_cannot_say_of_another_is_not_compared(bench, body):
    case = case_from(f"(float[2,2] x) => (float y) {{ {body} }}", x=[[1, 2], [3, 4]])
    assert bench.judge(Trial(case, ORT)).kind is Kind.UNDECIDED


@pytest.mark.parametrize("name", ["inductor", "xla"])
def test_a_framework_without_a_spelling_is_unsupported(bench, name):
    trial = Trial(case_from(OPAQUE, x=np.eye(2)), Target.named(name))
    assert check(bench, trial, rewrite=False)[1].kind is Kind.UNSUPPORTED
