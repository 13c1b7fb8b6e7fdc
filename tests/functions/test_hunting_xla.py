"""Generated JAX functions in a campaign: batches, sharding, aborts, reduction and bundles."""

import asyncio
import subprocess
import sys

import jax.numpy as jnp
import numpy as np
import pytest

from tensorhunt.campaign.config.loading import load_config
from tensorhunt.campaign.worker import Worker
from tensorhunt.campaign.worker.tasks import FuzzTask
from tensorhunt.commands.functions import open_function
from tensorhunt.compilers.choices import Choices
from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.dashboards.bundle.writing import bundle_files
from tensorhunt.functions.calling.conditions import Conditions
from tensorhunt.functions.calling.observation import Observations
from tensorhunt.functions.case import FunctionCase
from tensorhunt.functions.jax.calling import Jax
from tensorhunt.reducers.function import spelling, tensors, tuples
from tensorhunt.reducers.function.blame import find_cause
from tensorhunt.reducers.function.draft import Draft
from tensorhunt.reducers.investigation import Investigation
from tensorhunt.reducers.plan import Plan
from tensorhunt.reducers.script.tree import key
from tensorhunt.triage.cause import Cause
from tensorhunt.triage.dedup.index import BugIndex
from tensorhunt.triage.dedup.recognition import recognize
from tensorhunt.triage.findings import make_finding
from tensorhunt.triage.fingerprint import Fingerprint
from tensorhunt.triage.function.form import FunctionForm
from tensorhunt.triage.function.reference import reference
from tensorhunt.triage.function.values import find_values
from tensorhunt.triage.oracle.base import BoundedTrial
from tensorhunt.triage.registry import judge
from testkit.examples import CASES
from testkit.investigations import pool_of

FORM = FunctionForm()
MESH = """\
jax.config.update("jax_num_cpu_devices", 8)
mesh = jax.make_mesh((2, 2), ("a", "b"), (jax.sharding.AxisType.Auto,) * 2)
def sharded(x, *spec):
    return lax.with_sharding_constraint(x, jax.NamedSharding(mesh, jax.P(*spec)))
"""
# XLA merges the two slices, and no longer clamps the second start to the first slice.
NESTED_SLICES = "return lax.dynamic_slice(lax.dynamic_slice(x, (i,), (3,)), (i + 4,), (1,))"


def trial_of(body, arguments="np.arange(12.0).reshape(4, 3), 0", head="", **choices):
    source = "import jax\nimport jax.numpy as jnp\nimport numpy as np\nfrom jax import lax\n"
    body = "\n".join(f"    {line}" for line in body.splitlines())
    source += f"{head}\ndef f(x, i):\n{body}\n"
    source += f"def inputs():\n    return tuple(map(jnp.asarray, ({arguments})))\n"
    return Trial(FunctionCase(source, "jax", origin="jax"), Target.named("xla"), Choices(**choices))


def test_a_batch_judges_each_member_and_notes_the_passes_that_fire(executor):
    trials = [
        trial_of("return lax.neg(lax.neg(x)) * 2", stage="hlo passes"),
        trial_of(NESTED_SLICES, "np.arange(8.0), 0", stage="hlo passes"),
        trial_of("return sharded(x[1:], 'a', 'b').sum(0)", head=MESH),
    ]
    judged = FORM.judge_batch(executor, [BoundedTrial(trial, {}) for trial in trials], None)
    assert [verdict.kind for _, verdict in judged] == ["ok", "wrong", "ok"]
    assert "algsimp" in judged[0][1].fired
    assert judged[1][0].choices == Choices()


@pytest.mark.parametrize(
    "collective",
    [
        "lax.psum(p, ('a', 'b')) + lax.pmax(p, 'a') * lax.pmin(p, 'b')",
        "lax.all_gather(p, 'b', axis=1).sum(1) * lax.axis_index(('b', 'a'))",
        "lax.all_gather(p, ('b', 'a'), tiled=True)",
        "lax.psum_scatter(p, 'a', scatter_dimension=1, tiled=True)",
        "lax.all_to_all(p, 'b', 1, 0, tiled=True)",
        "lax.ppermute(p, 'a', [(0, 1)])",
    ],
)
def test_the_reference_follows_collectives(executor, collective):
    specs = "in_specs=jax.P('b', 'a'), out_specs=jax.P(('a', 'b')), check_vma=False"
    body = f"return jax.shard_map(lambda p: {collective}, mesh=mesh, {specs})(x)"
    trial = trial_of(body, "np.arange(32).reshape(4, 8) ** 2, 0", MESH)
    verdict = judge(executor, trial)
    assert (verdict.kind, verdict.decided) == ("ok", verdict.elements)
    assert not reference(executor, trial).notes.borrowed


