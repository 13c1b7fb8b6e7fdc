"""The dashboard in a browser, on one campaign with a crash, a suspect and a regression.

The tests share one server and one page, and each begins by opening what it needs.
"""

import asyncio
import os
import re
import signal
import subprocess
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tensorhunt.campaign.config.loading import load_config
from tensorhunt.campaign.driver.journal import Journal
from tensorhunt.campaign.driver.reporter import Reporter
from tensorhunt.campaign.driver.state import CampaignState
from tensorhunt.campaign.worker.stats import TargetStats
from tensorhunt.compilers.tracing import Step, Trace
from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.dashboards.store.listing import open_store, stored_bugs
from tensorhunt.dashboards.store.location import Location
from tensorhunt.dashboards.store.records import pick
from tensorhunt.functions.case import FunctionCase
from tensorhunt.reducers.investigation import Investigation
from tensorhunt.reducers.plan import Plan
from tensorhunt.runner.sites import Site
from tensorhunt.triage.findings import Bug, make_finding
from tensorhunt.triage.oracle.verdicts import Kind, Verdict
from tensorhunt.triage.registry import judge
from testkit.commands import BIN, background, free_port, tensorhunt, tensorhunt_json
from testkit.examples import known_case
from testkit.investigations import pool_of
from tests.browser import browser_page

WIDTH = 1366
SITE = Site("core/optimizer/div_mul_fusion.cc", "DivMulFusion::Apply<T>", 77, "culprit")
COLUMNS = ("status", "priority", "compiler", "verdict")
expect.set_options(timeout=60_000)


def investigated(executor, name, *, reduce=False):
    trial = Trial(known_case(name), Target.named("onnxruntime"))
    finding = make_finding(executor, trial, judge(executor, trial))
    return asyncio.run(Investigation(pool_of(executor), finding, Plan(reduce=reduce)).run())


def campaign(location, bugs):
    """Report the bugs as a campaign does, in which `xla` has had only a function."""
    state = CampaignState(Journal.create(location.home))
    state.start({"name": "night"})
    function = FunctionCase("import jax.numpy as jnp\ndef f(x): return jnp.abs(x)", "jax")
    for label, case in (("onnxruntime", bugs[0].trial.case), ("xla", function)):
        state.progress.stats[label] = TargetStats(seconds=1)
        state.progress.stats[label].count(case, Verdict(Kind.OK))
    for bug in bugs:
        state.settle(state.open_finding(bug.finding), bug)
    Reporter(location, state, load_config(None), []).finish([], interrupted=False)
    return state.journal.id


@pytest.fixture(scope="module")
def night(executor, tmp_path_factory):
    location = Location.resolve(None, None, tmp_path_factory.mktemp("night"))
    crash = investigated(executor, "ort_transpose_matmul_segfault")
    error = investigated(executor, "ort_relu_clip_f64", reduce=True)
    wrong = investigated(executor, "ort_divmul_int")
    trace = Trace([Step("input", "a"), Step("cse", "b"), Step("spmd-partitioning", "c")])
    explanation = replace(wrong.explanation, trace=trace)
    wrong = replace(wrong, sites=(SITE,), culprit=("SPMD partitioning",), explanation=explanation)
    suspect = Bug.unconfirmed(replace(wrong.finding, symptom="onnxruntime: something else"))
    campaign(location, [wrong])
    open_store(location).conclude(stored_bugs(location)[0], "fixed", wrong.finding.version)
    name = campaign(location, [crash, error, wrong, suspect])
    flags = ("--tracking-uri", location.uri)
    bugs = {"crash": crash, "error": error, "wrong": wrong, "suspect": suspect}
    return SimpleNamespace(name=name, location=location, flags=flags, **bugs)


@pytest.fixture(scope="module")
def browser(night):
    home = os.environ | {"TENSORHUNT_HOME": str(night.location.home)}
    command = BIN / "tensorhunt", "ui", "--port", free_port(), *night.flags
    ui = background(*command, stdout=subprocess.PIPE, env=home)
    with ui as server, browser_page(WIDTH, 768) as page:
        yield page, server.stdout.readline().strip()
        server.send_signal(signal.SIGINT)
        assert server.wait(60) == 0


