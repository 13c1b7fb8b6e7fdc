"""The commands that need no cluster, as a user types them."""

import json
import os
import sys
from pathlib import Path

import pytest

from testkit.commands import reproduce, tensorhunt, tensorhunt_json
from testkit.examples import known_model, known_path


@pytest.fixture
def without_ray_or_mlflow(tmp_path, monkeypatch):
    (tmp_path / "blocked").mkdir()
    for name in ("ray", "mlflow"):
        (tmp_path / "blocked" / f"{name}.py").write_text(f"raise SystemExit('{name} was imported')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "blocked"), prepend=os.pathsep)


@pytest.mark.usefixtures("without_ray_or_mlflow")
@pytest.mark.parametrize(
    ("name", "verdict", "status"),
    [
        ("ort_divmul_int", "wrong", 1),
        ("ort_pad_maxpool", "ok", 0),
        ("int_div_by_zero", "undecided", 2),
    ],
)
def test_check_gives_a_verdict_and_its_exit_status(name, verdict, status):
    (result,) = tensorhunt_json("check", *known_model(name), "-c", "onnxruntime", status=status)[
        "results"
    ]
    assert (result["compiler"], result["verdict"]) == ("onnxruntime", verdict)
    assert result["version"]
    assert result["detail"]


@pytest.mark.usefixtures("without_ray_or_mlflow")
def test_reduce_writes_a_bundle_that_check_takes(tmp_path):
    out = tmp_path / "out"
    result = tensorhunt_json(
        "reduce", *known_model("ort_divmul_int"), "-c", "onnxruntime", "-o", out, "-j", 2
    )
    assert (result["verdict"], result["nodes_before"], result["nodes_after"]) == ("wrong", 2, 2)
    summary = json.loads((out / "bug.json").read_text())
    assert result["signature"] in summary["signatures"]
    assert summary["witnesses"] == {"openvino": "ok", "xla": "ok"}
    assert reproduce(out / "repro.zip", tmp_path / "elsewhere").returncode == 1
    for bundle in (out, out / "repro.zip"):
        assert "onnxruntime" in tensorhunt("check", bundle, status=1).stdout
    assert "not empty" in tensorhunt("reduce", out, "-o", out, status=2).stderr


@pytest.mark.usefixtures("without_ray_or_mlflow")
def test_explain_names_the_pass_and_the_node_and_writes_a_report(tmp_path):
    arguments = ("-c", "onnxruntime", "-o", tmp_path / "out")
    result = tensorhunt_json("explain", *known_model("ort_divmul_int"), *arguments)
    assert result["culprit"] == ["DivMulFusion"]
    assert result["first_divergence"].items() >= {"node": "y", "op": "Mul"}.items()
    assert "DivMulFusion (culprit)" in Path(result["report"]).read_text()
    arguments = ("-c", "onnxruntime", "-o", tmp_path / "none")
    assert (
        tensorhunt_json("explain", *known_model("sum_order"), *arguments, status=1)["report"]
        is None
    )


def test_reduce_exits_1_without_a_bug(tmp_path):
    arguments = (*known_model("sum_order"), "-c", "onnxruntime", "-o", tmp_path / "out")
    assert "Nothing to reduce" in tensorhunt("reduce", *arguments, status=1).stdout


@pytest.mark.usefixtures("without_ray_or_mlflow")
@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["run", "missing.yaml"], "cannot read missing.yaml"),
        (["run", "budget.tim=1m"], "did you mean time?"),
        (["run", "tracking.uri=./mlruns"], "give a server as http://"),
        (["run", "compilers=[{name: tvm, python: /no/python}]"], "cannot use /no/python"),
        (["run", "--resume", "../x"], "no campaign '../x'"),
        (["reduce", "m.onnx", "-o", "out", "--time", "soon"], "--time: 'soon' is not a duration"),
        (["check", "missing.onnx"], "cannot read missing.onnx"),
        (
            ["check", Path(__file__).parents[2] / "testkit/store.py"],
            "imports neither torch nor jax",
        ),
        (["check", known_path("sum_order"), "-c", "tmv"], "did you mean tvm?"),
        (["check", known_path("sum_order"), "--dim", "batch"], "write it as NAME=N"),
        (["check", known_path("sum_order"), "--inputs", __file__], "numpy.savez"),
    ],
)
def test_bad_input_exits_2_before_ray_starts_and_leaves_nothing(home, arguments, complaint):
    done = tensorhunt(*arguments, status=2)
    assert complaint in done.stderr
    assert not home.exists()


def test_a_users_files_do_not_hide_our_packages_from_the_command(tmp_path):
    (tmp_path / "campaign").mkdir()
    for name in ("campaign/__init__.py", "functions.py", "graphs.py"):
        (tmp_path / name).write_text("raise SystemExit('the wrong module')")
    tensorhunt("-m", "tensorhunt", "init", program=sys.executable, cwd=tmp_path)


@pytest.mark.parametrize("first", ["import functions, graphs, tensorhunt", "import tensorhunt"])
def test_a_program_that_imports_tensorhunt_keeps_its_own_modules(tmp_path, first):
    (tmp_path / "graphs").mkdir()
    for name in ("graphs/__init__.py", "graphs/case.py", "functions.py", "campaign.py"):
        (tmp_path / name).write_text("mine = True")
    (tmp_path / "program.py").write_text(
        f"{first}\nimport pickle, numpy\n"
        "graph = tensorhunt.Builder()\ngraph.add('Abs', graph.input(numpy.ones(2)))\n"
        "assert tensorhunt.model_bytes(pickle.loads(pickle.dumps(graph.case())))\n"
        "assert tensorhunt.Adapter and tensorhunt.bugs\n"
        "import campaign, functions, graphs.case\n"
        "assert campaign.mine and functions.mine and graphs.case.mine\n"
    )
    tensorhunt(tmp_path / "program.py", program=sys.executable)


def test_a_verdict_is_printed_in_any_locale(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    done = tensorhunt(
        "check", *known_model("ort_layernorm_keepdims0"), "-c", "onnxruntime", status=1
    )
    assert "\\xb1" in done.stdout


def test_init_writes_the_examples_and_overwrites_nothing(tmp_path):
    (tmp_path / "nightly.yaml").write_text("mine")
    tensorhunt("init", tmp_path)
    assert (tmp_path / "nightly.yaml").read_text() == "mine"
    assert {path.stem for path in tmp_path.glob("*.yaml")} == {
        "quickstart",
        "nightly",
        "gpu-cluster",
    }


def test_doctor_runs_what_is_installed_and_says_how_to_get_the_rest():
    names = ("-c", "onnxruntime", "-c", "einnet")
    running, missing = tensorhunt_json("doctor", *names, "--device", "cpu", status=2)["compilers"]
    assert (running["status"], missing["status"]) == ("ok", "missing")
    assert "build pyinfinitensor" in missing["detail"]
    assert "cuda only" in tensorhunt("doctor", "-c", "tensorrt", "--device", "cpu", status=2).stderr


@pytest.mark.usefixtures("without_ray_or_mlflow")
def test_doctor_runs_generated_cases_without_egglog(tmp_path):
    (tmp_path / "blocked/egglog.py").write_text("raise SystemExit('egglog was imported')")
    (report,) = tensorhunt_json("doctor", "-c", "xla", "--device", "cpu", "--cases", 12)[
        "compilers"
    ]
    assert sum(report["verdicts"].values()) == 12 and report["verdicts"]["ok"] > 6


def test_bugs_on_a_new_machine_is_empty(home):
    assert tensorhunt_json("bugs") == {"bugs": [], "suspects": []}
    assert not home.exists()
