"""A fault of tensorhunt's own still leaves the best result so far, and says that it is that."""

import asyncio
import json

import onnx
import pytest

from tensorhunt.cli import app
from tensorhunt.commands.investigate import reduce_locally
from tensorhunt.commands.script import ScriptRequest, reduce_script
from tensorhunt.compilers.sandbox import BrokenTarget
from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.dashboards.bundle.writing import write_bundle
from tensorhunt.graphs.errors import InvalidNode, UserError
from tensorhunt.graphs.onnx_io.arrays import to_npz
from tensorhunt.reducers.investigation import Investigation
from tensorhunt.reducers.plan import Plan
from tensorhunt.reducers.script.failure import FailureSpec
from tensorhunt.reducers.search import Problem, Search, all_except
from tensorhunt.triage.findings import make_finding
from tensorhunt.triage.registry import judge
from testkit.commands import reproduce
from testkit.examples import case_from
from testkit.investigations import pool_of

TEXT = """(float[3,3] x, float[3] v) => (float[3] y)
    { a = Neg(x) b = Abs(a) t = Transpose<perm=[1,0]>(b) m = MatMul(t, v) y = Neg(m) }"""
TRIAL = Trial(
    case_from(TEXT, x=[[1, 2, 3], [4, 5, 6], [7, 8, 9]], v=[1, 2, 4]), Target.named("onnxruntime")
)


def broken(*arguments, **keywords):
    raise KeyError("ours")


@pytest.fixture(autouse=True)
def without_witnesses(monkeypatch):
    monkeypatch.setattr("tensorhunt.commands.investigate.default_targets", list)


@pytest.mark.parametrize("error", [IndentationError, InvalidNode])
def test_an_invalid_candidate_is_only_a_failed_one(error):
    async def test(items):
        if 1 not in items:
            raise error("invalid")
        return True

    def without(items, gone):
        if 2 in gone:
            raise error("invalid")
        return all_except(items, gone)

    async def search():
        found = Search(Problem(test, tuple, len), tuple(range(6)))
        return await found.settle([lambda s: s.remove(list, without)]), found.best

    assert asyncio.run(search()) == (True, (1, 2))


def test_a_fault_in_the_reduction_leaves_a_confirmed_bundle(monkeypatch, tmp_path):
    monkeypatch.setattr("tensorhunt.reducers.graph.operators.simplify_operators", broken)
    _, (bug,) = reduce_locally(TRIAL)
    statement = "tensorhunt failed while reducing it, so this result is not finished (KeyError"
    assert bug.fault.startswith(statement)
    assert (bug.ops, bug.minimal, bug.doubt) == (["Transpose", "MatMul"], False, "")
    assert bug.culprit == ("MatmulTransposeFusion",)
    write_bundle(bug, tmp_path / "bug")
    assert not json.loads((tmp_path / "bug/bug.json").read_text())["minimal"]
    for page in ("README.md", "issue.md", "report.html", "bug.json"):
        assert "so this result is not finished" in (tmp_path / "bug" / page).read_text()
    done = reproduce(tmp_path / "bug/repro.zip", tmp_path / "unpacked")
    assert done.returncode == 1 and statement in done.stdout


@pytest.mark.parametrize(
    ("step", "doing", "is_suspect"),
    [
        ("tensorhunt.reducers.investigation.recognize", "comparing it with known bugs", False),
        ("tensorhunt.reducers.reduction.find_cures", "reducing it", False),
        ("tensorhunt.reducers.investigation.reproduce_by_script", "confirming it", True),
        ("tensorhunt.triage.graph.form.GraphForm.first_divergence", "explaining it", False),
    ],
)
def test_a_fault_in_any_step_leaves_the_other_steps_results(
    monkeypatch, tmp_path, step, doing, is_suspect
):
    monkeypatch.setattr(step, broken)
    _, (bug,) = reduce_locally(TRIAL)
    assert f"tensorhunt failed while {doing}" in bug.fault
    assert bug.ops == ["Transpose", "MatMul"]
    assert bug.doubt == ("tensorhunt failed before it was confirmed" if is_suspect else "")
    write_bundle(bug, tmp_path / "bug")


@pytest.mark.parametrize(
    "step",
    [
        "tensorhunt.reducers.graph.details.simplify_values",
        "tensorhunt.dashboards.bundle.writing.pages",
    ],
)
def test_the_command_fails_and_says_where_the_best_result_is(monkeypatch, tmp_path, step):
    monkeypatch.setattr(step, broken)
    (model := tmp_path / "given.onnx").write_bytes(TRIAL.case.source)
    arguments = ["reduce", str(model), "-c", "onnxruntime", "-o", str(tmp_path / "bug")]
    (inputs := tmp_path / "given.npz").write_bytes(to_npz(TRIAL.case.inputs))
    with pytest.raises(UserError, match=r"is not finished .*bug holds the"):
        app([*arguments, "--inputs", str(inputs)], standalone_mode=False)
    assert len(onnx.load(tmp_path / "bug/model.onnx").graph.node) == 2


def test_a_campaign_still_learns_of_a_lost_compiler(executor, monkeypatch):
    def lost(*arguments):
        raise BrokenTarget("gone")

    finding = make_finding(executor, TRIAL, judge(executor, TRIAL))
    monkeypatch.setattr("tensorhunt.reducers.reduction.judge", lost)
    with pytest.raises(BrokenTarget):
        plan = Plan(interruptions=(BrokenTarget,))
        asyncio.run(Investigation(pool_of(executor), finding, plan).run())


def test_a_fault_in_a_scripts_reduction_leaves_the_best_script(monkeypatch, tmp_path):
    monkeypatch.setattr("tensorhunt.reducers.script.expressions.simplify_expressions", broken)
    text, output = "print('start')\nraise ValueError(1 + 2)\n", tmp_path / "small.py"
    (source := tmp_path / "bug.py").write_text(text)
    request = ScriptRequest(source, output, FailureSpec(), None, 60, False, 1, None, float("inf"))
    best, reduction = reduce_script(request, text)
    assert best == output.read_text() and best.startswith("raise ValueError(")
    assert "not finished" in reduction.fault and not reduction.finished
