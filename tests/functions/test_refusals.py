"""Each way in which a compiler may decline a function, beside a bug that it must not excuse."""

from dataclasses import replace

import pytest

from tensorhunt.compilers.inductor import refusals as inductor
from tensorhunt.compilers.refusals import matching_refusals
from tensorhunt.compilers.xla import refusals as xla
from tensorhunt.triage.function.oracle import FunctionOracle
from testkit.functions import source_of, trial_of, verdict_of

X = "torch.arange(1.0, 6.0)"
WHOLE = "COMPILE = {'fullgraph': True}"
LAYER = "layer = torch.nn.Linear(5, 5)"
MARKED = "def marked(x):\n    torch._dynamo.mark_dynamic(x, 0)\n    return x"
ALIASED = f"def inputs():\n    x = {X}\n    return [x, x.view(torch.int32)],"
LOOP = """
def cond(i, y):
    {}.add_(1)
    return i < 2
with torch.no_grad():
    y = torch.while_loop(cond, lambda i, y: (i + 1, y * 2), (torch.tensor(0), x.clone()))[1]
    return y, x + 1
"""


def in_torch(executor, body, arguments=X, rest="", stage="aot_eager"):
    choices = {"stage": stage} if stage else {}
    return verdict_of(executor, trial_of(source_of(body, arguments, rest=rest), **choices))


def in_jax(executor, body, rest=""):
    return verdict_of(executor, trial_of(source_of(body, "jnp.ones(3)", "jax", rest=rest), "jax"))


@pytest.mark.parametrize(
    ("reason", "parts"),
    [
        ("Dynamo cannot trace", {"body": "return x + 1 if x.sum() > 0 else x", "rest": WHOLE}),
        ("Dynamo forbids", {"body": "torch._dynamo.mark_dynamic(x, 0)\nreturn x + 1"}),
        (
            "marked as dynamic",
            {"body": "return x.view(5) + 1", "arguments": f"marked({X})", "rest": MARKED},
        ),
        ("AOTAutograd states", {"body": "x[0].add_(1)\nreturn x[1] + 1", "rest": ALIASED}),
        ("writes to its own argument", {"body": LOOP.format("y")}),
        ("overlaps itself", {"body": "return (x * 3).unfold(0, 3, 1).clamp_(min=0)"}),
        ("bans the view", {"body": "y = x * 3\ny[1:].as_strided((2,), (2,)).add_(1)\nreturn y"}),
        ("backward pass in advance", {"body": "return layer(x) // 2", "rest": LAYER}),
        (
            "backward pass in advance",
            {"body": "with torch.no_grad():\n    x = x + 1\nreturn layer(x) // 2", "rest": LAYER},
        ),
        (
            "not installed",
            {"body": "return x + 1", "rest": "COMPILE = {'backend': 'openxla'}", "stage": None},
        ),
    ],
)
def test_torch_compile_declines(executor, reason, parts):
    verdict = in_torch(executor, **parts)
    assert verdict.kind == "unsupported", verdict.detail
    (refusal,) = matching_refusals(verdict.failure, inductor.REFUSALS, inductor.WRAPPERS)
    assert reason in refusal.reason


@pytest.mark.parametrize(
    "statement",
    [
        "None < 1",
        "None + 1",
        "raise NotImplementedError('this is not supported')",
        "raise RuntimeError('Unsupported: NYI, GuardOnDataDependentSymNode is banned')",
        "raise AssertionError('aot_autograd() does not yet handle this')",
        "raise ImportError('cannot import name lowering')",
        "raise RuntimeError('an ImportError was caught')",
        "(torch.ones(1, requires_grad=True) // 2).backward()",
    ],
)
def test_what_runs_uncompiled_and_fails_in_the_back_end_is_a_bug(executor, statement):
    rest = f"def backend(graph, _):\n    {statement}\nCOMPILE = {{'backend': backend}}"
    assert in_torch(executor, "return x + 1", rest=rest, stage=None).kind == "error"


def test_a_refusals_type_is_a_bug_once_inductor_has_taken_the_graph(executor):
    rest = """
    import torch._inductor.config
    def guarding(graph):
        raise torch.fx.experimental.symbolic_shapes.GuardOnDataDependentSymNode(None, "u0 > 0")
    torch._inductor.config.post_grad_custom_post_pass = guarding
    """
    assert in_torch(executor, "return x + 1", rest=rest, stage=None).kind == "error"


