"""When the reference of a JAX function fails, the right party is named: JAX, the file, or we."""

import pytest

from tensorhunt.compilers.executor import Executor
from tensorhunt.triage.function.reference import InvalidFunction, reference
from tensorhunt.triage.registry import judge
from testkit.functions import source_of, trial_of

# The file plants a fault in the sandbox's copy of our code, or in JAX.
FAULTY_RULE = """
from tensorhunt.functions.jax.interpreter.primitives import RULES
RULES["sin"] = lambda step, x: step.params["renamed"]
"""
FAULTY_WALK = """
from tensorhunt.functions.jax.interpreter import evaluation
evaluation.Step = None
"""
FAULTY_TRACING = """
from tensorhunt.functions.jax import reference
import types
reference.jax = types.SimpleNamespace(**{**vars(jax), "make_jaxpr": None})
"""
LATER_CALL = "def more_inputs():\n    return [(jnp.ones(3),)]\n"
FAULTY_JAX = """
from jax._src.lax import lax
exec("def planted(x):\\n    if isinstance(x, core.Tracer):\\n        {}\\n    return x", vars(lax))
"""


def trial(body, arguments="jnp.ones(2)", parameters="x", rest=""):
    return trial_of(source_of(body, arguments, "jax", parameters, rest), "jax")


def with_number(body):
    return trial(body, "jnp.ones(2), 1", "x, n")


@pytest.mark.parametrize(
    ("body", "rest"),
    [
        ("return jnp.sin(x)", FAULTY_RULE),
        ("return jnp.sin(x) if len(x) == 3 else x", FAULTY_RULE + LATER_CALL),
        ("return x + 1", FAULTY_WALK),
        ("return x + 1", FAULTY_TRACING),
    ],
    ids=["rule", "rule in a later call", "interpreter", "tracing"],
)
def test_a_fault_in_the_reference_is_named_as_ours(body, rest):
    with Executor() as spoiled:
        verdict = judge(spoiled, trial(body, rest=rest))
    assert verdict.kind == "undecided"
    assert "fault in tensorhunt" in verdict.detail and "OwnFault" in verdict.detail


@pytest.mark.parametrize(
    "body",
    [
        "return x if n > 0 else -x",
        "return jnp.zeros(n)",
        "return x[:n]",
        "return x[x > 0]",
        "return x.block_until_ready()",
        "return jax.lax.cond(n > 0, lambda: x, lambda: x[0])",
        "return jnp.cumsum(x, axis=n - 1)",
        "return 'a text'",
    ],
)
def test_an_error_that_one_of_jaxs_checks_raises_is_a_refusal(executor, body):
    assert reference(executor, with_number(body)).refusal.startswith("jax.jit cannot trace it")


@pytest.mark.parametrize(
    "body",
    [
        "assert isinstance(n, int)",
        "return {1: x}[n]",
        "if not isinstance(n, int): raise NotImplementedError('tracers are not supported')",
        "return jax.lax.expand_dims(x, (n,))",
    ],
)
def test_other_code_that_cannot_take_a_tracer_is_the_files_fault(executor, body):
    with pytest.raises(InvalidFunction, match="line 4: `f` runs eagerly, but not on the traced"):
        reference(executor, with_number(body))


@pytest.mark.parametrize("accident", ["x = None < 1", "x = dict()['key']", "assert False"])
def test_an_accident_inside_jax_is_no_refusal(executor, accident):
    verdict = judge(executor, trial("return lax.planted(x)", rest=FAULTY_JAX.format(accident)))
    assert verdict.kind == "error", verdict.detail


def test_arguments_that_jax_cannot_run_either_are_no_fault_of_ours(executor):
    expected = reference(executor, trial("return jax.lax.cumlogsumexp(x)", "jnp.arange(3)"))
    assert "the reference cannot run it" in expected.notes.undefined[0]
