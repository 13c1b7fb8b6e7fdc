import shutil
import subprocess
import sys

import numpy as np
import pytest
from pydantic import TypeAdapter

from tensorhunt.commands.investigate import explain_locally
from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.dashboards.bundle.writing import write_bundle
from tensorhunt.dashboards.report.text import statements
from tensorhunt.graphs.bounds import Bounds
from tensorhunt.triage.diagnose.explanation import explain
from tensorhunt.triage.findings import Bug
from tensorhunt.triage.oracle.verdicts import Kind
from tensorhunt.triage.oracle.wrong_elements import describe
from tensorhunt.triage.registry import judge
from testkit.examples import LAYER, case_from, known_case

ORT = Target.named("onnxruntime")
RIGHT = np.arange(1, 61).reshape(3, 20)


def spoiled(*where):
    actual = RIGHT.copy()
    actual[where] = -actual[where]
    return actual


@pytest.mark.parametrize(
    ("actual", "said"),
    [
        (spoiled(1, 2), "1 of 60 elements are wrong (2%)"),
        (spoiled(1, 2), "at [1, 2]"),
        (spoiled(..., slice(16, None)), "along axis 1, only the tail: indices 16 to 19 of 20"),
        (spoiled(..., slice(1, None, 4)), "along axis 1, period 4, at offsets [1]"),
        (
            spoiled(..., np.arange(20) % 8 > 3),
            "along axis 1, blocks of 4 with period 8, from index 4",
        ),
        (spoiled(0), "along axis 0, only index 0 of 3"),
        (np.where(RIGHT > 18, 0, RIGHT), "in memory order, only the tail: indices 18 to 59 of 60"),
        (np.where(RIGHT > 18, 0, RIGHT), "all of them are 0"),
        (RIGHT.T.reshape(3, 20), "they are the right values in other places"),
    ],
)
def test_the_pattern_of_wrong_elements_is_named(actual, said):
    assert said in describe(actual, Bounds.of(RIGHT))


@pytest.mark.parametrize(
    ("name", "step"),
    [
        ("onnxruntime", "MatMulAddFusion"),
        ("xla", "fusion"),
        ("tvm", "FuseOps"),
        ("inductor", "lowering"),
    ],
)
def test_every_compiler_shows_its_passes_and_runs_without_them(executor, name, step):
    trial = Trial(case_from(LAYER, x=np.ones((2, 3))), Target.named(name))
    trace = executor.trace(trial)
    assert trace.steps[0].name == "input"
    assert step in [step.name for step in trace.steps]
    assert all(step.ir for step in trace.steps)
    assert bool(trace.sources) == (name != "onnxruntime")
    plain = trial.without(executor.passes(trial))
    assert judge(executor, plain).kind is Kind.OK
    assert executor.trace(plain).steps[-1].ir != trace.steps[-1].ir


def test_a_fused_fault_is_explained_in_the_users_own_names(tmp_path):
    _, (bug,) = explain_locally(Trial(known_case("ort_divmul_int"), ORT))
    divergence = bug.explanation.divergence
    assert (divergence.node, divergence.op, divergence.fused) == ("y", "Mul", True)
    assert "is 5, expected 0" in statements(bug)["First divergence"]
    stored = TypeAdapter(Bug)
    assert stored.validate_json(stored.dump_json(bug)).explanation.divergence == divergence
    write_bundle(bug, tmp_path)
    assert "+++ after DivMulFusion" in (tmp_path / "passes.diff").read_text()
    assert "Mul" not in (tmp_path / "passes/01-DivMulFusion.txt").read_text().split("=")[-1]


def test_a_failure_that_no_pass_cures_names_its_stage():
    trial = Trial(known_case("tvm_slice_empty_negative_step"), Target.named("tvm"))
    _, (bug,) = explain_locally(trial)
    assert statements(bug)["Culprit"] == "also fails unoptimized (stage: lowering)"


def test_a_crash_has_a_native_backtrace_where_gdb_is_installed(executor, tmp_path):
    trial = Trial(known_case("ort_transpose_matmul_segfault"), ORT)
    _, (bug,) = explain_locally(trial)
    write_bundle(bug, tmp_path)
    assert (tmp_path / "debug.gdb").is_file()
    assert ("SIGSEGV" in bug.explanation.backtrace) == bool(shutil.which("gdb"))
    if shutil.which("gdb"):
        command = ["gdb", "-batch", "-nx", "-x", "debug.gdb", sys.executable]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, env={})
        assert "onnxruntime_pybind11_state" in done.stdout


def test_the_trace_ends_at_the_pass_that_fails(executor):
    trial = Trial(known_case("ort_relu_clip_f64"), ORT)
    last = explain(executor, trial, judge(executor, trial)).trace.steps[-1]
    assert (last.name, last.ir) == ("FuseReluClip", "")