@pytest.fixture
def page(browser):
    """The page, at the link that `ui` has printed."""
    page, link = browser
    page.goto(link)
    return page


def link_to(bug, page):
    return page.get_by_role("link", name=bug.title, exact=True)


def assert_lists(page, *bugs):
    """Wait for the table to show these bugs in order, with their titles and columns in view."""
    expect(page.get_by_text(re.compile(rf"^{len(bugs)} matching run"))).to_be_visible()
    heights = [link_to(bug, page).bounding_box()["y"] for bug in bugs]
    assert heights == sorted(heights)
    for column in COLUMNS:
        header = page.locator(f'.ag-header-cell[col-id="tags.`{column}`"]')
        expect(header).to_be_in_viewport(ratio=0.99)
    assert page.locator(".ag-header-cell", has_text="Run Name").bounding_box()["width"] > 500


def choose_view(page, name):
    page.get_by_role("button", name=re.compile("^(Views|Bugs|Suspects|Campaigns)")).click()
    page.get_by_role("menuitem", name=name).click()


def follow(page, name):
    """Click a link in a description. MLflow opens those in a new tab, which is closed again."""
    with page.context.expect_page() as opened:
        page.get_by_role("link", name=name).first.click()
    opened.value.wait_for_url(re.compile("#/experiments"), wait_until="commit")
    address = opened.value.url
    opened.value.close()
    page.goto(address)


def open_artifact(page, name):
    page.get_by_role("tab", name="Artifacts").click()
    page.get_by_text(name, exact=True).click()
    return page.frame_locator("iframe")


def set_tags(page, **tags):
    page.get_by_role("button", name="Edit tags").click()
    dialog = page.get_by_role("dialog")
    for key, value in tags.items():
        dialog.get_by_role("combobox").fill(key)
        page.keyboard.press("Enter")
        dialog.get_by_label("Value").fill(value)
        dialog.get_by_role("button", name="Add tag").click()
    dialog.get_by_role("button", name="Save tags").click()
    dialog.wait_for(state="hidden")


def test_the_table_survives_back_a_reload_and_mlflows_own_links(page, night):
    listed = night.crash, night.wrong, night.error
    assert_lists(page, *listed)
    expect(page.get_by_text("duplicate, ignored, fixed, regressed")).to_be_in_viewport()
    expect(page.get_by_role("gridcell", name="regressed", exact=True)).to_be_in_viewport()
    link_to(night.crash, page).click()
    page.get_by_text(f"tensorhunt download {night.crash.id}").wait_for()
    page.go_back()
    assert_lists(page, *listed)
    page.reload()
    assert_lists(page, *listed)
    above, beside = page.get_by_role("main"), page.get_by_role("complementary")
    ways = (above, "Runs"), (above, "tensorhunt"), (beside, "Runs")
    for way_back in (part.get_by_role("link", name=name, exact=True) for part, name in ways):
        link_to(night.crash, page).click()
        page.get_by_text(f"tensorhunt download {night.crash.id}").wait_for()
        way_back.click()
        assert_lists(page, *listed)


def test_the_manuals_filter_takes_one_enter(page, night):
    manual = (Path(__file__).parents[2] / "docs/triage.md").read_text()
    wanted = re.search(r"(?m)^tags\..*$", manual)[0].replace("'2'", "'1'")
    field = page.get_by_test_id("search-box")
    field.click()
    field.fill("")
    field.fill(wanted)
    field.press("Enter")
    assert_lists(page, night.crash)


