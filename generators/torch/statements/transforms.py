"""Statements that hold other statements: transforms, control flow and `with` blocks."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import torch

from ...building.builder import Rejected
from ...building.outline import block
from ..builder import Builder, Value
from . import arithmetic, views, writes

_PURE = (arithmetic.pointwise, arithmetic.pointwise, arithmetic.reduction, arithmetic.product)
_PURE_KINDS = (*_PURE, views.view, views.movement, *3 * [arithmetic.any_operator])
_CONTEXTS = (
    *3 * ["torch.autocast('cpu', dtype=torch.bfloat16)"],
    "torch.autocast('cpu', dtype=torch.float16)",
    "torch.no_grad()",
)


def function_transform(b: Builder) -> None:
    """Apply one of `torch.func`'s transforms, or checkpointing, to an inner function."""
    x = b.operand(lambda value: value.rank and value.dtype.is_floating_point)
    if b.chance(0.35):
        axis = b.axis(x)
        name = _inner_function(b, x.tensor.select(axis, 0))
        b.let(f"torch.vmap({name}, in_dims={axis}, out_dims={b.one_of(0, 0, -1)})({x})")
        return
    name = _inner_function(b, x.tensor)
    total = f"lambda a: {name}(a).sum()"
    code = b.one_written(
        lambda: f"torch.func.grad({total})({x})",
        lambda: f"torch.func.grad_and_value({total})({x})",
        lambda: f"torch.func.jvp({name}, ({x},), ({b.new_tensor(x.shape, x.dtype)},))",
        lambda: f"torch.func.vjp({name}, {x})[1]({name}({x}))",
        lambda: f"torch.func.{b.one_of('jacrev', 'jacfwd')}({name})({_small(x)})",
        lambda: f"torch.func.hessian({total})({_small(x)})",
        lambda: f"torch.utils.checkpoint.checkpoint({name}, {x}, use_reentrant=False)",
    )
    b.compute(code)


def cond(b: Builder) -> None:
    x = b.operand()
    first = _inner_function(b, x.tensor)
    result = b.evaluate(f"{first}({x})")
    second = b.attempt(lambda: _inner_function(b, x.tensor, like=result), 10)
    test = b.one_of(f"{b.operand()}.flatten()[0] > 0", f"{x}.shape[0] > 3")
    branches = (f"lambda a: {name}(a).contiguous().clone()" for name in (first, second))
    b.let(f"torch.cond({test}, {', '.join(branches)}, ({x},))")


def while_loop(b: Builder) -> None:
    x = b.operand(lambda value: value.tensor.is_contiguous())
    name = b.attempt(lambda: _inner_function(b, x.tensor, like=x.tensor), 10)
    count = b.tensor_argument(f"torch.tensor({b.one_of(0, 1, 2, 3)})")
    body = f"lambda i, a: (i + 1, {name}(a).contiguous().clone())"
    loop = f"torch._higher_order_ops.while_loop(lambda i, a: i < 3, {body}, ({count}, {x}))"
    b.compute(loop)


def with_block(b: Builder) -> None:
    context = b.rng.choice(_CONTEXTS)
    kinds = (*_PURE_KINDS, *3 * [arithmetic.product])
    with b.inner_block() as body, b.evaluate(context):
        _add_some(b, (*kinds, writes.plain_write, writes.subscript_write))
    b.statements.append(block(f"with {context}", body))


def python_loop(b: Builder) -> None:
    """Repeat a few writes, so that each round reads what the last has written."""
    before = set(b.usable)
    with b.inner_block() as body:
        _add_some(b, (writes.plain_write, writes.subscript_write, writes.indexed_write))
    b.do(block("for _ in range(2)", body))
    b.usable[:] = [name for name in b.usable if name in before or name in b.outline.inputs]


def graph_break(b: Builder) -> None:
    if not (b.statements and b.aims.graph_break):
        raise Rejected
    b.do(b.aims.graph_break, has_effects=False)


def _inner_function(b: Builder, example: torch.Tensor, like: torch.Tensor | None = None) -> str:
    """Define a function of one tensor. Its result has the shape and dtype of `like`, if given."""
    outer, parameter = b.usable[:], b.new_name("a")
    b.variables[parameter] = example
    b.usable[:] = [parameter]
    try:
        with b.inner_block() as body:
            _add_some(b, _PURE_KINDS if like is None else (*_PURE[:2], views.movement))
        result = b.values[-1]
    finally:
        b.usable[:] = outer
    fits = like is None or (result.shape, result.dtype) == (list(like.shape), like.dtype)
    if not fits or result.name[0] != "t" or parameter not in " ".join(body):
        raise Rejected
    name = b.new_name("g")
    b.do(block(f"def {name}({parameter})", [*body, f"return {result}"]), has_effects=False)
    return name


def _add_some(b: Builder, kinds: Sequence[Callable[[Builder], None]]) -> None:
    for _ in range(b.one_of(1, 2, 2, 3)):
        b.attempt(lambda: b.rng.choice(kinds)(b), 8)


def _small(x: Value) -> Value:
    if x.tensor.numel() > 24:
        raise Rejected
    return x
