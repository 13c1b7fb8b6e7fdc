"""The user's own compiler: a setup file, a back end by its dotted name, and any option."""

import json
from dataclasses import replace

import pytest

from tensorhunt.campaign.config.loading import load_config
from tensorhunt.campaign.config.setup import read_setup
from tensorhunt.campaign.hooks import require_usable
from tensorhunt.campaign.job import out_of_job_folder
from tensorhunt.campaign.worker import Worker
from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.sandbox import BrokenTarget
from tensorhunt.compilers.trial import Target
from tensorhunt.graphs.errors import UserError
from tensorhunt.triage.diagnose.explanation import explain
from tensorhunt.triage.registry import judge
from testkit.commands import reproduce, tensorhunt, tensorhunt_json
from testkit.functions import source_of, trial_of

MODEL = '<ir_version: 9, opset_import: ["": 19]> g (float[3] x) => (float[3] y) { y = Sin(x) }'
SHIFTING = """
import onnxruntime
from amounts import SHIFT

real = onnxruntime.InferenceSession.run
onnxruntime.InferenceSession.run = lambda *args: [y + SHIFT for y in real(*args)]
"""
SINE_TO_COSINE = """
import torch._inductor.config

def confuse(graph):
    for node in graph.find_nodes(op="call_function", target=torch.ops.aten.sin.default):
        node.target = torch.ops.aten.cos.default

torch._inductor.config.post_grad_custom_post_pass = confuse
"""
BACKEND = """
def compile(module, examples):
    return lambda *arguments: [y + 1 for y in module(*arguments)]
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    def write(**files):
        for name, text in files.items():
            (tmp_path / f"{name}.py").write_text(text)

    (tmp_path / "model.onnxtxt").write_text(MODEL)
    write(model=source_of("return x.sin()", "torch.ones(3)"))
    monkeypatch.chdir(tmp_path)
    return write


def test_a_setup_travels_with_the_modules_that_it_imports_and_no_others(project, tmp_path):
    project(passes=f"{SHIFTING}\nNAME = 'secret.py'", amounts="SHIFT = 1", secret="KEY = 1")
    arguments = "-c", "onnxruntime", "--setup", "passes.py"
    done = tensorhunt("reduce", "model.onnxtxt", *arguments, "-o", "out")
    assert "passes without your setup passes.py" in done.stdout
    assert {path.name for path in tmp_path.glob("out/user_setup/*.py")} == {
        "passes.py",
        "amounts.py",
    }
    draft = (tmp_path / "out/issue.md").read_text()
    assert "Look at your own code first" in draft and "github.com" not in draft
    assert "holds your setup in amounts.py" in draft
    (tmp_path / "passes.py").unlink()
    assert reproduce(tmp_path / "out/repro.zip", tmp_path / "elsewhere").returncode == 1
    tensorhunt("check", "out/repro.zip", status=1)
    project(mended="")
    tensorhunt("check", "out/repro.zip", "--setup", "mended.py")


def test_a_bug_that_does_not_need_the_setup_leaves_it_out(project, tmp_path):
    project(passes="SECRET = 1")
    arguments = "-c", "planted", "--option", "wrong=any", "--setup", "passes.py"
    tensorhunt("reduce", "model.onnxtxt", *arguments, "-o", "out")
    assert not (tmp_path / "out/user_setup").exists()
    assert "your" not in (tmp_path / "out/issue.md").read_text().partition("Title:")[2]


@pytest.mark.slow
def test_a_back_end_by_its_dotted_name_is_blamed_and_not_drafted_for_pytorch(project, tmp_path):
    project(mine=BACKEND)
    tensorhunt("explain", "model.py", "--option", "backend=mine.compile", "-o", "out")
    assert json.loads((tmp_path / "out/bug.json").read_text())["culprit"] == ["custom back end"]
    draft = (tmp_path / "out/issue.md").read_text()
    assert "the back end mine.compile" in draft
    assert "[inductor]" not in draft and "github.com" not in draft


@pytest.mark.slow
@pytest.mark.parametrize("model", ["model.py", "model.onnxtxt"])
def test_a_custom_pass_is_blamed(project, tmp_path, model):
    project(passes=SINE_TO_COSINE)
    tensorhunt("explain", model, "-c", "inductor", "--setup", "passes.py", "-o", "out")
    bug = json.loads((tmp_path / "out/bug.json").read_text())
    assert bug["culprit"] == ["post_grad_custom_post_pass"]
    assert bug["explanation"]["own_code"] == "your pass confuse (passes.py, line 4)"


@pytest.mark.slow
def test_a_campaign_with_only_a_setup_blames_the_custom_pass(project):
    project(passes=SINE_TO_COSINE.replace("sin.default", "abs.default"))
    settings = "compilers=[{name: inductor, setup: passes.py}]", "budget.time=4m"
    found = tensorhunt_json("run", *settings)["bugs"]
    assert ["post_grad_custom_post_pass"] in [bug["culprit"] for bug in found]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("passes", "1 / 0", "the setup passes.py fails: ZeroDivisionError"),
        ("passes", "raise SystemExit(0)", "the setup passes.py fails"),
        ("json", "", "another module is called json too"),
    ],
)
def test_a_setup_that_does_not_run_is_no_bug_and_no_pass(project, tmp_path, name, text, message):
    project(**{name: text})
    target = Target.named("onnxruntime", setup=read_setup(tmp_path / f"{name}.py", {}))
    with Executor() as executor, pytest.raises(BrokenTarget, match=message):
        executor.version(target)


@pytest.mark.parametrize("name", ["missing.py", "broken.py", "model.onnxtxt"])
def test_a_config_names_a_setup_that_cannot_be_read(project, name):
    project(broken="def (")
    with pytest.raises(UserError, match=f"compilers.0: .*{name}"):
        load_config(None, [f"compilers=[{{name: inductor, setup: {name}}}]"])


def test_a_setup_in_another_encoding_keeps_its_text(tmp_path):
    (tmp_path / "old.py").write_bytes("# coding: latin-1\r\nNAME = 'é'\r\n".encode("latin-1"))
    exec(read_setup(tmp_path / "old.py", {}).files["user_setup/old.py"], names := {})
    assert names["NAME"] == "é"


def test_a_setup_outlives_the_folder_of_its_job(tmp_path):
    (folder := tmp_path / "working_dir_files").mkdir()
    (folder / "passes.py").write_text("import amounts")
    (folder / "amounts.py").write_text("SHIFT = 1")
    config = load_config(None, [f"compilers=[{{name: inductor, setup: {folder}/passes.py}}]"])
    before, moved = config.compilers[0].target(), out_of_job_folder(config, tmp_path / "campaign")
    folder.rename(tmp_path / "gone")
    assert load_config(None, base=moved.model_dump(mode="json")).compilers[0].target() == before


def test_an_option_that_only_functions_get_keeps_graphs_away():
    config = load_config(None, ["compilers=[{name: inductor, options: {backend: aot_eager}}]"])
    assert list(Worker(config).fuzzer(config.compilers[0].target()).shares) == ["torch", "sweep"]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"dynamc": True}, "did you mean dynamic"), ({"backend": "no.such"}, "cannot be found")],
)
def test_a_campaign_does_not_hunt_with_options_that_the_compiler_rejects(
    executor, options, message
):
    with pytest.raises(BrokenTarget, match=message):
        require_usable(executor, Target.named("inductor", options=options))


def test_a_custom_back_end_does_not_get_the_options_that_a_generator_meant_for_inductor(executor):
    rest = "COMPILE = {'backend': lambda module, _: module, 'options': {'cpp.simdlen': 1}}"
    trial = trial_of(source_of("return x + 1", "torch.ones(2)", rest=rest))
    assert judge(executor, trial.on(replace(trial.case, origin="torch"))).kind == "ok"
    assert "unexpected keyword argument 'options'" in judge(executor, trial).detail


def test_only_the_imported_modules_of_a_package_travel(project, tmp_path):
    (tmp_path / "acme/opt").mkdir(parents=True)
    files = {"acme/__init__": "", "acme/opt/__init__": "", "acme/keys": "TOKEN = 1"}
    files |= {
        "acme/util": "",
        "acme/opt/be": "from ..util import *",
        "acme/opt/passes": "from . import be",
    }
    project(**files | {"onnxruntime": "", "acme/util": "import onnxruntime"})  # as in its checkout
    needed = ["acme/__init__.py", "acme/opt/__init__.py", "acme/opt/be.py", "acme/util.py"]
    assert list(dict(read_setup(None, {"backend": "acme.opt.be.compile"}).sources)) == needed
    setup = read_setup(tmp_path / "acme/opt/passes.py", {})
    assert dict(setup.sources).keys() == {*needed, "acme/opt/passes.py"}
    with Executor() as executor:
        assert executor.version(Target.named("onnxruntime", setup=setup))


def test_a_right_back_end_is_not_blamed_for_a_fault_before_it(project, tmp_path):
    project(mine="def compile(module, examples):\n    return module")
    options = {"backend": "mine.compile"}
    trial = trial_of(
        source_of("return x + torch.compiler.is_compiling()", "torch.ones(2)"), options=options
    )
    trial = replace(trial, target=replace(trial.target, setup=read_setup(None, options)))
    with Executor() as executor:
        explanation = explain(executor, trial, judge(executor, trial))
    assert (explanation.stage, explanation.own_code) == ("eager", "")


@pytest.mark.parametrize(
    ("backend", "message"),
    [
        ("json:lods", "cannot be loaded"),
        ("operator:add", "must take"),
        ("logging:debug", "must return"),
    ],
)
def test_a_mistake_in_a_plug_ins_back_end_is_no_bug(executor, monkeypatch, backend, message):
    monkeypatch.setattr(type(adapter_for("inductor")), "backend", backend)
    with pytest.raises(BrokenTarget, match=message):
        judge(executor, trial_of(source_of("return x + 1", "torch.ones(2)")))
