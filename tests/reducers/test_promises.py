"""Reduction never turns a valid program into one that lies to its compiler, or into no Python."""

import ast
import asyncio
from textwrap import dedent

import pytest

from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.functions.case import FunctionCase
from tensorhunt.reducers.function import FunctionReduction, cutting
from tensorhunt.reducers.function.draft import Draft
from tensorhunt.reducers.function.validity import formatted_if_defined
from tensorhunt.reducers.script.source import Script
from tensorhunt.triage.function.values import Values
from tensorhunt.triage.oracle.verdicts import Kind, Verdict
from testkit.investigations import pool_of

WRONG = Verdict(Kind.WRONG, aspect="value")
CUSTOM_OP = """\
import torch
from torch.library import custom_op as operator

ROWS = 3

def halved(x):
    return x[:ROWS] / 2

@operator("shop::half", mutates_args=("x",))
def half(x: torch.Tensor) -> torch.Tensor:
    x.add_(1)
    return halved(x)

@half.register_fake
def _(x):
    return torch.empty(3, 2)

def f(x):
    return half(x).sin()

def inputs():
    return (torch.ones(4, 2),)
"""
BY_NAME = """\
import torch

torch.library.define("shop::scale", "(Tensor(a!) x) -> ()")

@torch.library.impl("shop::scale", "cpu")
def scale(x):
    x.mul_(2)

def f(x):
    torch.ops.shop.scale(x)
    return x.sin()
"""
BACKWARD = """\
import torch

class Square(torch.autograd.Function):
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x * x

    def backward(ctx, grad):
        return 2 * grad * ctx.saved_tensors[0]

def f(x):
    return Square.apply(x).sin()
"""
VJP = """\
import jax

@jax.custom_vjp
def square(x):
    return x * x

def backward(x, grad):
    return (2 * x * grad,)

square.defvjp(lambda x: (square(x), x), backward)

def f(x):
    return square(x).sin()
"""
BACK_END = """\
import torch

def backend(graph, example_inputs):
    return graph.forward

COMPILE = {"backend": backend}

def f(x):
    return x.sin()
"""
PASS = BACK_END.replace(
    'COMPILE = {"backend": backend}', "config.post_grad_custom_post_pass = backend"
)
UNIQUE = """\
import jax.numpy as jnp

def f(x, at):
    return x.at[at].add(1, unique_indices=True).sin()

f(jnp.ones(4), jnp.array([0, 2, 3]))
"""


@pytest.mark.parametrize(
    ("source", "old", "new"),
    [
        (CUSTOM_OP, '("x",)', "()"),
        (CUSTOM_OP, "ROWS = 3", "ROWS = 2"),
        (CUSTOM_OP, "x[:ROWS] / 2", "x"),
        (CUSTOM_OP, "@half.register_fake\n", ""),
        (BY_NAME, "Tensor(a!)", "Tensor"),
        (BY_NAME, '@torch.library.impl("shop::scale", "cpu")\n', ""),
        (BACKWARD, "2 * grad", "grad"),
        (VJP, "2 * x * grad", "grad"),
        (BACK_END, "return graph.forward", "pass"),
        (PASS, "return graph.forward", "pass"),
        (UNIQUE, "[0, 2, 3]", "[0, 2, 2]"),
    ],
)
def test_a_promise_and_what_keeps_it_may_not_change_while_the_rest_may(source, old, new):
    promises = Script.parse(source).promises
    assert not Script.parse(source.replace(old, new)).promises <= promises
    assert Script.parse(source.replace(".sin()", "")).promises == promises


def test_a_promise_may_go_whole_and_an_unused_operator_piece_by_piece():
    assert not Script.parse(UNIQUE.replace(", unique_indices=True", "")).promises
    unused = BY_NAME.replace("torch.ops.shop.scale(x)", "pass")
    assert not Script.parse(unused.replace("x.mul_(2)", "pass")).promises


def reduction_of(executor, source):
    trial = Trial(FunctionCase(source, "torch"), Target.named("inductor"))
    return FunctionReduction(pool_of(executor), trial, WRONG)


def draft_of(source):
    return Draft.of(FunctionCase(source, "torch"))


@pytest.mark.parametrize(
    ("old", "new"),
    [('("x",)', "()"), ("ones(4, 2)", "ones(2, 2)"), ("ones(4, 2)", "ones(4, 2).half()")],
)
def test_a_function_that_lies_is_never_compiled_and_leaves_no_stray(
    executor, monkeypatch, old, new
):
    def compile_(*arguments):
        raise AssertionError("it was compiled")

    monkeypatch.setattr("tensorhunt.reducers.reduction.judge", compile_)
    reduction = reduction_of(executor, CUSTOM_OP)
    assert not asyncio.run(reduction._fails(draft_of(CUSTOM_OP.replace(old, new))))
    assert not reduction.strays
    with pytest.raises(AssertionError, match="it was compiled"):
        asyncio.run(reduction._fails(draft_of(CUSTOM_OP.replace("ones(4, 2)", "ones(3, 2)"))))


@pytest.mark.parametrize(
    ("line", "is_stray"),
    [
        ("pass", True),
        ("torch._check(len(x) > 1)", False),
        ("torch._dynamo.mark_dynamic(x, 0)", False),
    ],
)
def test_another_failure_of_a_function_with_a_promise_is_not_reported(executor, line, is_stray):
    source = f"import torch\ndef f(x):\n    {line}\n    return x\n"
    error = Verdict(Kind.ERROR)
    assert reduction_of(executor, source)._is_stray(draft_of(source), error) == is_stray


@pytest.mark.parametrize(
    ("call", "kept", "broken"),
    [
        ("add(1, unique_indices=True)", [0, 2], [2, 2]),
        ("get(indices_are_sorted=True)", [0, 2], [2, 0]),
        ("get(mode='promise_in_bounds')", [0, 2], [0, 7]),
    ],
)
def test_a_jax_function_keeps_its_promises_about_indices(executor, call, kept, broken):
    def is_accepted(indices):
        source = f"""\
            import jax.numpy as jnp
            def f(x, at):
                return x.at[at].{call}
            def inputs():
                return jnp.arange(4.0), jnp.array({indices})
            """
        trial = Trial(FunctionCase(dedent(source), "jax"), Target.named("xla"))
        return bool(formatted_if_defined(executor, trial, WRONG, 60, str))

    assert is_accepted(kept) and not is_accepted(broken)


def test_a_function_without_a_body_is_only_a_failed_candidate(executor):
    source = "import torch\ndef f(x):\n    x.add_(1)\ndef inputs():\n    return (torch.ones(2),)\n"
    reduction = reduction_of(executor, source)
    draft = reduction.search.best
    every = {(type(s), (s.lineno, 0, s.lineno, 0)) for s in draft.definition("f").body}
    emptied = cutting.without_statements(Values({}, []), draft, every)
    with pytest.raises(IndentationError):
        ast.parse(emptied.text)
    assert not asyncio.run(reduction._fails(emptied))