def test_the_menu_leads_to_the_suspects_and_to_a_summary_that_links_to_its_bugs(page, night):
    choose_view(page, "Suspects")
    assert_lists(page, night.suspect)
    choose_view(page, "Campaigns")
    page.get_by_role("link", name="night", exact=True).first.click()
    page.get_by_text("It hit 3 bugs, 2 of them new, and 1 suspect").wait_for()
    assert f"Regressed: {night.wrong.title}" in page.inner_text("body")
    summary = open_artifact(page, "summary.html")
    expect(summary.locator("a.run")).to_have_count(4)
    expect(summary.get_by_text("ONNX operators that were never tested")).to_have_count(1)
    expect(summary.get_by_role("columnheader", name="xla")).to_have_count(0)
    link_to(night.crash, summary).click()
    page.get_by_text(f"tensorhunt download {night.crash.id}").wait_for()


def test_links_in_a_folded_description_take_clicks(page, night):
    link_to(night.crash, page).click()
    page.get_by_text("Show more").wait_for()
    follow(page, night.name)
    page.get_by_text("It hit 3 bugs").wait_for()
    follow(page, night.error.title)
    report = page.get_by_role("link", name="Reported upstream")
    report.click(trial=True)
    assert report.get_attribute("href").endswith("microsoft/onnxruntime/issues/11836")


def test_a_bug_shows_its_site_and_its_diff_opens_at_the_culprit(page, night):
    link_to(night.wrong, page).click()
    expect(page.get_by_role("paragraph").get_by_text(f"Site: {SITE}")).to_be_in_viewport()
    expect(page.get_by_text("Priority 2: not fully reduced, regressed")).to_be_in_viewport()
    report = open_artifact(page, "report.html")
    expect(report.locator("details.pass[open]")).to_contain_text("spmd-partitioning (culprit)")
    expect(report.get_by_role("row", name="Site")).to_contain_text(str(SITE))
    shown = tensorhunt("show", night.wrong.id, *night.flags).stdout
    assert re.search(rf"Site: +{re.escape(str(SITE))}", shown)
    assert pick(stored_bugs(night.location), night.wrong.id).tags["site"] == str(SITE)


def test_edits_show_at_once_and_outlast_a_note_and_a_campaign(page, night):
    link_to(night.crash, page).click()
    expect(page.get_by_text("new, confirmed, reported")).to_be_visible()
    page.get_by_role("button", name="Edit description").click()
    page.locator("textarea").press("Control+Home")
    page.keyboard.insert_text("My note.\n")
    page.get_by_role("button", name="Save").click()
    page.locator("textarea").wait_for(state="hidden")
    set_tags(page, status="confirmd")
    page.get_by_text("unknown status 'confirmd'; did you mean confirmed?").wait_for()
    assert "did you mean confirmed?" in tensorhunt("bugs", *night.flags).stderr
    edits = {"status": "confirmed", "upstream": "https://tracker.example/7", "priority": "4"}
    set_tags(page, **edits)
    report = page.get_by_role("link", name="Reported upstream")
    expect(report).to_have_attribute("href", edits["upstream"])
    expect(page.get_by_text("My note.")).to_be_visible()
    expect(page.get_by_text("unknown status")).to_have_count(0)
    follow(page, "All bugs")
    assert_lists(page, night.wrong, night.error, night.crash)

    campaign(night.location, [night.crash])
    last = tensorhunt_json("bugs", *night.flags)["bugs"][-1]
    assert (last["id"], last["priority"], last["upstream"]) == (
        night.crash.id,
        4,
        edits["upstream"],
    )


def test_on_a_server_without_our_script_one_click_keeps_the_table(browser, page, night):
    page.route("**/tensorhunt.js", lambda route: route.abort())
    page.evaluate("localStorage.clear()")
    page.goto(browser[1].replace("/#", "/?load-anew#"))
    page.locator('[data-component-id="mlflow.assistant.chat_panel.close"]').click()
    page.get_by_role("button", name="Override saved view").click()
    link_to(night.error, page).click()
    page.get_by_text("Show more").wait_for()
    page.get_by_role("link", name="Reported upstream").click(trial=True)
    page.go_back()
    expect(page.locator('.ag-header-cell[col-id="tags.`status`"]')).to_be_in_viewport()
    page.unroute("**/tensorhunt.js")