def test_devices_may_round_their_parts_of_a_narrow_product_but_not_lose_one(executor):
    body = "return sharded(x, None, 'a') @ sharded(i, 'a')"
    arguments = "np.float16([[10.1, 0.303, -10.1, 0.202]]), np.float16([1, 1, 1, 1])"
    trial = trial_of(body, arguments, MESH)
    assert not judge(executor, trial).kind.is_bug
    assert reference(executor, trial).entries["result"]["lo"] > 0.4


def test_a_fault_that_needs_sharding_is_blamed_on_the_partitioner_and_its_script_shows_it(executor):
    body = "return sharded(lax.pad(x, 0.0, ((0, 0, 0), (0, 0, 1))).min(0), 'a')"
    verdict = judge(executor, trial := trial_of(body, "np.ones((1, 3)), 0", MESH))
    assert verdict.kind == "wrong"
    _, culprit = asyncio.run(find_cause(pool_of(executor), trial, verdict))
    assert culprit == ("SPMD partitioning",)
    script = trial.case.source + adapter_for("xla").script(trial, {}, "lowering")
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stderr.endswith("AssertionError\n")


def test_another_bug_of_a_broad_pass_is_not_taken_for_the_slice_of_a_slice(executor):
    slices = trial_of(NESTED_SLICES, "np.arange(8.0), 0")
    pattern = FORM.pattern_of(slices.case, (), ("algsimp",))
    index = BugIndex()
    facts = {"form": "function", "stage": "hlo passes", "culprit": ("algsimp",)}
    cause = Cause("xla", Fingerprint("xla", "wrong", "wrong value", pattern, **facts))
    index.add("slices", causes=[cause])
    updates = slices.on(open_function(CASES / "functions/bugs/jax_nested_update_clamp.py"))
    for trial, known in ((slices, ["slices"]), (updates, [])):
        assert list(recognize(executor, trial, judge(executor, trial), index).duplicates) == known


def aborting_gather():
    numbers = "lax.GatherDimensionNumbers((), (0,), (0,))"
    body = f"return lax.gather(sharded(x, 'a'), i, {numbers}, (1,), mode='clip')"
    return trial_of(body, "np.arange(4), np.ones((1, 1), 'uint8')", MESH)


def test_an_abort_is_named_by_what_xla_said(executor):
    verdict = judge(executor, aborting_gather())
    assert verdict.detail == "killed by SIGABRT, saying: Unsupported indices type: U8"


@pytest.mark.parametrize(("culprit", "known"), [("SPMD partitioning", ["abort"]), ("algsimp", [])])
def test_a_failure_with_a_known_message_is_new_unless_the_culprit_cures_it(
    executor, culprit, known
):
    verdict = judge(executor, trial := aborting_gather())
    pattern, index = FORM.pattern_of(trial.case, (), (culprit,)), BugIndex()
    facts = {"form": "function", "stage": "lowering", "culprit": (culprit,)}
    cause = Cause("xla", Fingerprint("xla", "crash", verdict.complaint, pattern, **facts))
    index.add("abort", causes=[cause])
    recognition = recognize(executor, trial, verdict, index)
    assert list(recognition.duplicates) == known
    assert recognition.rest == (None if known else (trial, verdict))


def test_what_jax_rejects_while_it_lowers_is_no_bug_of_xla(executor):
    trial = trial_of("return lax.argmax(x * 1j, 0, 'int32')")
    assert judge(executor, trial).kind == "unsupported"


def test_the_tangent_of_an_integer_is_no_wrong_result(executor):
    trial = trial_of("return jax.jvp(lambda p: (p * 2, 1, p > 2), (x,), (x,))")
    assert judge(executor, trial).kind == "ok"


