"""The known bugs are dug out of larger graphs, blamed on the right pass, and told apart."""

import numpy as np
import pytest

from tensorhunt.commands.investigate import explain_locally
from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.triage.registry import judge
from testkit.burying import buried
from testkit.examples import case_from, known_case, known_facts, known_names
from testkit.investigations import investigate
from tests import releases

ORT = Target.named("onnxruntime")
PINNED = "1.32.0"


def failing(compiler, version):
    facts = {name: known_facts(name) for name in known_names("bugs")}
    return [
        name
        for name, fact in facts.items()
        if fact["compiler"] == compiler and fact["verdicts"].get(version, "ok") != "ok"
    ]


def on_release(version):
    python = None if version == PINNED else releases.interpreter("onnxruntime", version)
    return Target.named("onnxruntime", python=python)


@pytest.mark.parametrize(
    "name",
    [
        *failing("onnxruntime", PINNED),
        *(pytest.param(name, marks=pytest.mark.slow) for name in failing("tvm", "0.27.0.post1")),
        *(pytest.param(name, marks=pytest.mark.slow) for name in failing("xla", "0.10.2")),
    ],
)
def test_a_buried_bug_reduces_to_no_more_than_itself(name):
    facts = known_facts(name)
    strict = facts.get("strict_only", False)
    trial = Trial(known_case(name), Target.named(facts["compiler"]), strict=strict)
    with Executor() as executor:
        verdict, large = judge(executor, trial), buried(executor, trial, 60)
    bug, _ = investigate(large.case, trial.target, strict=strict)
    assert bug.verdict.kind is verdict.kind
    assert len(bug.ops) <= len(trial.case.graph.nodes)


@pytest.mark.parametrize(
    ("name", "version"),
    [
        pytest.param(name, version, marks=[] if version == PINNED else [pytest.mark.slow])
        for name in known_names("bugs")
        for version in known_facts(name).get("cured_by", ())
    ],
)
def test_the_culprit_is_a_recorded_cure(name, version):
    _, (bug,) = explain_locally(Trial(known_case(name), on_release(version)))
    cures = [set(cure.split("+")) for cure in known_facts(name)["cured_by"][version]]
    assert set(bug.culprit) in cures


def test_xla_blames_its_algebraic_simplifier_for_what_only_strict_disputes():
    trial = Trial(known_case("xla_i8_square_abs"), Target.named("xla"), strict=True)
    _, (bug,) = explain_locally(trial)
    assert (bug.culprit, bug.disputed, bug.doubt) == (("algsimp",), True, "")


@pytest.mark.parametrize(
    ("first", "second", "version"),
    [
        ("ort_relu_clip_f64", "ort_relu_clip_i32", PINNED),
        pytest.param(
            "ort_gemm_identity_transpose",
            "ort_matmul_add_identity_transpose",
            "1.23.2",
            marks=pytest.mark.slow,
        ),
    ],
)
def test_two_showings_of_one_cause_share_a_signature(first, second, version):
    a, b = (investigate(known_case(name), on_release(version))[0] for name in (first, second))
    assert set(a.signatures) & set(b.signatures)


def test_different_causes_share_none():
    names = set(failing("onnxruntime", PINNED)) - {
        "ort_relu_clip_i32",
        "ort_transpose_matmul_segfault",
    }
    signatures = [s for name in names for s in investigate(known_case(name), ORT)[0].signatures]
    assert len(signatures) == len(set(signatures))


def test_operators_that_share_a_faulty_core_are_one_bug():
    text = "(int64[1] x) => (int64[1] y) {{ y = {}(x) }}"
    cases = (case_from(text.format(op), x=[2**62 + 1]) for op in ("ReduceSum", "ReduceMean"))
    assert len({investigate(case, ORT)[0].id for case in cases}) == 1


def test_one_forgotten_flag_is_one_bug_whether_values_or_shapes_come_out_wrong():
    text = """(float[2,{n}] x) => (float[2,2] y) <float two = {{2}}, float[1] g = {{3}}> {{
    s = Pow(x, two) v = ReduceMean<axes=[-1], keepdims=0>(s) e = Add(v, two) q = Sqrt(e)
    n = Div(x, q) y = Mul(n, g) }}"""
    cases = (case_from(text.format(n=n), 17, x=np.arange(2 * n).reshape(2, n)) for n in (1, 2))
    shape, values = (investigate(case, ORT)[0] for case in cases)
    assert (shape.verdict.aspect, values.verdict.aspect) == ("shape", "value")
    assert set(shape.signatures) & set(values.signatures)


def test_two_causes_with_one_message_stay_apart():
    text = "(float[2] x) => (float[2] y) {{ y = {}(x) }}"
    bugs = [
        investigate(
            case_from(text.format(op), x=[1, 2]), Target.named("planted", options={"error": op})
        )[0]
        for op in ("Floor", "Relu")
    ]
    assert bugs[0].finding.symptom == bugs[1].finding.symptom
    assert set(bugs[0].signatures).isdisjoint(bugs[1].signatures)
