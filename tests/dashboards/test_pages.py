"""The report in a browser, and the drafts to file."""

import asyncio
import re
import subprocess
import sys

import numpy as np
import pytest

from tensorhunt.compilers.tracing import Step, Trace
from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.dashboards.bundle.writing import write_bundle
from tensorhunt.dashboards.report.diffs import pass_diffs
from tensorhunt.dashboards.report.drawing import draw
from tensorhunt.graphs.bounds import Bounds
from tensorhunt.graphs.onnx_io.feeds import user_case
from tensorhunt.reducers.investigation import Investigation
from tensorhunt.reducers.plan import Plan
from tensorhunt.triage.diagnose.explanation import _own_check
from tensorhunt.triage.findings import make_finding
from tensorhunt.triage.oracle.contrast import contrast
from tensorhunt.triage.registry import judge
from testkit.examples import LAYER, case_from, generated, known_case, model_from
from testkit.investigations import pool_of
from tests.browser import browser_page


def explained(executor, trial, folder):
    finding = make_finding(executor, trial, judge(executor, trial))
    investigation = Investigation(pool_of(executor), finding, Plan())
    asyncio.run(investigation.identify())
    asyncio.run(investigation.explain())
    asyncio.run(investigation.describe_trigger())
    write_bundle(investigation.bug, folder)
    return folder


def run_script(draft, folder):
    (script,) = re.findall(r"(?s)```python\n(.*?)\n```", draft)
    folder.mkdir()
    return subprocess.run(
        [sys.executable, "-c", script], cwd=folder, capture_output=True, text=True
    )


@pytest.mark.parametrize(
    ("name", "compiler", "heading", "printed"),
    [
        (
            "ort_divmul_int",
            "onnxruntime",
            "### ONNX Runtime Version or Commit ID",
            "Arrays are not equal",
        ),
        ("ort_relu_clip_f64", "onnxruntime", "### Describe the issue", "Unexpected data type"),
        ("tvm_argmax_all_lowest", "tvm", "### Expected behavior", "-1"),
    ],
)
def test_a_draft_fits_its_project_and_its_script_stands_alone(
    executor, tmp_path, name, compiler, heading, printed
):
    folder = explained(
        executor, Trial(known_case(name), Target.named(compiler)), tmp_path / "bundle"
    )
    draft = (folder / "issue.md").read_text()
    assert heading in draft
    done = run_script(draft, tmp_path / "empty")
    assert done.returncode == 1 and printed in done.stderr
    assert not re.search(r"&#|<!--|site-packages|/tmp/", draft)


def test_pytorchs_own_comparison_is_run_with_a_float64_baseline(executor):
    target = Target.named("inductor")
    assert _own_check(executor, Trial(case_from(LAYER, x=[[0.1, 2, 3]] * 2), target)) == "passes"
    text = """(float16[1] x) => (float16[1] y)
    { s = Softmax(x) m = ReduceMax<keepdims=1>(s) y = Sub(s, m) }"""
    assert _own_check(executor, Trial(case_from(text, x=[1]), target)) == "fails"  # it is float32


def test_a_report_opens_at_the_culprit_unfolds_copies_and_keeps_text_as_text(executor, tmp_path):
    body = " ".join(f"n{n + 1} = Abs(n{n})" for n in range(12))
    model = model_from(
        f"(int32[3] d, int32[3] n0) => (int32[3] y) <int32 one = {{1}}>"
        f"{{ {body} q = Div(one, d) y = Mul(q, n12) }}"
    )
    hostile = '</script><img src=x onerror="document.title=1">'
    model.graph.output[0].name = model.graph.node[-1].output[0] = hostile
    case = user_case(model, {"d": np.int32([2, 3, 1]), "n0": np.int32([4, 9, 7])})
    folder = explained(executor, Trial(case, Target.named("onnxruntime")), tmp_path)
    with browser_page(color_scheme="dark") as page:
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((folder / "report.html").as_uri())
        assert (len(requests), page.locator("img").count()) == (1, 0)
        assert page.inner_text("h1") == "DivMulFusion gives wrong values when the dtype is int32"
        assert page.locator(".graph .bad text").first.text_content() == "Mul(q, n12)"
        assert page.locator(".map .wrong").count() == 2
        assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(13, 17, 23)"
        culprit = page.locator("details.pass[open]")
        assert "DivMulFusion (culprit)" in culprit.inner_text()
        assert "Abs (n5)" not in culprit.inner_text()
        culprit.get_by_role("button", name="unchanged lines").click()
        assert "Abs (n5)" in culprit.inner_text()
        page.evaluate("document.oncopy = () => (window.copied = document.activeElement.value)")
        culprit.get_by_role("button", name="Copy after").click()
        (after,) = folder.glob("passes/*DivMulFusion.txt")
        assert page.evaluate("window.copied").strip() == after.read_text().strip()


def test_a_diff_holds_every_line_of_both_sides():
    before = [f"line {n}" for n in range(40)]
    after = ["new", *before[:20], "changed", *before[22:]]
    steps = [Step(name, "\n".join(lines)) for name, lines in (("in", before), ("pass", after))]
    (diff,) = pass_diffs(Trace(steps), ["pass"])
    pairs = [pair for block in diff.blocks for pair in block.pairs]
    assert [[line[1] for line in side if line] for side in zip(*pairs, strict=True)] == [
        before,
        after,
    ]
    assert (diff.counts, [block.kind for block in diff.blocks].count("folded")) == ((2, 2), 2)


@pytest.mark.parametrize(
    ("culprit", "step"),
    [("SPMD partitioning", "spmd-partitioning"), ("lowering of aten.any", "lowering")],
)
def test_a_diff_is_blamed_where_the_compiler_has_another_name_for_the_culprit(culprit, step):
    names = ("input", "spmd-cleanup", "spmd-partitioning", "lowering")
    diffs = pass_diffs(Trace([Step(name, name) for name in names]), [culprit])
    assert [diff.name for diff in diffs if diff.blamed] == [step]


@pytest.mark.parametrize("seed", range(20))
def test_no_box_or_edge_runs_through_a_box_and_a_large_graph_is_drawn_in_part(seed):
    case = generated(seed, nodes=(1, 40))
    graph, drawing = case.graph, draw(case)
    assert sum(box.kind != "leaf" for box in drawing.boxes) + drawing.omitted == len(graph.nodes)
    for a in drawing.boxes:
        assert 0 <= a.x - a.width / 2 < a.x + a.width / 2 <= drawing.width
        beside = (b for b in drawing.boxes if b is not a and b.y == a.y)
        assert all(abs(a.x - b.x) >= (a.width + b.width) / 2 for b in beside)
    for edge in drawing.edges:
        controls = np.array(re.findall(r"[\d.-]+", edge), float).reshape(-1, 2)
        for start in range(0, len(controls) - 1, 3):
            for t in (0.2, 0.5, 0.8):
                weights = (1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3
                x, y = weights @ controls[start : start + 4]
                inside = (
                    abs(x - b.x) < b.width / 2 - 2 and 2 < y - b.y < 38 for b in drawing.boxes
                )
                assert not any(inside)


def test_one_wrong_element_shows_in_the_map_of_a_large_tensor():
    actual = np.zeros((3, 100, 1000), "float32")
    bounds = Bounds.of(actual.copy())
    actual[2, 99, 999] = 1
    seen = contrast("y", actual, bounds)
    assert seen.samples == [["y[2, 99, 999]", "0.0", "1.0"]]
    assert "".join(seen.cells).index("x") == len(seen.cells) * len(seen.cells[0]) - 1 < 32 * 64
