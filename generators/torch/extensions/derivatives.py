"""Derivatives that the function takes itself: nested transforms, dual numbers, backward passes."""

from __future__ import annotations

from ...building.builder import Rejected
from ...building.outline import block, tuple_of
from ...building.themes import Kind
from ..builder import Builder
from ..statements import arithmetic
from ..statements.transforms import (
    PURE_KINDS,
    function_transform,
    graph_break,
    inner_body,
    is_float,
    write_to_copy,
)
from ..tensors import any_dtype, random_values
from .autograd_functions import autograd_function
from .custom_operators import differentiable_operator

_FORWARD = "torch.autograd.forward_ad"
_TRACING = "torch._dynamo.config.trace_autograd_ops = True"


def nested_transform(b: Builder) -> None:
    """Transform an inner function that may hold further transforms and custom derivatives."""
    function_transform(b, _inner_kinds(b))


def transform_of_two(b: Builder) -> None:
    """Transform a function of two tensors, with the options that say which of them is meant."""
    x = b.operand(is_float)
    y = b.operand(shape=x.shape, dtype=x.dtype)
    if b.chance(0.5):
        axes = b.axis(x), b.one_of(None, b.axis(y))
        parts = [v.tensor if n is None else v.tensor.select(n, 0) for v, n in zip((x, y), axes)]
        body = inner_body(b, parts, _inner_kinds(b))
        name = body.define(b, f"{body.result}, {b.rng.choice(body.parameters)} * 2")
        chunks = b.one_of("", "", ", chunk_size=2") if x.shape[axes[0]] < 7 else ""
        b.compute(f"torch.vmap({name}, {axes}, {(0, b.one_of(0, -1))}{chunks})({x}, {y})")
        return
    body = inner_body(b, [x.tensor, y.tensor], _inner_kinds(b))
    first, second = body.parameters
    name = body.define(b, f"{body.result}.sum() + ({first} * {second}).sum(), {body.result}")
    b.compute(
        b.one_of(
            f"torch.func.grad({name}, {b.one_of(0, 1)}, has_aux=True)({x}, {y})",
            f"torch.func.grad({name}, (1, 0), has_aux=True)({x}, {y})[0]",
            f"torch.func.jvp({name}, ({x}, {y}), ({y}, {x}), has_aux=True)",
            f"torch.func.vjp({name}, {x}, {y}, has_aux=True)[1]({x}.sum())",
        )
    )


def dual_numbers(b: Builder) -> None:
    """Take a derivative in forward mode."""
    x = b.operand(is_float)
    tangent = b.operand(shape=x.shape, dtype=x.dtype)
    name = inner_body(b, [x.tensor], _inner_kinds(b, nests=False)).define(b)
    result = f"{name}({_FORWARD}.make_dual({x}.clone(), {tangent}.clone()))"
    statement = f"{b.new_results(2)} = {_FORWARD}.unpack_dual({result})"
    if len(b.do(block(f"with {_FORWARD}.dual_level()", [statement]), has_effects=False)) < 2:
        raise Rejected


def inner_backward_pass(b: Builder) -> None:
    """Differentiate with respect to new arguments, by `autograd.grad` or by `backward`."""
    if b.chance(0.75):
        b.define_once(_TRACING)
    if any(value.tensor.grad_fn for value in b.values):
        graph_break(b)  # a backward pass frees what was saved for all results of its graph
    shape, dtype = b.palette.shape(b.rng), any_dtype(b.rng, floats=True)
    code = f"{random_values(b.rng, shape, dtype, 'ordinary')}.requires_grad_(True)"
    leaves = [b.tensor_argument(code) for _ in range(b.one_of(1, 2))]
    del b.usable[-len(leaves) :]
    body = inner_body(b, [x.tensor for x in leaves], _inner_kinds(b, nests=False))
    loss = f"{body.define(b)}({', '.join(map(str, leaves))}).sin().sum()"
    if b.chance(0.35):
        for _ in range(b.one_of(1, 2)):
            b.do(f"{loss}.backward({b.one_of('', '', f'inputs=[{leaves[0]}]')})")
        b.let(f"{leaves[0]}.grad * 2")
        return
    options = "allow_unused=True, materialize_grads=True"
    # A graph that is compiled apart from its backward pass has no second derivative.
    if _TRACING in b.outline.definitions and b.chance(0.4):
        first = f"torch.autograd.grad({loss}, {leaves[0]}, create_graph=True)[0]"
        loss = f"{first}.square().sum()"
    b.compute(f"torch.autograd.grad({loss}, {tuple_of(leaves)}, {options})")


def _inner_kinds(b: Builder, *, nests: bool = True) -> list[Kind]:
    kinds: list[Kind] = [*PURE_KINDS, arithmetic.pointwise, write_to_copy, differentiable_operator]
    kinds += 3 * [autograd_function]
    return kinds + [nested_transform] * (4 if nests and not b.depth else 0)