FAILING = """
def backend(graph, _):
    assert "cos" not in graph.code
    return graph
COMPILE = {"backend": backend}
"""


@pytest.mark.parametrize(
    "setting",
    [
        "torch._dynamo.config.suppress_errors = True",
        "f = torch._dynamo.config.patch(suppress_errors=True)(f)",
    ],
)
def test_a_suppressed_error_is_reported_though_another_graph_is_right(executor, setting):
    body = "y = x.sin()\ntorch._dynamo.graph_break()\nreturn y.cos()"
    assert in_torch(executor, body, rest=FAILING + setting, stage=None).kind == "error"


PRIMITIVE = """
from jax.extend.core import Primitive
from jax.interpreters import mlir
twice = Primitive("twice")
twice.def_impl(lambda x: x * 2)
twice.def_abstract_eval(lambda x: x)
"""
MANUAL = """
mesh = jax.make_mesh((1,), ("a",), (jax.sharding.AxisType.Auto,))
mapping = {"mesh": mesh, "in_specs": jax.P(), "out_specs": jax.P()}
def constrained(x):
    return jax.lax.with_sharding_constraint(x, jax.NamedSharding(mesh, jax.P("a")))
"""
ELSEWHERE = """
jax.config.update("jax_num_cpu_devices", 2)
mesh = jax.sharding.Mesh(jax.devices(), ("x",))
on_both = jax.sharding.NamedSharding(mesh, jax.sharding.PartitionSpec())
def inputs():
    return jax.device_put(jnp.ones(2), jax.devices()[1]),
"""


@pytest.mark.parametrize(
    ("reason", "body", "rest"),
    [
        ("only as it lowers", "return jax.lax.argmax(x * 1j, 0, 'int32')", ""),
        ("only as it lowers", "return jax.lax.dot(x, x, precision='TF32_TF32_F32')", ""),
        ("mapped by hand", "return jax.shard_map(lambda _: constrained(x), **mapping)(1)", MANUAL),
        ("no lowering", "return twice.bind(x)", PRIMITIVE),
        ("shardings", "return jax.lax.with_sharding_constraint(x, on_both)", ELSEWHERE),
    ],
)
def test_jax_declines(executor, reason, body, rest):
    verdict = in_jax(executor, body, rest)
    assert verdict.kind == "unsupported", verdict.detail
    assert any(reason in r.reason for r in matching_refusals(verdict.failure, xla.REFUSALS, ()))


@pytest.mark.parametrize(
    "lowering",
    [
        "return None < 1",
        "raise ValueError('this is not supported')",
        "raise NotImplementedError('later')",
        "return jax.lax.add(jnp.ones(2), jnp.ones(5))",
        "raise jax.errors.JaxRuntimeError('UNIMPLEMENTED: a pass made this')",
        "return [mlir.hlo.reshape(mlir.ir.RankedTensorType.get([7], x.type.element_type), x)]",
    ],
)
def test_what_runs_eagerly_and_fails_in_its_lowering_is_a_bug(executor, lowering):
    rest = (
        f"{PRIMITIVE}def lower(context, x):\n    {lowering}\nmlir.register_lowering(twice, lower)"
    )
    assert in_jax(executor, "return twice.bind(x)", rest).kind == "error"


def test_what_the_verifier_rejects_without_jit_too_is_only_a_suspect(executor):
    numbers = "jax.lax.ConvDimensionNumbers((0, 1, 2), (0, 1, 2), (1, 1, 2))"
    body = f"return jax.lax.conv_general_dilated(x, x, (1,), ((0, 0),), None, None, {numbers})"
    trial = trial_of(source_of(body, "jnp.ones((1, 1, 1))", "jax"), "jax")
    trial = trial.on(replace(trial.case, origin="jax"))
    assert verdict_of(executor, trial).kind == "error"
    assert "an argument may be invalid" in FunctionOracle().fails_uncompiled(executor, trial)


def test_a_loops_condition_may_write_to_another_tensor_and_inductor_must_keep_that(executor):
    assert in_torch(executor, LOOP.format("x"), stage=None).kind == "wrong"
