"""The morning after: from the dashboard to a reproducer, and later to its fix."""

import json
import re
import signal
import subprocess
import sys
import zipfile

import pytest

from testkit.commands import (
    BIN,
    are_gone,
    background,
    free_port,
    tensorhunt,
    tensorhunt_json,
    wait_for,
)
from testkit.examples import known_model, known_path
from tests import releases
from tests.browser import browser_page


def track(name, folder, *more):
    arguments = (*known_model(name), "-c", "onnxruntime", "-o", folder / name, "--track", *more)
    return tensorhunt_json("reduce", *arguments)["id"]


def status_of(bug_id):
    return {bug["id"]: bug["status"] for bug in tensorhunt_json("bugs")["bugs"]}[bug_id]


@pytest.fixture
def release(tmp_path):
    """Makes an interpreter whose ONNX Runtime has another version, and may lack a pass."""

    def make(version, disabled=()):
        folder = tmp_path / version
        folder.mkdir()
        (folder / "sitecustomize.py").write_text(
            "import functools, onnxruntime as ort\n"
            f"ort.__version__ = {version!r}\n"
            "ort.InferenceSession = functools.partial("
            f"ort.InferenceSession, disabled_optimizers=set({disabled!r}))\n"
        )
        python = folder / "python"
        python.write_text(f'#!/bin/sh\nPYTHONPATH="{folder}" exec "{sys.executable}" "$@"\n')
        python.chmod(0o755)
        return python

    return make


@pytest.mark.slow
def test_from_the_printed_link_to_the_reproducer_and_on_to_the_fix(tmp_path, release):
    bug_id, port = track("ort_divmul_int", tmp_path), free_port()
    ui = background(BIN / "tensorhunt", "ui", "--port", port, stdout=subprocess.PIPE)
    with ui as server, browser_page() as page:
        page.goto(server.stdout.readline().strip())
        for cell in (bug_id, "onnxruntime", "wrong", "new"):
            page.get_by_role("gridcell").get_by_text(cell, exact=True).wait_for()
        page.get_by_role(
            "link", name="DivMulFusion gives wrong values when the dtype is int32"
        ).click()
        page.get_by_text("expected 0, actual").wait_for()
        page.get_by_text("np.testing.assert_array_equal").wait_for(state="attached")
        page.get_by_role("tab", name="Artifacts").click()
        page.get_by_text("report.html", exact=True).click()
        report = page.frame_locator("iframe")
        report.get_by_role("button", name="Fold all", exact=True).click()
        changed = report.locator(".blamed .changed")
        changed.first.wait_for(state="hidden")
        report.get_by_text("DivMulFusion (culprit)").click()
        assert "Mul" in changed.first.inner_text()
        page.get_by_text("repro.zip").click()
        with page.expect_download() as download:
            page.locator('[data-component-id*="artifactview"][data-component-id$="337"]').click()
        assert json.loads(zipfile.ZipFile(download.value.path()).read("bug.json"))["id"] == bug_id
        family = server.children(recursive=True)
        server.send_signal(signal.SIGINT)
        assert server.wait(60) == 0
        assert wait_for(lambda: are_gone(family), 30)

    assert "expected 0" in tensorhunt("show", bug_id[:4]).stdout
    assert tensorhunt("bugs", "--format", "csv").stdout.splitlines()[1].startswith(bug_id)
    assert "unknown status 'done'" in tensorhunt("mark", bug_id, "done", status=2).stderr
    assert "no bug has the id" in tensorhunt("mark", "0000", "fixed", status=2).stderr
    tensorhunt("mark", bug_id, "Reported")
    tensorhunt("recheck", "--python", release("1.0.0", ["DivMulFusion"]))
    assert status_of(bug_id) == "reported"
    tensorhunt("recheck", "--python", release("9.0.0", ["DivMulFusion"]))
    assert status_of(bug_id) == "fixed"
    (result,) = tensorhunt_json("recheck", bug_id, "--python", release("9.1.0"), status=1)[
        "results"
    ]
    assert result["status"] == status_of(bug_id) == "regressed"


def test_bisect_finds_both_ends_among_interpreters(release):
    pythons = [release(f"{n}.0", [] if n in (2, 3) else ["DivMulFusion"]) for n in range(1, 5)]
    model = (*known_model("ort_divmul_int"), "-c", "onnxruntime")
    result = tensorhunt_json("bisect", *model, "--python", *pythons)
    assert [found["state"] for found in result["releases"]] == ["good", "bad", "bad", "fixed"]
    assert (result["first_bad"], result["first_fixed"]) == ("2.0", "4.0")
    done = tensorhunt("bisect", *model, "--python", pythons[0], "--python", pythons[3], status=1)
    assert "None of them is bad" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ([], "give either"),
        (["--versions", "1.20.1"], "at least two"),
        (["--versions", "1.20.1,--pre"], "not a version"),
        (["--python", sys.executable, "/no/python"], "cannot use /no/python"),
    ],
)
def test_bisect_names_what_is_wrong_with_its_releases(arguments, complaint):
    model = (known_path("sum_order"), "-c", "onnxruntime")
    assert complaint in tensorhunt("bisect", *model, *arguments, status=2).stderr


@pytest.mark.slow
def test_the_history_of_a_real_bug(tmp_path):
    model = (*known_model("ort_pad_maxpool"), "-c", "onnxruntime")
    done = tensorhunt("bisect", *model, "--versions", "1.32.0,1.16.3,1.20.1,1.23.2,1.30.0")
    states = re.findall(r"(?m)^1\S+ +(\w+)", done.stdout)
    assert states == ["good", "bad", "bad", "bad", "fixed"]
    old = releases.interpreter("onnxruntime", "1.23.2")
    bug_id = track("ort_pad_maxpool", tmp_path, "--python", old)
    tensorhunt("recheck")
    assert status_of(bug_id) == "fixed"


@pytest.mark.slow
def test_rewriting_finds_what_the_model_itself_does_not_show_and_keeps_the_pair(tmp_path):
    python = releases.interpreter("inductor", "2.1.0")
    model = (*known_model("polyjuice_torch_b"), "-c", "inductor", "--python", python)
    tensorhunt("check", *model)
    assert "wrong - in a variant" in tensorhunt("check", *model, "--rewrite", status=1).stdout
    result = tensorhunt_json("reduce", *model, "--rewrite", "--time", "4m", "-o", tmp_path / "out")
    assert result["verdict"] == "wrong"
    assert (tmp_path / "out/equivalent/model.onnx").exists()
