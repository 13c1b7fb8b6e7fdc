"""A draft fits its tracker, links to the tested release, and holds nothing of this machine."""

import json
from dataclasses import replace

import numpy as np
import pytest

from tensorhunt.compilers.registry import BUILT_IN
from tensorhunt.compilers.trial import Failure, Target, Trial
from tensorhunt.dashboards.report.drafts import draft
from tensorhunt.dashboards.report.logs import log_excerpt
from tensorhunt.dashboards.report.snippets import draft_script
from tensorhunt.dashboards.report.sources import source_link
from tensorhunt.dashboards.report.templating import without_paths
from tensorhunt.dashboards.report.text import facts
from tensorhunt.functions.case import FunctionCase
from tensorhunt.runner.sites import Site
from tensorhunt.triage.diagnose.collect_env import public_part
from tensorhunt.triage.diagnose.explanation import Explanation
from tensorhunt.triage.findings import Bug, Finding
from tensorhunt.triage.oracle.verdicts import Kind, Verdict
from testkit.examples import case_from

NEG = case_from("(float[1] x) => (float[1] y) { y = Neg(x) }", x=[2])
SOURCE = "import torch\ndef f(x):\n    return x.{}()\ndef inputs():\n    return (torch.ones(1),)\n"
ERROR = Verdict(Kind.ERROR, "KeyError: 1", Failure("error", "build", "KeyError: 1"))
ASKS_FOR_LABEL = 'and add the label "topic: fuzzer"'


def bug_of(compiler, verdict=ERROR, stage="run", version="2.13.0+cpu", op="sin", machine=None):
    adapter = BUILT_IN[compiler]
    takes_graphs = "graph" in adapter.case_forms and compiler != "inductor"
    case = NEG if takes_graphs else FunctionCase(SOURCE.format(op), adapter.framework, origin="t")
    found = Finding(Trial(case, Target.named(compiler)), verdict, "", version)
    told = Explanation(stage, False, machine=machine or {}, collect_env="PyTorch version: 2.13.0")
    return replace(Bug.unconfirmed(found), doubt="", reproduced=(1, 1), explanation=told)


def wrong(text):
    demands = json.dumps({"result": {"text": text, "seen": text}})
    return Verdict(Kind.WRONG, mismatched=("result",), aspect="value", demands=demands)


@pytest.mark.parametrize("compiler", BUILT_IN)
def test_each_compiler_has_a_draft_with_the_error_and_its_tracker(compiler):
    text = draft(bug_of(compiler), "")
    assert "```\nKeyError: 1\n```" in text and BUILT_IN[compiler].tracker in text


@pytest.mark.parametrize(
    ("stage", "prefix"),
    [("eager", "[dynamo]"), ("aot_eager", "[aot_autograd]"), ("inductor", "[inductor]")],
)
def test_pytorchs_title_names_the_first_part_that_fails(stage, prefix):
    assert f"```\n{prefix} x.sin() fails" in draft(bug_of("inductor", stage=stage), "")


@pytest.mark.parametrize(
    ("verdict", "op", "style", "is_asked"),
    [
        (ERROR, "sin", "short", True),
        (wrong("float32[1]"), "sin", "float64", True),
        (wrong("float32[1]"), "sin", "short", False),
        (wrong("int64[1]"), "long", "short", True),
        (wrong("int64[1]"), "argmax", "short", False),
    ],
)
def test_the_fuzzer_label_is_asked_for_only_if_the_draft_meets_its_rules(
    verdict, op, style, is_asked
):
    bug = replace(bug_of("inductor", verdict, "inductor", op=op), draft_style=style)
    text = draft(bug, "")
    assert (ASKS_FOR_LABEL in text) == is_asked
    assert ("fp64_ref=float64" in text) == (style == "float64")
    unreported = replace(bug, explanation=replace(bug.explanation, collect_env=""))
    assert ASKS_FOR_LABEL not in draft(unreported, "")


def test_a_chains_fault_is_drafted_for_the_project_of_its_link():
    text = draft(bug_of("torch-onnx", stage="runtime", machine={"onnxruntime": "1.32.0"}), "")
    assert "### ONNX Runtime Version or Commit ID\n\n1.32.0" in text


