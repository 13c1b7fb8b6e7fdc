"""Real bugs that are hard to confirm or to describe get a steady reproducer and a true title."""

import asyncio
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from tensorhunt.compilers.choices import Choices
from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.dashboards.report.snippets import assertion, snippet
from tensorhunt.reducers.investigation import Investigation
from tensorhunt.reducers.plan import Plan
from tensorhunt.triage.diagnose.confirmation import on_filled_memory
from tensorhunt.triage.findings import make_finding
from tensorhunt.triage.oracle.verdicts import Kind
from tensorhunt.triage.registry import judge
from testkit.examples import case_from, known_case
from testkit.investigations import investigate, pool_of

ORT, TVM = Target.named("onnxruntime"), Target.named("tvm")


def investigated(executor, trial, verdict, **plan):
    finding = make_finding(executor, trial, verdict)
    return asyncio.run(Investigation(pool_of(executor), finding, Plan(**plan)).run())


def test_a_result_that_is_never_written_fails_in_every_run_and_blames_no_pass(executor, tmp_path):
    text = """(float[1,0] a, float[0] b, float[2] x) => (float[1] y, float[2] z)
    { y = MatMul(a, b) z = Neg(x) }"""
    trial = Trial(case_from(text, a=np.zeros((1, 0)), b=[], x=[1, 2]), TVM)
    wrong = judge(executor, trial.choosing(fill_memory=True))  # a hunt meets it only by chance
    bug = investigated(executor, trial, replace(wrong, detail="output 'y'[0] is 5.0, expected 0.0"))
    assert (bug.ops, bug.culprit, bug.minimal, bug.doubt) == (["MatMul"], (), True, "")
    script, _ = snippet(bug, adapter_for("tvm").program_of(bug.trial), assertion(bug))
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert b"ACTUAL: array(0.747059" in done.stderr


def test_a_wrong_result_that_is_computed_keeps_its_plain_program(executor):
    trial = Trial(known_case("ort_divmul_int"), ORT)
    verdict = judge(executor, trial)
    assert verdict.kind is Kind.WRONG
    assert on_filled_memory(executor, trial, verdict) is None


def test_an_error_that_a_disabled_pass_cures_is_a_bug_whatever_other_compilers_do(executor):
    text = """(float[1] x, float[0] a) => (float y) <int64[1] s = {0}>
    { n = Neg(x) e = Expand(n, s) y = MatMul(a, e) }"""
    failing = Target("planted", "failing", options={"error": "any"})
    trial = Trial(case_from(text, x=[1], a=[]), ORT)
    bug = investigated(executor, trial, judge(executor, trial), witnesses=lambda _: [failing])
    assert (bug.culprit, bug.witnesses) == (("ExpandElimination",), {"failing": "error"})
    assert not bug.doubt


def test_a_title_names_no_size_that_the_reproducer_lacks():
    text = """(float[1] x) => (float[1] y)
    <int64[1] start = {-4}, int64[1] end = {-99}, int64[1] axis = {0}, int64[1] step = {-2}>
    { y = Slice(x, start, end, axis, step) }"""
    bug, _ = investigate(case_from(text, x=[1]), TVM, describe=True)
    assert (bug.ops, bug.verdict.aspect) == (["Slice"], "shape")
    assert "has size 3" not in bug.title
    assert "the sizes" not in bug.trigger.spares


def test_a_title_names_dynamic_shapes_only_if_the_failure_needs_them(executor):
    text = """(float[5] x) => (float[3] a, float[2] b) { a, b = Split<num_outputs=2>(x) }"""
    cases = {"openvino": case_from(text, x=range(5)), "onnxruntime": known_case("ort_divmul_int")}
    titles = []
    for name, case in cases.items():
        trial = Trial(case.edited(), Target.named(name), Choices(options={"dynamic": True}))
        titles.append(investigated(executor, trial, judge(executor, trial)).title)
    assert ["shapes are dynamic" in title for title in titles] == [True, False], titles


@pytest.mark.parametrize(
    ("x", "reduce", "is_suspect"),
    [(900.5, False, True), (100.5, False, False), (900.5, True, False)],
)
def test_a_result_that_stays_only_just_off_is_a_suspect_that_hides_nothing(
    executor, x, reduce, is_suspect
):
    """The fault is 1.7 times the allowed error at 900, 5.2 times at 100, and more once reduced."""
    case = case_from("(float[1] x) => (float[1] y) { t = Sqrt(x) y = Neg(t) }", x=[x])
    trial = Trial(case, Target("planted", "rounding", options={"rounded": "Neg"}))
    verdict = judge(executor, trial)
    assert verdict.kind is Kind.IMPRECISE
    bug = investigated(executor, trial, verdict, reduce=reduce)
    assert ("less than twice" in bug.doubt, bug.is_provisional) == (is_suspect, is_suspect)


@pytest.mark.parametrize(
    ("own", "others", "is_suspect"),
    [("onnxruntime", [], False), ("tvm", [], True), ("tvm", ["openvino"], False)],
)
def test_a_front_end_has_one_vote_and_none_on_its_own_bug(executor, own, others, is_suspect):
    """Two witnesses with ONNX Runtime's front end are wrong too. OpenVINO is right."""
    dtype, x = ("int64", [2**60 + 1, 2**60 + 1]) if own == "onnxruntime" else ("int32", [1, 3])
    text = "(T[2] x) => (T[1] m, T[2] y) { m = ReduceMean(x) y = Neg(x) }".replace("T", dtype)
    trial = Trial(case_from(text, x=x), Target.named(own))
    witnesses = [Target("planted", label, options={"wrong": "Neg"}) for label in ("a", "b")]
    witnesses += map(Target.named, others)
    verdict = judge(executor, trial)
    bug = investigated(executor, trial, verdict, reduce=False, witnesses=lambda _: witnesses)
    assert bug.witnesses == {"a": "wrong", "b": "wrong"} | dict.fromkeys(others, "ok")
    assert bug.doubt == ("a cannot satisfy the reference either" if is_suspect else "")
