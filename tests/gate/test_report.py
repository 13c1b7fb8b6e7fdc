"""The commands' JUnit files agree with their exit statuses, however a command ends."""

import json
import subprocess

import onnx
import pytest

from tensorhunt.campaign.gate.entries import check_entries
from testkit.commands import BIN, background, tensorhunt, wait_for
from testkit.examples import known_model, model_from
from testkit.gates import outcomes

GREEN = '<testsuites><testsuite name="old"><testcase name="old"/></testsuite></testsuites>'


@pytest.fixture
def report(tmp_path):
    (path := tmp_path / "results.xml").write_text(GREEN)
    return path


def test_check_writes_its_verdicts_as_junit(report):
    model = known_model("ort_divmul_int")
    tensorhunt("check", *model, "-c", "onnxruntime", "--junit", report, status=1)
    assert outcomes(report) == {(str(model[0]), "onnxruntime"): ["Failure"]}


def test_check_needs_a_judgement_from_each_compiler_that_is_named(report, tmp_path):
    """ONNX Runtime has no Erf for float64."""
    model = model_from("(double[2] x) => (double[2] y) { y = Erf(x) }")
    onnx.save(model, path := tmp_path / "erf.onnx")
    done = tensorhunt("check", path, "-c", "onnxruntime", "-c", "xla", "--junit", report, status=2)
    assert "nothing was judged on onnxruntime" in done.stderr
    assert list(outcomes(report).values()) == [["Error"], []]


@pytest.mark.parametrize(
    ("verdicts", "results"),
    [
        (["unsupported", "ok"], ["skipped", "passed"]),
        (["undecided", "wrong"], ["skipped", "failure"]),
        (["unsupported", "undecided"], ["error", "error"]),
    ],
)
def test_of_compilers_that_were_not_named_one_has_to_judge(verdicts, results):
    given = [{"compiler": kind, "version": "1", "verdict": kind, "detail": ""} for kind in verdicts]
    assert [entry.result for entry in check_entries("m", given, are_named=False)] == results


@pytest.mark.parametrize(
    ("config", "said"),
    [
        ("junit: results.xml\nbaseline: absent.yaml", "cannot read the baseline"),
        ("junit: results.xml\nbudgett: {}", "unknown key"),
        ("junit: results.xml # for CI\ncompilers: [", "not valid YAML"),
        (None, "cannot read absent.onnx"),
    ],
)
def test_a_command_that_ends_on_an_error_leaves_no_green_report(report, tmp_path, config, said):
    (tmp_path / "gate.yaml").write_text(config or "")
    command = ("run", "gate.yaml") if config else ("check", "absent.onnx", "--junit", report)
    assert said in tensorhunt(*command, status=2, cwd=tmp_path).stderr
    assert list(outcomes(report).values()) == [["Error"]] and said in report.read_text()


@pytest.mark.parametrize("command", [("run", "gate.yaml"), ("check", "m", "--junit=results.xml")])
def test_a_mistyped_flag_leaves_no_green_report_and_help_changes_nothing(report, tmp_path, command):
    (tmp_path / "gate.yaml").write_text("junit: results.xml")
    tensorhunt(*command, "--help", cwd=tmp_path)
    assert report.read_text() == GREEN
    assert "No such option" in tensorhunt(*command, "--jsno", status=2, cwd=tmp_path).stderr
    assert list(outcomes(report).values()) == [["Error"]]


def test_a_command_that_is_killed_leaves_no_green_report(report, tmp_path):
    (python := tmp_path / "python").write_text(f"#!/bin/sh\ntouch {tmp_path}/started\nsleep 600\n")
    python.chmod(0o755)
    model = known_model("sum_order")
    command = ("check", *model, "-c", "onnxruntime", "--python", python, "--junit", report)
    with background(BIN / "tensorhunt", *command, stderr=subprocess.DEVNULL) as run:
        wait_for((tmp_path / "started").exists)
        run.suspend()  # so that it cannot react to the end of its sandbox, which is killed first
    assert list(outcomes(report).values()) == [["Error"]]


def test_a_report_that_cannot_be_written_does_not_swallow_the_results(tmp_path):
    onnx.save(model_from("(float[2] x) => (float[2] y) { y = Relu(x) }"), tmp_path / "relu.onnx")
    command = ("check", tmp_path / "relu.onnx", "-c", "onnxruntime", "--json")
    done = tensorhunt(*command, "--junit", "/dev/full", status=2)
    assert [result["verdict"] for result in json.loads(done.stdout)["results"]] == ["ok"]
    assert "cannot write the JUnit report to /dev/full: No space left" in done.stderr
