"""Real findings on ONNX Runtime, each headed by its title. Those with one stem are one bug."""

import asyncio
import re
import subprocess
import sys
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import pytest

from tensorhunt.commands.inputs import open_model
from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.dashboards.bundle.writing import bundle_files
from tensorhunt.dashboards.report.templating import without_paths
from tensorhunt.reducers.investigation import Investigation
from tensorhunt.reducers.plan import Plan
from tensorhunt.triage.dedup.index import BugIndex
from tensorhunt.triage.dedup.recognition import recognize
from tensorhunt.triage.diagnose.explanation import explain
from tensorhunt.triage.findings import make_finding
from tensorhunt.triage.fingerprint import are_one_bug
from tensorhunt.triage.graph.trigger.disputes import disputes
from tensorhunt.triage.registry import judge
from testkit.examples import case_from
from testkit.investigations import investigate, pool_of

ORT = Target.named("onnxruntime")
FILES = {path.stem: path for path in sorted((Path(__file__).parent / "findings").iterdir())}
FIELDS = ("Describe the issue", "To reproduce", "Platform", "OS Version", "ONNX Runtime API")
FIELDS += ("ONNX Runtime Installation", "ONNX Runtime Version or Commit ID", "Architecture")


@pytest.fixture(scope="module")
def bugs(executor):
    async def investigated(path):
        trial = Trial(open_model(str(path), None, [], None).case, ORT)
        finding = make_finding(executor, trial, judge(executor, trial))
        investigation = Investigation(pool_of(executor), finding, Plan())
        await investigation.reduce()
        await investigation.describe_trigger()
        return investigation.bug

    return {name: asyncio.run(investigated(path)) for name, path in FILES.items()}


@pytest.mark.parametrize("name", FILES)
def test_a_finding_gets_its_title_and_is_disputed_or_not(bugs, name):
    title, disputed = re.findall(r"(?m)^# \w+: (.*)", FILES[name].read_text())
    assert (bugs[name].title, bugs[name].disputed) == (title, disputed == "yes")


def test_findings_are_one_bug_exactly_if_they_have_one_cause(bugs):
    pairs = list(combinations(bugs, 2))
    merged = [(a, b) for a, b in pairs if are_one_bug(bugs[a].signatures, bugs[b].signatures)]
    assert merged == [(a, b) for a, b in pairs if a.partition(".")[0] == b.partition(".")[0]]


def test_a_second_fault_of_one_pass_is_no_hit_on_the_first(executor, bugs):
    first, second = bugs["layer_norm_swapped_sub.1"], bugs["layer_norm_fourth_power.1"]
    (index := BugIndex()).add(first.id, first.signatures, causes=first.causes)
    for bug, known in ((first, [first.id]), (second, [])):
        assert (
            list(recognize(executor, bug.finding.trial, bug.finding.verdict, index).duplicates)
            == known
        )
    assert first.family == second.family


def test_a_witness_that_fails_in_its_own_way_is_a_further_finding(executor, bugs):
    witness = Target.named("planted", options={"error": "any"})
    plan = Plan(witnesses=lambda bug: [witness], follow_witnesses=True)
    investigation = Investigation(pool_of(executor), bugs["div_mul_integers.1"].finding, plan)
    asyncio.run(investigation.confirm())
    (stray,) = asyncio.run(investigation.strays())
    assert (stray.trial.target, stray.verdict.kind) == (witness, "error")


def test_an_ordinary_case_is_kept_beside_the_smallest(executor, bugs):
    bug = bugs["div_mul_integers.1"]
    assert all(value.size > 1 for value in bug.ordinary.inputs.values())
    assert judge(executor, bug.trial.on(bug.ordinary)).kind is bug.verdict.kind
    assert "ordinary/model.onnx" in bundle_files(bug)


@pytest.mark.parametrize("name", [name for name in FILES if name.endswith(".1")])
def test_a_drafts_script_fails_alone_and_passes_without_the_culprit(bugs, name, tmp_path):
    bug = bugs[name]
    draft = bundle_files(bug)["issue.md"].decode()
    (script,) = re.findall(r"(?s)```python\n(.*?)\n```", draft)

    def status(text):
        return subprocess.run(
            [sys.executable, "-c", text], cwd=tmp_path, capture_output=True
        ).returncode

    assert status(script) != 0
    if bug.culprit:
        fixed = f"disabled_optimizers={set(bug.culprit)}, providers="
        assert status(script.replace("providers=", fixed)) == 0


def test_a_draft_fills_each_required_field(executor, bugs):
    bug = bugs["relu_clip.1"]
    bug = replace(bug, explanation=explain(executor, bug.trial, bug.verdict))
    draft = bundle_files(bug)["issue.md"].decode()
    assert all(re.search(rf"### {field}\n\n\w", draft) for field in FIELDS)
    assert "Released Package" in draft and "issues?q=is%3Aissue+FuseReluClip" in draft
    assert "Unexpected data type for Clip" in draft.partition("### To reproduce")[0]


@pytest.mark.parametrize(
    ("text", "odd", "plain"),
    [
        ("(uint8[2] x) => (uint8[2] y) { y = Add(x, x) }", [200, 1], [100, 1]),
        ("(float x) => (uint8 y) { y = QuantizeLinear(x, x) }", -2, 2),
    ],
)
def test_a_dispute_depends_on_the_values(text, odd, plain):
    assert list(disputes(case_from(text, x=odd))) and not list(disputes(case_from(text, x=plain)))


@pytest.mark.parametrize(
    "stale", [("Level1_RuleBasedTransformer",), ("FuseReluClip", "Pad_Fusion")]
)
def test_the_culprit_of_a_larger_case_gives_way_to_a_narrower_one(executor, bugs, stale):
    investigation = Investigation(pool_of(executor), bugs["relu_clip.1"].finding, Plan())
    investigation._bug = replace(investigation.bug, culprit=stale)
    asyncio.run(investigation.identify())
    assert investigation.bug.culprit == ("FuseReluClip",)


def test_a_drafts_log_has_no_frames_or_folders_of_ours(bugs):
    draft = bundle_files(bugs["relu_clip.1"])["issue.md"].decode()
    assert "Traceback" in draft and "program.py" not in draft
    assert without_paths("cannot compile file:///tmp/ours-1/cache/a.cc") == "cannot compile a.cc"


def test_a_family_is_named_by_the_attribute_or_the_large_integers_that_its_bugs_need(bugs):
    case = case_from("(int64[1] x) => (int64[1] y) { y = ReduceSum(x) }", x=[2**62 + 1])
    large, _ = investigate(case, Target.named("onnxruntime"), describe=True)
    assert large.family == "onnxruntime: large values of int64"
    keepdims = replace(bugs["rms_norm_keepdims.1"], culprit=())
    assert keepdims.family == "onnxruntime: keepdims=0"
