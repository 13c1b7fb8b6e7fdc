"""Tile kernels, in TileLang's own environment."""

import json
import subprocess
from itertools import islice
from random import Random

import numpy as np
import pytest

from tensorhunt.commands.doctor import survey
from tensorhunt.compilers.choices import Choices
from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.graphs.operators import OPERATORS
from tensorhunt.triage.oracle.verdicts import Kind
from tensorhunt.triage.registry import judge
from testkit.commands import tensorhunt_json
from testkit.examples import case_from
from tests import releases

pytestmark = pytest.mark.slow

TARGET = Target.named("tilelang")
GRAPH = """(float[2,5,7] x, float[7,9] w, float[9] b) => (float[2,9] y, float[9,5,2] z)
<int64[1] axes = {1}>
{ m = MatMul(x, w) s = Add(m, b) y = ReduceMax<keepdims=0>(s, axes) z = Transpose(m) }"""


@pytest.fixture(autouse=True)
def python():
    return releases.own_environment("tilelang")


def ragged():
    draw = np.random.default_rng(0).integers
    shapes = {"x": (2, 5, 7), "w": (7, 9), "b": (9,)}
    return case_from(GRAPH, **{name: draw(-9, 0, shape) for name, shape in shapes.items()})


@pytest.mark.parametrize("seed", range(6))
def test_every_schedule_computes_the_same(executor, seed):
    choices = adapter_for("tilelang").choose(case := ragged(), TARGET, Random(seed))
    choices["options"].pop("vector", None)  # the C target has faults of its own there
    verdict = judge(executor, Trial(case, TARGET, choices))
    assert (verdict.kind, verdict.decided) == (Kind.OK, 108), verdict.detail


def test_generated_graphs_get_no_wrong_result(executor):
    kinds = [verdict.kind for _, verdict in islice(survey(executor, TARGET, 1000), 15)]
    assert Kind.WRONG not in kinds and kinds.count(Kind.OK) > 7


def test_a_gpu_schedule_brings_its_source_and_its_layouts(executor):
    case = case_from("(float[4,8] x) => (float[4,8] y) { y = Neg(x) }", x=np.ones((4, 8)))
    trace = executor.trace(
        Trial(case, TARGET, Choices(options={"lower_for_cuda": True, "threads": 32}))
    )
    by_suffix = {name.rpartition(".")[2]: text for name, text in trace.sources.items()}
    assert "__global__" in by_suffix["cu"] and "make_t0" in by_suffix["cc"]
    assert "Thread:" in by_suffix["txt"] and "<svg" in by_suffix["svg"]
    assert "tl.LowerTileOp" in {step.name for step in trace.steps}


def test_a_fault_of_two_options_comes_out_as_one_block_with_both_named(home, python):
    settings = ("compilers=planted-tiles", "graph.dtypes=[float32]", "budget.cases=25", "workers=1")
    only = sorted(set(OPERATORS) - {"MatMul", "Add"})
    more = (f"graph.exclude_ops={only}", "generators={dense: 1}", "rewrite.enabled=false")
    found = tensorhunt_json("run", *settings, *more, "reduce.time=5m")["bugs"]
    (bug,) = (bug for bug in found if bug["verdict"] == "wrong")
    assert (bug["ops"], bug["culprit"]) == (["MatMul"], ["a_layout", "edges"])
    bundle = next(home.glob(f"campaigns/*/bugs/{bug['id']}"))
    options = json.loads((bundle / "bug.json").read_text())["choices"]["options"]
    assert options == {"a_layout": "columns", "edges": "legalized"}
    assert "T.Kernel(1, 1, 1)" in (bundle / "repro.py").read_text()
    assert (bundle / "passes.diff").exists() and list(bundle.glob("generated/*.cc"))
    done = subprocess.run([python, bundle / "repro_printing.py"], capture_output=True, text=True)
    assert done.returncode == 1 and "the first bad tile: tile[0] = " in done.stdout
