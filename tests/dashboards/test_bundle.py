import json
import subprocess
import sys
import venv
import zipfile

import numpy as np
import pytest

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.dashboards.bundle.reading import read_summary
from tensorhunt.dashboards.bundle.writing import write_bundle
from tensorhunt.graphs.errors import UserError
from tensorhunt.graphs.onnx_io.feeds import user_case
from tensorhunt.triage.findings import Bug, make_finding
from tensorhunt.triage.registry import judge
from testkit.commands import reproduce
from testkit.examples import case_from, known_case, model_from

NEG = "(float[2] x) => (float[2] y) { y = Neg(x) }"


def bundled(executor, trial, folder):
    verdict = judge(executor, trial)
    finding = make_finding(executor, trial, verdict) if verdict.kind.is_bug else None
    write_bundle(Bug(("0123456789abcdef",), finding, trial, verdict), folder)
    return folder / "repro.zip"


@pytest.mark.parametrize(
    ("name", "compiler", "said"),
    [
        ("ort_divmul_int", "onnxruntime", "expected 0"),
        ("ort_relu_clip_f64", "onnxruntime", "Unexpected data type"),
        ("ort_transpose_matmul_segfault", "onnxruntime", "it crashed"),
        ("tvm_argmax_all_lowest", "tvm", "is -1, expected 0"),
    ],
)
def test_a_reproducer_exits_1_while_the_bug_is_there(executor, tmp_path, name, compiler, said):
    trial = Trial(known_case(name), Target.named(compiler))
    done = reproduce(bundled(executor, trial, tmp_path / "bundle"), tmp_path / "elsewhere")
    assert done.returncode == 1
    assert "BUG PRESENT" in done.stdout
    assert said in done.stdout + done.stderr
    assert adapter_for(compiler).program(trial).source in (tmp_path / "bundle/repro.py").read_text()


@pytest.mark.parametrize(("effect", "said"), [("hang", "it hung"), ("memory", "it took over")])
def test_a_reproducer_keeps_the_limits(tmp_path, effect, said):
    target = Target.named("planted", options={effect: "Neg"}, timeout=4, memory=2**29)
    with Executor() as executor:
        archive = bundled(executor, Trial(case_from(NEG, x=[1, 2]), target), tmp_path / "bundle")
    done = reproduce(archive, tmp_path / "elsewhere")
    assert (done.returncode, said in done.stdout) == (1, True)


def test_a_reproducer_exits_0_once_fixed_and_2_without_the_compiler(executor, tmp_path):
    trial = Trial(known_case("ort_divmul_int"), Target.named("onnxruntime"))
    bundled(executor, trial, tmp_path)
    script = tmp_path / "repro.py"
    script.write_text(script.read_text().replace("ORT_ENABLE_ALL", "ORT_DISABLE_ALL"))
    venv.create(tmp_path / "bare")
    bare = tmp_path / "bare/bin/python"
    for python, status, said in ((sys.executable, 0, "FIXED"), (bare, 2, "CANNOT RUN")):
        done = subprocess.run([python, script], capture_output=True, text=True)
        assert (done.returncode, done.stdout.startswith(said)) == (status, True)


def test_a_bundle_has_its_files_and_keeps_a_models_text_as_text(tmp_path):
    model, hostile = model_from(NEG), '<script>"""```\n# x'
    model.graph.output[0].name = model.graph.node[0].output[0] = hostile
    case = user_case(model, {"x": np.float32([1, 2])})
    with Executor() as executor:
        trial = Trial(case, Target.named("planted", options={"wrong": "Neg"}))
        archive = bundled(executor, trial, tmp_path / "bundle")
    assert set(zipfile.ZipFile(archive).namelist()) == {
        *("repro.py", "model.onnx", "inputs.npz", "expected.npz", "bug.json", "report.html"),
        *("issue.md", "README.md"),
    }
    assert (tmp_path / "bundle/report.html").read_text().count("<script>") == 1  # our own
    assert "````\n" in (tmp_path / "bundle/issue.md").read_text()
    assert reproduce(archive, tmp_path / "elsewhere").returncode == 1


def test_a_bundle_from_a_later_release_asks_for_an_upgrade(tmp_path):
    (tmp_path / "bug.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(UserError, match="upgrade tensorhunt"):
        read_summary(tmp_path)


def test_a_reproducer_takes_no_other_trouble_for_its_bug(executor, tmp_path):
    def status(name, old="", new="", timeout=None, lost=()):
        bundled(
            executor,
            Trial(known_case(name), Target.named("onnxruntime", timeout=timeout)),
            tmp_path,
        )
        script = tmp_path / "repro.py"
        script.write_text(script.read_text().replace(old, new))
        for file in lost:
            (tmp_path / file).unlink()
        return subprocess.run([sys.executable, script], capture_output=True).returncode

    assert status("ort_relu_clip_f64", lost=["model.onnx"]) == 2
    assert status("ort_divmul_int", "def build():", "def build():\n    1 / 0") == 2
    slow_and_fixed = (
        "ort.GraphOptimizationLevel.ORT_ENABLE_ALL",
        "time.sleep(1.5) or ort.GraphOptimizationLevel(0)",
    )
    assert status("ort_relu_clip_f64", *slow_and_fixed, timeout=1) == 0