def test_a_script_holds_the_small_arrays_that_its_function_loads(tmp_path):
    np.save(tmp_path / "v.npy", np.int8([3, 4]))
    source = SOURCE.format("sin").replace("ones(1)", 'tensor(np.load("v.npy"))')
    case = FunctionCase(source, "torch", {"v.npy": (tmp_path / "v.npy").read_bytes()})
    bug = bug_of("inductor")
    script, stands_alone = draft_script(replace(bug, trial=bug.trial.on(case)))
    assert stands_alone and 'np.array([3, 4], "int8")' in script


@pytest.mark.parametrize(
    ("compiler", "version", "file", "path"),
    [
        ("inductor", "2.13.0+cpu", "torch/a.py", "pytorch/pytorch/blob/v2.13.0/torch/a.py"),
        ("xla", "0.10.2", "jax/_src/a.py", "jax-ml/jax/blob/jax-v0.10.2/jax/_src/a.py"),
        ("tvm", "0.26.0", "tvm/a.py", "apache/tvm/blob/v0.26.0/python/tvm/a.py"),
        ("tvm", "0.26.0", "src/a.cc", "apache/tvm/blob/v0.26.0/src/a.cc"),
        ("openvino", "2026.5.1", "src/a.cc", "openvinotoolkit/openvino/blob/2026.5.1/src/a.cc"),
        ("executorch", "1.4.1", "executorch/a.py", "pytorch/executorch/blob/v1.4.1/a.py"),
        ("torch-onnx", "2.13.0", "onnx/a.py", "onnx/onnx/blob/v1.24.0/onnx/a.py"),
        ("inductor", "2.14.0a0+git1234", "torch/a.py", ""),
        ("inductor", "2.14.0.dev20270101+cpu", "torch/a.py", ""),
        ("xla", "0.10.2", "xla/service/a.cc", ""),
        ("onnxruntime", "1.32.0", "", ""),
    ],
)
def test_a_site_is_linked_at_the_tag_of_its_own_package(compiler, version, file, path):
    bug = bug_of(compiler, version=version, machine={"onnx": "1.24.0"})
    assert source_link(bug, Site(file, "f", 7)) == (path and f"https://github.com/{path}#L7")


def test_a_build_from_source_gets_no_link():
    bug = bug_of("inductor", machine={"Installed": "from source"})
    assert not source_link(bug, Site("torch/a.py", "f", 7))


def test_a_draft_states_a_measured_site_and_leaves_out_a_lead():
    raised, ran = (
        replace(bug_of("inductor"), sites=(Site("torch/a.py", "fold", 7, evidence),))
        for evidence in ("raised", "ran")
    )
    assert "raised in [`fold (torch/a.py:7)`](https://github.com/pytorch" in draft(raised, "")
    assert "torch/a.py" not in draft(ran, "")
    assert facts(ran)["Site"].startswith("perhaps fold")


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("g++ -I/home/ann/env/include/a -L/srv/ann/x/lib", "g++ -Ia -Llib"),
        ("PATH=/home/ann/bin:/srv/ann/sbin", "PATH=bin:sbin"),
        ('File "/home/ann/My Work/net.py", line 3', 'File "net.py", line 3'),
        ('File "/home/ann/My Env/lib/site-packages/torch/a.py"', 'File "torch/a.py"'),
        ("in /home/ann and /tmp/torchinductor_ann", "in <folder> and <folder>"),
        ("from /srv/ann/build/ and ../../ann/a.cc", "from <folder> and a.cc"),
        ("https://a.org/b/c, 4/6/8, (/Fusion/), f(x)/y/z", ""),
    ],
)
def test_no_form_of_a_local_path_is_left(text, shown):
    assert without_paths(text) == (shown or text)


def test_a_log_is_cut_between_lines_and_never_within_a_path():
    line = "at /home/ann/env/site-packages/torch/lib/a.so\n"
    failure = Failure("crash", "run", "killed by SIGSEGV", (line * 400)[10:])
    assert set(log_excerpt(failure).splitlines()) == {failure.message, "", "at torch/lib/a.so"}
    assert "ann" not in log_excerpt(replace(failure, message=line * 400))


def test_collect_env_loses_paths_and_packages_that_may_be_private():
    public = ["PyTorch version: 2.13.0", "[pip3] torch==2.13.0+cpu"]
    private = ["/opt/ann/libcudnn.so", "[pip3] acme-torch==1", "[conda] mkl 1 file:///srv/ann"]
    assert public_part("\n".join([*public, *private])).splitlines() == public
