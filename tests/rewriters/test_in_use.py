"""How variants are chosen, and how they are judged where the bounds decide nothing."""

from dataclasses import replace

import onnx

from tensorhunt.campaign.worker.aim import Aim
from tensorhunt.commands.check import check
from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.triage.graph.agreement import agreed_bounds
from tensorhunt.triage.oracle.verdicts import Kind
from tensorhunt.triage.registry import judge
from testkit.commands import tensorhunt
from testkit.deep_models import perceptron
from testkit.examples import case_from, model_from

ORT = Target.named("onnxruntime")
UNSOUND = """
from tensorhunt import rule

@rule("Abs(a)")
def forget_abs(a):
    return a + 0
"""


def chain(first, second, *rules):
    text = f"(float[2] x) => (float[2] y) {{ a = {first}(x) y = {second}(a) }}"
    return replace(case_from(text, x=[1, 2]), rules=rules)


def test_the_variant_with_the_rarest_pair_of_operators_comes_first():
    aim, common, rare = Aim(), chain("Abs", "Neg", "rule"), chain("Exp", "Neg", "rule")
    aim.note(common, [])
    assert aim.best(chain("Sin", "Cos"), [common, rare], 1) == [rare]


def test_a_rule_that_has_led_to_rare_passes_comes_first():
    aim, dull, lucky = Aim(), chain("Abs", "Neg", "dull"), chain("Abs", "Neg", "lucky")
    for turn in range(5):
        aim.note(dull, ["fusion"])
        aim.note(lucky, [f"pass {turn}"])
    assert aim.best(chain("Sin", "Cos"), [dull, lucky], 1) == [lucky]


def test_a_variant_must_agree_with_its_original_where_the_bounds_are_too_wide(executor):
    trial = Trial(perceptron(40), ORT)
    assert judge(executor, trial).kind is Kind.UNDECIDED
    assert list(agreed_bounds(executor, trial)) == list(trial.case.outputs)
    assert check(executor, trial, rewrite=True)[1].kind is Kind.OK
    planted = replace(trial, target=Target.named("planted", options={"halved": "Transpose"}))
    verdict = check(executor, planted, rewrite=True)[1]
    assert verdict.kind is Kind.WRONG
    assert "the original's result stands in" in verdict.detail


def test_a_result_that_is_only_rounding_noise_need_not_agree(executor):
    text = """(float[4] x) => (float[4] y) <float big = {3e7}, float k = {1e4}>
        { a = Mul(x, big) b = Sin(a) y = Mul(b, k) }"""
    assert agreed_bounds(executor, Trial(case_from(text, x=[1.1, 2.3, 3.7, 4.9]), ORT)) == {}


def test_an_unsound_rule_of_a_plug_in_is_named_and_raises_no_alarm(tmp_path, monkeypatch):
    (folder := tmp_path / "mine-1.dist-info").mkdir()
    (folder / "METADATA").write_text("Name: mine\nVersion: 1\n")
    (folder / "entry_points.txt").write_text("[tensorhunt.rules]\nmine = mine\n")
    (tmp_path / "mine.py").write_text(UNSOUND)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    onnx.save(model_from("(float[9] x) => (float[9] y) { y = Abs(x) }"), tmp_path / "abs.onnx")
    done = tensorhunt("check", tmp_path / "abs.onnx", "-c", "onnxruntime", "--rewrite")
    assert done.stderr.count("the rule mine-forget-abs is unsound") == 1
