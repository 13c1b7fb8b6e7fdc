"""Exported regression tests fail while the bug is there, and need nothing of ours."""

import os
import subprocess
import sys
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.dashboards.bundle.latest import note_latest
from tensorhunt.dashboards.bundle.writing import write_bundle
from tensorhunt.dashboards.regression.writing import regression_test
from tensorhunt.triage.findings import Bug, make_finding
from tensorhunt.triage.registry import judge
from testkit.examples import case_from, known_case
from testkit.functions import source_of, trial_of

ORT = Target.named("onnxruntime")
HOSTILE = 'a """ \\N{x} title\x00"'


def bundle_of(executor, trial, folder):
    verdict = judge(executor, trial)
    assert verdict.kind.is_bug
    bug = replace(Bug.unconfirmed(make_finding(executor, trial, verdict)), reproduced=(1, 1))
    write_bundle(bug, folder)
    return folder


def run_exported(bundles, folder, cure=("", "")):
    """Return pytest's last line. `cure` is a replacement that takes the fault out of the tests."""
    for number, bundle in enumerate(bundles):
        for name, content in regression_test(bundle, f"{number:08}", HOSTILE, "").items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            is_code = name.endswith(".py")
            assert not (is_code and b"tensorhunt" in content)
            (folder / name).write_bytes(
                content.replace(*map(str.encode, cure)) if is_code else content
            )
    environment = os.environ | {"PYTHONPATH": "", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-m", "pytest", "-q", folder.name]
    done = subprocess.run(
        command, cwd=folder.parent, env=environment, capture_output=True, text=True
    )
    return done.stdout.splitlines()[-1].partition(" in ")[0]


def test_wrong_results_errors_and_crashes_fail_and_pass_without_the_optimizer(executor, tmp_path):
    large = "(int32[20,9] d, int32[20,9] x) => (int32[20,9] y) <int32 c = {1}> "
    large = case_from(
        large + "{ q = Div(c, d) y = Mul(q, x) }", d=np.full((20, 9), 2), x=np.full((20, 9), 4)
    )
    names = ("divmul_int", "layernorm_keepdims0", "relu_clip_f64", "transpose_matmul_segfault")
    cases = [large, *(known_case(f"ort_{name}") for name in names)]
    bundles = [bundle_of(executor, Trial(c, ORT), tmp_path / str(n)) for n, c in enumerate(cases)]
    assert run_exported(bundles, tmp_path / "faulty") == "5 failed"
    assert run_exported(bundles, tmp_path / "cured", ("ENABLE_ALL", "DISABLE_ALL")) == "5 passed"


@pytest.mark.slow
def test_a_function_becomes_a_test_case(executor, tmp_path):
    source = source_of("return x * (2 + torch.compiler.is_compiling())", "torch.ones(3)")
    trial = trial_of(source, options={"backend": "eager"})
    bundle = bundle_of(executor, trial, tmp_path / "bundle")
    assert run_exported([bundle], tmp_path / "faulty") == "1 failed"
    assert "(unittest.TestCase)" in next((tmp_path / "faulty").glob("test_*.py")).read_text()
    assert (
        run_exported([bundle], tmp_path / "cured", ("torch.compiler.is_compiling()", "0"))
        == "1 passed"
    )


def test_the_draft_names_only_the_last_check_of_the_newest_release(executor, tmp_path):
    archive = (
        bundle_of(executor, Trial(known_case("ort_divmul_int"), ORT), tmp_path / "b") / "repro.zip"
    )
    names = zipfile.ZipFile(archive).namelist()
    note_latest(archive, "It still fails in 1.")
    draft = note_latest(archive, "It no longer fails in 2.").read_text()
    assert "**Rechecked:** It no longer fails in 2.\n\n```python" in draft
    assert "still fails in 1" not in draft
    assert zipfile.ZipFile(archive).read("issue.md").decode() == draft
    assert zipfile.ZipFile(archive).namelist() == names
