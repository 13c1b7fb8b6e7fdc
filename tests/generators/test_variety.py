"""Motifs, mutation, computed attributes and other opsets."""

from collections import Counter
from contextlib import suppress
from random import Random

import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tensorhunt.campaign.worker.seeds import bug_seeds, model_seeds
from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.generators import values
from tensorhunt.generators.growth import GrowingGraph
from tensorhunt.generators.motifs.builder import MOTIFS, MotifBuilder
from tensorhunt.generators.mutation import mutated
from tensorhunt.generators.registry import GENERATORS
from tensorhunt.graphs.errors import InvalidNode, MayTrap, UserError
from tensorhunt.graphs.onnx_io import from_model, to_model
from tensorhunt.graphs.reference import evaluate
from tensorhunt.graphs.scope import Scope
from tensorhunt.graphs.tensors import INTEGERS, TensorType
from tensorhunt.triage.oracle.verdicts import Kind
from tensorhunt.triage.registry import judge
from testkit.deep_models import architecture
from testkit.examples import case_from, generated, known_path

ORT = Target.named("onnxruntime")


def drawn(name, seed, straight=False):
    graph = GrowingGraph(Random(seed), Scope((1, 12)), values.MODERATE_MIX)
    builder = MotifBuilder(graph)
    builder.near_miss = None if straight else builder.near_miss
    with suppress(InvalidNode, MayTrap):
        builder.add_motif(MOTIFS[name])
        return graph.case()
    return None


@pytest.mark.parametrize("name", MOTIFS)
def test_a_motif_can_be_drawn_and_is_valid_onnx(name):
    cases = [case for seed in range(40) if (case := drawn(name, seed))]
    assert len(cases) >= 10
    for case in cases:
        onnx.checker.check_model(to_model(case.graph), full_check=True)


@pytest.mark.parametrize(
    ("name", "fusion"),
    [("layer_norm", "LayerNormFusion"), ("gelu", "GeluFusion"), ("gated", "QuickGeluFusion")],
)
def test_a_straight_motif_makes_its_fusion_fire(executor, name, fusion):
    cases = filter(None, (drawn(name, seed, straight=True) for seed in range(30)))
    fired = {name for case in cases for name in judge(executor, Trial(case, ORT)).fired}
    assert any(name.startswith(fusion) for name in fired)


def test_near_misses_bend_a_motif_in_many_ways():
    graphs = [case.graph for seed in range(400) if (case := drawn("rms_norm", seed))]
    means = [node for graph in graphs for node in graph.nodes if node.op == "ReduceMean"]
    assert {node.attrs.get("keepdims", 1) for node in means} == {0, 1}
    assert len({node.attrs["axes"] for node in means}) > 2
    assert any(len(graph.outputs) > 1 for graph in graphs)
    assert any(node.op == "ReduceSum" for graph in graphs for node in graph.nodes)


@pytest.mark.parametrize("name", ["motifs", "mutation"])
@given(seed=st.integers(0, 10**6))
def test_a_case_is_valid_onnx_and_reads_back_the_same(name, seed):
    parent = GENERATORS["motifs"](Random(-seed), Scope()) or generated(seed)
    if case := GENERATORS[name](Random(seed), Scope(corpus=[parent])):
        model = to_model(case.graph)
        onnx.checker.check_model(model, full_check=True)
        again = from_model(model, case.inputs).graph
        assert (again.nodes, again.opset) == (case.graph.nodes, case.graph.opset)
        assert evaluate(case)
        assert 3 <= len(case.graph.nodes) <= 12


def test_a_mutant_differs_from_its_parent_but_keeps_most_of_it():
    parent = generated(3, nodes=(8, 8))
    ops = Counter(node.op for node in parent.graph.nodes)
    mutants = [GENERATORS["mutation"](Random(n), Scope(corpus=[parent])) for n in range(50)]
    kept = [(ops & Counter(node.op for node in m.graph.nodes)).total() for m in mutants if m]
    assert np.mean(kept) > 6
    assert len({mutant.program_digest for mutant in mutants if mutant}) > 40


def test_a_real_model_gives_small_seeds():
    seed = mutated(architecture("squeezenet"), Random(0), Scope(), set())
    assert "Conv" in [node.op for node in seed.graph.nodes]
    assert max(type_.size for type_ in seed.graph.types.values()) <= 8192


def test_a_folder_of_models_is_a_corpus(tmp_path):
    with pytest.raises(UserError, match="has 0 models"):
        model_seeds(tmp_path, Scope())
    (tmp_path / "mine.ONNXTXT").write_bytes(known_path("ort_layernorm_keepdims0").read_bytes())
    assert "Sqrt" in {n.op for seed in model_seeds(tmp_path, Scope()) for n in seed.graph.nodes}
    (tmp_path / "torn.onnx").write_bytes(b"\xff" * 9)
    with pytest.raises(UserError, match=r"torn\.onnx is truncated"):
        model_seeds(tmp_path, Scope())


def test_a_damaged_old_bundle_is_no_seed(home):
    (home / "campaigns/c/bugs/b").mkdir(parents=True)
    assert bug_seeds(home) == []


@pytest.mark.parametrize("opset", [11, 13, 17])
def test_an_old_opset_is_kept_while_it_can_say_the_graph(executor, opset):
    text = "(float[2,2] x) => (float[2,1] y) { y = ReduceMean<axes=[1]>(x) }"
    case = case_from(text, opset, x=np.eye(2)).edited()
    assert to_model(case.graph).opset_import[0].version == opset
    assert judge(executor, Trial(case, ORT)).kind is Kind.OK
    newer = case_from("(float[2] x) => (float[2] y) { y = Mish(x) }", x=[1, 2])
    assert newer.edited(opset=opset).graph.opset == 18


def test_a_later_opset_that_no_longer_takes_a_node_is_passed_over():
    text = "(int32[1] x, float s) => (uint8[1] y) { y = QuantizeLinear(x, s) }"
    assert case_from(text, x=[1], s=1).edited(opset=21).graph.opset == 18


@pytest.mark.parametrize("dtype", INTEGERS)
def test_huge_values_lie_past_a_narrower_type_and_inside_their_own(dtype):
    draw = values.Values(Random(0)).draw
    sizes = {abs(n) for _ in range(30) for n in draw(TensorType(dtype, (4,)), values.huge).tolist()}
    assert max(sizes) < np.iinfo(dtype).max * 0.75
    assert (max(sizes) > 2**53) == dtype.endswith("64")


def test_mutation_changes_an_attribute_and_keeps_the_operands():
    text = "(float[2,3,4] x, float[4] g) => (float[2,3,4] y) { y = LayerNormalization(x, g) }"
    parent, seen = case_from(text, x=np.ones((2, 3, 4)), g=[1, 2, 3, 4]), set()
    for seed in range(60):
        if case := mutated(parent, Random(seed), Scope(), {"attributes"}):
            model = to_model(case.graph)
            onnx.checker.check_model(model, full_check=True)
            norms = (node for node in case.graph.nodes if node.op == "LayerNormalization")
            seen |= {
                (n.attrs.get("axis", -1) % 3, case.graph.types[n.inputs[1]].shape) for n in norms
            }
    assert {(1, (4,)), (1, (3, 4))} <= seen
