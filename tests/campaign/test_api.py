"""What a plug-in may write with the public names, and what it is told of its mistakes."""

import re
from random import Random

import numpy as np
import onnx
import pytest

from tensorhunt import Adapter, Builder, Program, Scope, UserError, apply, model_bytes, rule
from tensorhunt.compilers.registry import _instance, why_missing
from tensorhunt.compilers.sandbox import BrokenTarget
from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.generators.registry import _checked
from tensorhunt.rewriters import patterns, variants
from tensorhunt.triage.oracle.verdicts import Kind
from tensorhunt.triage.registry import judge
from testkit.examples import case_from

ORT = Target.named("onnxruntime")


@pytest.fixture
def rules():
    """The rules that a test defines are gone after it."""
    before = set(patterns.RULES)
    yield lambda: [patterns.RULES[name] for name in patterns.RULES.keys() - before]
    for name in patterns.RULES.keys() - before:
        del patterns.RULES[name]


@pytest.mark.parametrize(
    ("op", "attrs"),
    [
        ("LeakyRelu", {"alpha": 2}),
        ("ReduceSum", {"axes": 0, "keepdims": False}),
        ("ReduceSum", {"axes": [np.int64(0)]}),
        ("CumSum", {"axis": (0,)}),
        ("Cast", {"to": np.int32}),
        ("Cast", {"to": onnx.TensorProto.INT32}),
        ("Split", {"split": np.array([1, 3])}),
        ("TopK", {"k": 2}),
    ],
)
def test_attributes_and_arrays_may_be_written_as_people_do(executor, op, attrs):
    graph = Builder()
    graph.add(op, graph.input(np.arange(12, dtype=">f4").reshape(3, 4).T), **attrs)
    case = graph.case()
    onnx.checker.check_model(model_bytes(case), full_check=True)
    for other in (case, *variants(case, Random(0))):
        assert judge(executor, Trial(other, ORT)).kind is Kind.OK


@pytest.mark.parametrize(
    ("generate", "complaint"),
    [
        (lambda *_: Builder().case(), "a Case with nodes"),
        (lambda *_: Builder().add("Abz", "x"), "no rule for the operator"),
        (lambda *_: 1 / 0, "ZeroDivisionError"),
    ],
)
def test_a_generator_that_fails_is_named(generate, complaint):
    with pytest.raises(UserError, match=f"generator mine failed.*{complaint}"):
        _checked("mine", generate, Random(0), Scope())


def test_a_generator_of_functions_returns_text_that_must_compile():
    def generate(rng, scope):
        return "def f(x):" + rng.choice(["\n    return -x", ""])

    generate.framework = "jax"
    case = _checked("mine", generate, Random(1), Scope())
    assert (case.framework, case.origin, case.operations[0].op) == ("jax", "mine", "neg")
    with pytest.raises(UserError, match=r"generator mine failed.*expected an indented block"):
        _checked("mine", generate, Random(0), Scope())


@pytest.mark.parametrize(
    ("source", "complaint"),
    [
        ("def build(:", "no valid Python"),
        ("x = 1", "must define build"),
        ("build = lambda: lambda inputs: inputs", "a list, not a dict"),
        ("class T: numpy = None\nbuild = lambda: lambda inputs: [T()]", "NumPy arrays, not a T"),
    ],
)
def test_a_mistake_in_a_program_is_no_bug(executor, source, complaint):
    with pytest.raises(BrokenTarget, match=complaint):
        executor.sandbox(ORT).run(Program(source, {"a/b": b""}), {})


@pytest.mark.parametrize(
    "member",
    [{"devices": "cpu"}, {"declining": "nope"}, {"settings": {"N": 1}}, {"varied": ("x",)}],
)
def test_a_mistake_in_an_adapter_is_named(member):
    with pytest.raises(TypeError, match=f"its `{next(iter(member))}` must be"):
        _instance(type("Mine", (Adapter,), {"module": "mine", "program": None, **member}))


def test_a_missing_module_within_a_package_is_only_missing(monkeypatch):
    monkeypatch.setattr(
        "tensorhunt.compilers.onnxruntime.adapter.OnnxRuntime.module", "nope.backend"
    )
    assert "is not installed" in why_missing(ORT)


@pytest.mark.parametrize(
    ("pattern", "complaint"),
    [
        ("Transpose(a, perm=(0, 1))", "perm=(0, 1): a pattern holds names only"),
        ("Mul(a, 2)", "2: a pattern holds names only"),
        ("Abz(a)", "no operator Abz"),
        ("Transpose(a, order=p)", "no attribute order"),
        ("Abs(b)", "does not bind a"),
    ],
)
def test_a_mistake_in_a_pattern_is_named(pattern, complaint):
    with pytest.raises(ValueError, match=re.escape(complaint)):
        rule(pattern)(lambda a: a)


def test_a_rule_may_take_any_name_any_number_of_operands_and_numbers(rules):
    @rule("Sum(a, b, c, d)")
    def double(a, b, c, d):
        return apply("Sum", a + b, c * 1, d, d * 0, d * 0)

    case = case_from("(float[2] x) => (float[2] y) { y = Sum(x, x, x, x) }", x=[1, 2])
    assert {v.rules for v in variants(case, Random(0), rules=rules())} == {("tests-double",)}
