"""`workaround` on ONNX models, with real bugs of ONNX Runtime."""

import asyncio
import math

import numpy as np
import onnx
import pytest

from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.graphs.onnx_io.patching import patched
from tensorhunt.rewriters.patches import single_patches
from tensorhunt.triage.oracle.verdicts import Kind
from tensorhunt.triage.registry import judge
from tensorhunt.workarounds.graph import ModelSearch
from testkit.commands import tensorhunt, tensorhunt_json
from testkit.examples import case_from, known_model, model_from
from testkit.investigations import pool_of

ORT = Target.named("onnxruntime")
# DivMulFusion makes (1 / d) * x into x / d, which is wrong for integers. Here it does so twice.
TWICE = """(int32[batch,2] d, int32[batch,2] x) => (int32[batch,2] y) <int32 one = {1}> {
    [first] q = Div(one, d)  a = Mul(q, x)  b = Add(a, x)  e = Add(d, d)
    [second] r = Div(one, e)  y = Mul(r, b)
}"""
INPUTS = {"d": [[2, 3], [1, 2]], "x": [[10, 12], [20, 30]]}


def search(executor, trial):
    return asyncio.run(ModelSearch(pool_of(executor), trial, math.inf).run())


@pytest.mark.parametrize("opset", [11, 18])
def test_each_failing_place_is_patched_and_the_interface_stays(executor, opset):
    case = case_from(TWICE, opset, **INPUTS)
    found = search(executor, Trial(case, ORT))
    before, after = (onnx.load_model_from_string(c.source) for c in (case, found.case))
    assert (len(found.changes), found.sizes, found.input_sets) == (2, ["batch=4"], 4)
    for part in ("input", "output", "initializer"):
        assert getattr(after.graph, part) == getattr(before.graph, part)
    assert after.opset_import == before.opset_import
    assert {node.name for node in after.graph.node} == {"first", "second", ""}
    assert len(after.graph.node) == len(before.graph.node) + 2
    assert judge(executor, Trial(found.case, ORT)).kind is Kind.OK


def test_a_patch_that_spells_out_a_dynamic_size_is_told_from_one_that_does_not():
    text = "(float[n,2] x) => (float[1,2] y) { y = ReduceMean<axes=[0]>(x) }"
    small, large = (case_from(text, 17, x=np.ones((n, 2))).graph for n in (2, 4))
    keys = [{patch.key: patch.rule for patch in single_patches(g, {"y"})} for g in (small, large)]
    assert "mean-as-sum" in keys[0].values()
    assert "mean-as-sum" not in {keys[0][key] for key in keys[0].keys() & keys[1].keys()}


def test_a_patch_drops_only_what_it_has_made_dead():
    text = "(float[2] x) => (float[2] y) { unused = Abs(x) a = Neg(x) b = Neg(a) y = Exp(b) }"
    patches = single_patches(case_from(text, x=[1, 2]).graph, {"a", "b"})
    (patch,) = (patch for patch in patches if patch.rule == "cancel-negations")
    model, _ = patched(model_from(text), patch.value, patch.fragment)
    assert [node.op_type for node in model.graph.node] == ["Abs", "Identity", "Exp"]


def test_the_command_writes_a_model_that_passes_and_names_the_switch(tmp_path):
    model, *inputs = known_model("ort_divmul_int")
    arguments = (*inputs, "-c", "onnxruntime", "-o", out := tmp_path / "fixed.onnx")
    result = tensorhunt_json("workaround", model, *arguments)
    assert (result["output"], len(result["changes"])) == (str(out), 1)
    assert result["switch"] == "InferenceSession(..., disabled_optimizers=['DivMulFusion'])"
    tensorhunt("check", out, *inputs, "-c", "onnxruntime")
    assert "exists" in tensorhunt("workaround", model, *arguments, status=2).stderr


def test_without_a_way_round_nothing_is_written(tmp_path):
    onnx.save(model_from("(float[2] x) => (float[2] y) { y = Abs(x) }"), tmp_path / "abs.onnx")
    arguments = ("-c", "planted", "--option", "wrong=any", "-o", tmp_path / "out.onnx")
    done = tensorhunt("workaround", tmp_path / "abs.onnx", *arguments, status=1)
    assert "No workaround was found" in done.stdout
    assert not (tmp_path / "out.onnx").exists()
