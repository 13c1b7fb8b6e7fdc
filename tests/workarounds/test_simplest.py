"""A workaround is the simplest variant that passes, and a reduction takes the plain spelling."""

import asyncio

import numpy as np

from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.reducers.function import FunctionReduction
from tensorhunt.reducers.graph import GraphReduction
from tensorhunt.rewriters.function.variants import rules_for
from tensorhunt.rewriters.patches import single_patches
from tensorhunt.triage.function.facts import find_facts
from tensorhunt.triage.registry import judge
from tensorhunt.workarounds.pages import small_workaround
from tensorhunt.workarounds.simpler import simpler_variants
from tensorhunt.workarounds.variants import Rewrites
from testkit.examples import case_from
from testkit.functions import source_of, trial_of
from testkit.investigations import pool_of

ORT = Target.named("onnxruntime")
# DivMulFusion makes (1 / d) * x into x / d, which is wrong for integers.
DIV_MUL = """(int32[2,2] d, int32[2,2] x) => (int32[2,2] y) <int32 one = {1}> {
    q = Div(one, d)  y = Mul(q, x)
}"""
INPUTS = {"d": [[2, 3], [4, 2]], "x": [[10, 12], [20, 30]]}


def test_a_function_gets_copies_first_barriers_last_and_nothing_contrived(executor):
    trial = trial_of(source_of("return x.cumsum(1)", "torch.randn(3, 4).half()"))
    rules = rules_for(trial.case, "workaround")
    rewrites = Rewrites(trial.case, find_facts(executor, trial), rules)
    steps = sorted(rewrites.plain, key=lambda step: (rewrites.plain[step], step.rule))
    assert [rewrites.variant([step]).changes[0].code for step in steps] == [
        "return x.clone().cumsum(1)",
        "return x.cumsum(1).clone()",
        "return x.to(torch.float32).cumsum(1).to(torch.float16)",
        "value = x.cumsum(1)\ntorch._dynamo.graph_break()\nreturn value",
        "return torch.compiler.disable(x.cumsum)(1)",
    ]


def test_a_graph_gets_the_patches_that_add_nothing_first_and_nothing_contrived():
    case = case_from("(float[2,2] x) => (float[2,2] y) { y = Mul(x, x) }", x=np.ones((2, 2)))
    assert [patch.rule for patch in single_patches(case.graph, {"y"})] == [
        *("commute", "square", "concat-alone", "in-wider-dtype", "max-with-itself"),
        *("flatten-and-back", "flatten-and-back"),
    ]


def test_a_bugs_page_gets_the_simplest_patch_that_passes(executor):
    trial = Trial(case_from(DIV_MUL, **INPUTS), ORT)
    found = asyncio.run(small_workaround(pool_of(executor), trial, judge(executor, trial)))
    assert [node.op for node in found.graph.nodes] == ["Div", "Concat", "Mul"]


def simplified(kind, executor, trial):
    reduction = kind(pool_of(executor), trial, judge(executor, trial))
    reduction.simpler_variants = simpler_variants
    assert reduction.verdict.kind.is_bug
    assert asyncio.run(reduction.shrink_operators())
    return reduction.trial.case


def test_a_graph_is_reduced_past_two_nodes_that_can_only_go_together(executor):
    text = """(int32[1,2] d, int32[1,2] x) => (int32[1,2] y)
        <int32 one = {1}, int64[1] zero = {0}, int64[1] mid = {1}, int64[1] end = {2}> {
        q = Div(one, d)  m = Mul(q, x)
        a = Slice(m, zero, mid, mid)  b = Slice(m, mid, end, mid)  y = Concat<axis=1>(a, b)
    }"""
    trial = Trial(case_from(text, d=[[2, 3]], x=[[10, 12]]).edited(), ORT)
    (offered, *_) = simpler_variants(executor, trial)
    assert [node.op for node in offered.graph.nodes] == ["Div", "Mul"]
    assert simplified(GraphReduction, executor, trial).digest == offered.digest


def test_a_function_is_reduced_to_the_operation_that_a_rule_had_wrapped(executor):
    body = """
        zero = jnp.logical_xor(x > y, x > y).astype(jnp.float32)
        return jax.vmap(lambda row: jnp.arctan2(row, zero))(jnp.stack([zero] * 2))[1]
    """
    trial = trial_of(source_of(body, "jnp.ones(3), jnp.zeros(3)", "jax", "x, y"), "jax")
    source = simplified(FunctionReduction, executor, trial).source
    assert "arctan2(" in source and "vmap" not in source