def test_an_array_whose_buffer_has_another_shape_is_seen_as_such():
    seen = Observations(Jax(Conditions("jax")), read=lambda array: np.zeros((2, 3)))
    seen.add("result", "result", jnp.zeros((3, 3)))
    assert seen.entries["result"]["text"] == "float32[3,3] with a buffer of shape [2, 3]"


def test_a_constant_that_a_bug_needs_is_reduced_where_it_stands(executor):
    body = "c = jnp.array([[3, 4, 5], [6, -1, 8]], 'int32')\nreturn lax.clz(c) + i, x * 2"
    finding = make_finding(executor, trial := trial_of(body), judge(executor, trial))
    investigation = Investigation(pool_of(executor), finding, Plan())
    asyncio.run(investigation.reduce())
    assert "return lax.clz(jnp.array([-1]))" in investigation.bug.trial.case.source
    assert investigation.bug.culprit == ("constant_folding",)


def test_an_endless_generated_loop_is_given_up_soon(executor):
    trial = trial_of("return lax.while_loop(lambda n: n != 3, lambda n: n ^ 1, i)")
    notes = reference(executor, trial).notes
    assert "does not end" in notes.undefined[0]
    assert notes.operators["xor"] < 300


def test_descriptions_and_the_members_of_a_state_are_no_operations():
    body = "return lax.while_loop(lambda s: s[0] < jnp.int32(3), g, (i, x[0]))"
    operations = trial_of(body).case.operations
    assert [step.label for step in operations] == ["compare", "view", "while_loop"]


def test_a_loop_loses_a_member_of_its_state_everywhere_at_once():
    body = "def g(s):\n    n, y = s\n    return (n + 1, x)\n"
    body += "a, b = lax.while_loop(lambda s: s[0] < 3, g, (i, x))\nreturn (a, 1)"
    draft = Draft.of(trial_of(body).case)
    shorter = next(tuples.drop_state_members(draft))(draft).text
    for text in ("n, = s", "return (n + 1,)", "a, = lax", "g, (i,))", "return (a, 1)"):
        assert text in shorter


def test_an_axis_goes_from_the_arrays_and_from_their_arguments(executor):
    body = "return lax.transpose(lax.slice(x, (0, 1, 0), (2, 3, 4)), (2, 0, 1))"
    trial = trial_of(body, "np.ones((2, 3, 4)), 0")
    draft = Draft.of(trial.case)
    values = find_values(executor, trial, draft.tree, key)
    draft = next(tensors.write_out_calls(values, draft))(draft)
    without_the_middle = list(tuples.drop_axes(draft))[1](draft).text
    assert "lax.transpose(lax.slice(x, (0, 0), (2, 4)), (1, 0))" in without_the_middle
    assert "jnp.full((2, 4), 1.0)" in without_the_middle


def test_simpler_expressions_keep_their_tuples_and_scalars():
    draft = Draft.of(trial_of("return lax.pad(x, jnp.float32(0), ((1, 1, 0),))").case)
    texts = [d.text for c in spelling.simplify_expressions(draft) if (d := draft.edited(c))]
    assert any("return x\n" in text for text in texts)
    assert not any("float32()" in text or "(0), 1)" in text for text in texts)


def test_the_bundle_holds_the_stablehlo(executor):
    async def investigate(trial):
        finding = make_finding(executor, trial, judge(executor, trial))
        return await Investigation(pool_of(executor), finding, Plan(reduce=False)).run()

    flags = "COMPILE = {'compiler_options': {'xla_cpu_prefer_vector_width': 128}}"
    bug = asyncio.run(investigate(trial_of(NESTED_SLICES, "np.arange(8.0), 0", flags)))
    assert bug.culprit == ("algsimp",)
    assert bundle_files(bug)["generated/stablehlo.mlir"].count(b"stablehlo.dynamic_slice") == 2


@pytest.mark.slow
def test_a_worker_generates_and_judges_functions():
    worker = Worker(load_config(None, ["generators={jax: 1, torch: 1}"]))
    result = worker.fuzz(FuzzTask(Target.named("xla"), [], "0", 600, 24))
    worker.close()
    stats = result.stats["xla"]
    assert (result.fault, stats.makers["jax"]) == ("", 24)
    assert stats.makers.keys() == {"jax", "rewriting"}
    assert stats.verdicts["ok"] > 20
