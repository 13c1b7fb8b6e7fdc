"""The cases with known answers get them, on the pinned compilers and on old releases."""

import platform
from pathlib import Path

import numpy as np
import pytest

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.graphs.reference import evaluate
from tensorhunt.triage.oracle.comparison import outside
from tensorhunt.triage.registry import judge
from testkit.commands import tensorhunt_json
from testkit.examples import COMPILERS, case_from, known_case, known_facts, known_names, known_path
from tests import releases

# These faults lie in vector code, and were recorded with 512-bit vectors.
NEEDS_AVX512 = {"ind_u8_min_tail"}


def has_avx512():
    return platform.system() == "Linux" and "avx512f" in Path("/proc/cpuinfo").read_text()


@pytest.mark.parametrize("name", known_names("bugs"))
def test_the_right_result_is_within_bounds_and_decided(name):
    facts = known_facts(name)
    bounds = evaluate(known_case(name), strict=facts.get("strict_only", False))["y"]
    expected = np.array(facts["expected"]["y"], bounds.dtype)
    assert not outside(expected, bounds.lo, bounds.hi, bounds.free).any()
    assert bounds.decided.all()


@pytest.mark.parametrize("name", known_names("bugs"))
def test_a_bug_gets_its_recorded_verdict(executor, name):
    facts, case = known_facts(name), known_case(name)
    target = Target.named(facts["compiler"])
    recorded = facts["verdicts"][executor.sandbox(target).version.partition("+")[0]]
    verdict = judge(
        executor, Trial(case, target), evaluate(case, strict=facts.get("strict_only", False))
    )
    assert verdict.kind in (
        {recorded} if has_avx512() or name not in NEEDS_AVX512 else {recorded, "ok"}
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "version"),
    [
        (name, version)
        for name in known_names("bugs")
        for version in known_facts(name)["verdicts"]
        if (known_facts(name)["compiler"], version) in releases.RELEASES
    ],
)
def test_an_old_release_gets_its_recorded_verdict(name, version):
    facts, path = known_facts(name), known_path(name)
    recorded, python = facts["verdicts"][version], releases.interpreter(facts["compiler"], version)
    arguments = [path, "--inputs", path.with_suffix(".npz"), "-c", facts["compiler"]]
    arguments += ["--python", python, *(["--strict"] if facts.get("strict_only") else [])]
    (result,) = tensorhunt_json("check", *arguments, status=int(recorded != "ok"))["results"]
    assert (result["version"].partition("+")[0], result["verdict"]) == (version, recorded)


@pytest.mark.slow
@pytest.mark.parametrize(("version", "kind"), [("1.16.3", "unsupported"), ("1.20.1", "ok")])
def test_our_way_of_passing_bfloat16_is_no_bug_of_an_old_release(version, kind):
    case = case_from("(bfloat16[2,1] x) => (bfloat16[1,2] y) { y = Transpose(x) }", x=[[1], [2]])
    target = Target.named("onnxruntime", python=releases.interpreter("onnxruntime", version))
    with Executor() as executor:
        assert judge(executor, Trial(case, target)).kind == kind


@pytest.mark.parametrize(
    "name", [n for n in known_names("bugs") if known_facts(n).get("strict_only")]
)
def test_what_onnx_leaves_open_is_no_bug_unless_strict(executor, name):
    trial = Trial(known_case(name), Target.named(known_facts(name)["compiler"]))
    assert not judge(executor, trial).kind.is_bug


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("name", known_names("benign"))
def test_a_benign_difference_is_not_reported(executor, name, compiler):
    verdict = judge(executor, Trial(known_case(name), Target.named(compiler)))
    assert not verdict.kind.is_bug, verdict.detail
