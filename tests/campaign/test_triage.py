"""The morning after: from the dashboard to a reproducer, and later to its fix."""

import asyncio
import json
import re
import signal
import subprocess
import sys
import zipfile

import pytest

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.dashboards.bundle.writing import write_bundle
from tensorhunt.dashboards.store.location import Location
from tensorhunt.dashboards.store.records import Sighting
from tensorhunt.dashboards.store.tracking import BugStore, CampaignRun, Experiment
from tensorhunt.reducers.investigation import Investigation, Plan
from tensorhunt.triage.findings import make_finding
from tensorhunt.triage.registry import judge
from testkit.commands import (
    BIN,
    are_gone,
    background,
    free_port,
    tensorhunt,
    tensorhunt_json,
    wait_for,
)
from testkit.examples import known_case, known_model, known_path
from testkit.investigations import pool_of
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
        page.locator('[data-component-id="mlflow.assistant.chat_panel.close"]').click()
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


def test_the_dashboard_leads_from_a_campaign_to_its_worst_bugs_and_back(tmp_path, home):
    location = Location.resolve(None, None, home)
    campaign, experiment = "20260101-120000-abcd", Experiment(location, create=True)
    run, store = CampaignRun(experiment, campaign, {"name": "night"}), BugStore(experiment)
    names = ("ort_relu_clip_f64", "ort_divmul_int", "ort_transpose_matmul_segfault")
    with Executor() as executor:
        rows = [_saved(executor, store, campaign, name, tmp_path / name) for name in names]
    error, wrong, crash = (row.id for row in rows)
    run.describe(rows, ["tvm tested nothing"])
    tensorhunt("mark", wrong, "ignored", "--upstream", "https://tracker.example/7")
    experiment.client.update_run(rows[0].run, name="Clip after Relu")
    experiment.client.set_tag(rows[2].run, "status", "confirmd")
    listed = tensorhunt("bugs")
    assert "unknown status 'confirmd'; did you mean confirmed?" in listed.stderr
    assert (
        "Clip after Relu" in listed.stdout and "Clip after Relu" in tensorhunt("show", error).stdout
    )
    experiment.client.set_tag(rows[2].run, "status", "confirmed")
    assert [(b["id"], b["priority"]) for b in tensorhunt_json("bugs")["bugs"]] == [
        (crash, 1),
        (error, 3),
        (wrong, 2),
    ]

    ui = background(BIN / "tensorhunt", "ui", "--port", free_port(), stdout=subprocess.PIPE)
    with ui as server, browser_page() as page:
        page.goto(server.stdout.readline().strip())
        page.locator('[data-component-id="mlflow.assistant.chat_panel.close"]').click()
        cells = (
            page.get_by_role("gridcell").get_by_text(key, exact=True)
            for key in (crash, error, wrong)
        )
        heights = [cell.bounding_box()["y"] for cell in cells]
        assert heights == sorted(heights)
        page.get_by_role("link", name="DivMulFusion gives wrong values").click()
        upstream = page.get_by_role("link", name="Its upstream report")
        assert upstream.get_attribute("href") == "https://tracker.example/7"
        page.goto(page.get_by_role("link", name=campaign).evaluate("link => link.href"))
        page.get_by_text("It hit 3 bugs, 3 of them new").wait_for()
        page.get_by_text("What went wrong: tvm tested nothing").wait_for()
        address = page.get_by_role("link", name="crashes").first.evaluate("link => link.href")
        assert address.endswith(f"/runs/{rows[2].run}?workflowType=machine_learning")
        page.goto(address)
        page.get_by_text(f"tensorhunt download {crash}").wait_for()
        server.send_signal(signal.SIGINT)
        server.wait(60)


def _saved(executor, store, campaign, name, folder):
    trial = Trial(known_case(name), Target.named("onnxruntime"))
    finding = make_finding(executor, trial, judge(executor, trial))
    bug = asyncio.run(Investigation(pool_of(executor), finding, Plan(reduce=False)).run())
    write_bundle(bug, folder)
    return store.save(Sighting(campaign, folder, 1, bug.signatures))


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
