"""A CI job: one build against another, a baseline, and the JUnit report."""

import subprocess
import sys
from dataclasses import replace

import pytest
import yaml

from tensorhunt.campaign.driver.journal import Journal
from tensorhunt.campaign.driver.state import CampaignState
from tensorhunt.campaign.gate.baseline import KnownBug, read_baseline, write_baseline
from tensorhunt.compilers.trial import Target
from tensorhunt.graphs.errors import UserError
from tensorhunt.graphs.patterns import Pattern
from tensorhunt.triage.fingerprint import Fingerprint
from testkit.campaigns import drive
from testkit.commands import tensorhunt, tensorhunt_json
from testkit.examples import known_case
from testkit.gates import outcomes, two_builds
from testkit.investigations import investigate


def test_only_what_a_build_has_broken_fails_the_job_unless_it_is_in_the_baseline(
    tmp_path, monkeypatch
):
    config, report = tmp_path / "gate.yaml", tmp_path / "reports/results.xml"
    faults = {"wrong": "Abs", "error": "Floor"}, {"wrong": "Neg", "error": "Floor"}
    config.write_text(yaml.safe_dump(two_builds(tmp_path, *faults) | {"junit": str(report)}))
    result = tensorhunt_json("run", config, "focus.passes=AttentionFusion", status=1)
    bugs = {bug["ops"][0]: bug for bug in result["bugs"]}
    lists = {"broken": "Neg", "fixed": "Abs", "common": "Floor"}
    expected = {name: [bugs[op]["id"]] for name, op in lists.items()}
    assert result["against"] == {"mine": expected | {"unclear": []}}
    assert [(bug["label"], *bug["ops"]) for bug in bugs.values() if bug["new"]] == [("mine", "Neg")]
    assert result["focus"] == {"AttentionFusion": 0}
    reported = [(*key, *kinds) for key, kinds in outcomes(report).items()]
    assert [label for label, *_, kind in reported if kind == "Failure"] == ["mine"]
    assert any("no program reached AttentionFusion" in name for _, name, *_ in reported)
    assert "planted (mine)" in tensorhunt("bugs").stdout

    tensorhunt("export", bugs["Neg"]["id"], "-o", tmp_path / "tests")
    pytest_ = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
    done = subprocess.run(pytest_, cwd=tmp_path / "tests", capture_output=True, text=True)
    assert "1 failed" in done.stdout and "AssertionError" in done.stdout

    baseline = tmp_path / "known.yaml"
    assert "3 known bugs" in tensorhunt("baseline", "-o", baseline).stdout
    assert {bug.causes[0].operators.labels for bug in read_baseline(baseline)} == {
        ("Neg",),
        ("Abs",),
        ("Floor",),
    }
    monkeypatch.setenv("TENSORHUNT_HOME", str(tmp_path / "empty"))
    planted = two_builds(tmp_path, faults[0], faults[1] | {"segfault": "Relu"})
    config.write_text(yaml.safe_dump(planted | {"junit": str(report)}))
    said = tensorhunt("run", config, f"baseline={baseline}", "seed=1", status=1).stdout
    assert "Broken in mine, and passing on main: 1 bug" in said
    assert f"{bugs['Neg']['id']}  planted" in said and "known" in said
    (failed,) = (name for (_, name), kinds in outcomes(report).items() if kinds == ["Failure"])
    assert "Relu" in failed
    assert "4 known bugs: 1 added" in tensorhunt("baseline", "-o", baseline).stdout


def test_a_build_against_itself_has_nothing_broken(home, tmp_path):
    state = drive(home, **two_builds(tmp_path, {"wrong": "Neg"}, {"wrong": "Neg"}))
    assert [bug.builds for bug in state.bugs.values()] == [{"main": True, "mine": True}]
    stats = state.progress.stats
    assert stats["main"].verdicts["ok"] == stats["mine"].verdicts["ok"] > 0


def test_a_regression_is_not_lost_in_a_common_bug_with_its_signature(home):
    bug, _ = investigate(known_case("ort_divmul_int"), Target.named("onnxruntime"))
    bug = replace(bug, doubt="", reproduced=(1, 1))
    state = CampaignState(Journal.create(home))
    ids = [
        state.settle(state.open_finding(bug.finding), replace(bug, builds={"a": fails, "b": True}))
        for fails in (True, False, False, None)
    ]
    state.journal.close()
    assert ids[0] == bug.id != ids[1] and ids[2:] == [None, None]
    assert set(state.regressions("a").causes.values()) == {ids[1]}


ENTRY = KnownBug(
    "12e45678",
    "tvm",
    "Größe: 'a' #1 {x}",
    "wrong",
    "1.10",
    ("0012345678901234",),
    causes=(
        Fingerprint(
            "tvm", "error", "error: null", Pattern(("Neg", "Abs"), ((0, 1),)), culprit=("no",)
        ),
    ),
)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: (
            text.replace("'1.10'", "1.10").replace("'00", "00").replace("34']", "34]").encode()
        ),
    ],
)
def test_a_baseline_reads_back_however_an_editor_has_saved_it(tmp_path, saved):
    write_baseline(path := tmp_path / "known.yaml", [ENTRY])
    path.write_bytes(saved(path.read_text("utf-8")))
    assert list(read_baseline(path)) == [ENTRY]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("budget: {time: 5m}", "is no baseline"),
        ("format: 3\nbugs: []", "upgrade tensorhunt"),
        ("format: 1\nbugs:\n- id: xyz", "bugs.0.id"),
        ("format: 1\nbugs:\n- causes: [{ops: []}]", "malformed or incomplete"),
        ("format: 1\nbugs:\n<<<<<<< HEAD\n- id: a", "not valid YAML"),
    ],
)
def test_another_file_is_neither_read_as_a_baseline_nor_overwritten(tmp_path, text, said):
    (path := tmp_path / "known.yaml").write_text(text)
    assert said in tensorhunt("baseline", "-o", path, status=2).stderr
    assert path.read_text() == text
    with pytest.raises(UserError, match="cannot read the baseline"):
        read_baseline(tmp_path / "absent.yaml")
