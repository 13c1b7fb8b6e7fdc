"""Statements that hold other statements: transforms, control flow and `with` blocks."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ...building.builder import Rejected
from ...building.outline import block, tuple_of
from ...building.themes import Kind
from ..builder import Builder, Value
from . import arithmetic, views, writes

_PURE = (arithmetic.pointwise, arithmetic.pointwise, arithmetic.reduction, arithmetic.product)
PURE_KINDS = (*_PURE, views.view, views.movement, *3 * [arithmetic.any_operator])
_CONTEXTS = (
    *3 * ["torch.autocast('cpu', dtype=torch.bfloat16)"],
    "torch.autocast('cpu', dtype=torch.float16)",
    "torch.no_grad()",
)


@dataclass(frozen=True)
class Body:
    """The statements of a function that is yet to be defined, and a value that they compute."""

    parameters: list[Value]
    statements: list[str]
    result: Value

    def shaped_like(self, value: Value) -> str:
        """Write a new contiguous tensor with the shape and dtype of `value`, from the result."""
        result = self.result
        code = result.name if result.shape == value.shape else f"({value} + {result}.sum())"
        is_alike = (result.shape, result.dtype) == (value.shape, value.dtype)
        return fresh(code if is_alike else f"{code}.to({value.dtype})")

    def define(self, b: Builder, returned: str = "", decorator: str = "") -> str:
        """Add it as an inner function of `f`, and return its name."""
        name = b.new_name("g")
        while name in " ".join(self.statements):
            name = f"g{int(name[1:]) + 1}"
        header = f"def {name}({', '.join(map(str, self.parameters))})"
        code = block(header, [*self.statements, f"return {returned or self.result}"])
        b.do(f"@{decorator}\n{code}" if decorator else code, has_effects=False)
        return name


def inner_body(
    b: Builder, examples: Sequence[Any], kinds: Sequence[Kind] = PURE_KINDS, **scope: bool
) -> Body:
    """Write a body whose result depends on its parameters. `scope` is for `inner_scope`."""
    with b.inner_scope(examples, **scope) as (parameters, statements):
        before, derived = set(b.usable), set(map(str, parameters))
        _add_some(b, kinds)
        for names in (set(re.findall(r"\b[agt]\d+\b", code)) for code in statements):
            derived |= names if names & derived else set()
        made = [v for v in b.values if v.name in derived and v.name not in before]
    if not made:
        raise Rejected
    return Body(parameters, statements, made[-1])


def fresh(code: object) -> str:
    """Write a contiguous copy, since a branch or a loop may return no view of its operands."""
    return f"{code}.clone(memory_format=torch.contiguous_format)"


def is_float(value: Value) -> bool:
    return bool(value.dtype.is_floating_point and value.rank)


def write_to_copy(b: Builder) -> None:
    """Copy a tensor and write to a part of the copy, as even a pure function may."""
    x = b.let(f"{b.operand(reuse=1)}.clone()")
    part = f"{x}[{views.subscript(b, x)}]"
    b.do(b.one_of(f"{part}.mul_(2)", f"{part} = 1", f"{part} += 1", f"{x}.relu_()", f"{x}.neg_()"))


def function_transform(b: Builder, kinds: Sequence[Kind] = PURE_KINDS) -> None:
    """Apply one of `torch.func`'s transforms, or checkpointing, to an inner function."""
    x, is_closure = b.operand(is_float), b.chance(0.3)
    if b.chance(0.35):
        axis = b.axis(x)
        name = inner_body(b, [x.tensor.select(axis, 0)], kinds, is_closure=is_closure).define(b)
        b.let(f"torch.vmap({name}, in_dims={axis}, out_dims={b.one_of(0, 0, -1)})({x})")
        return
    name = inner_body(b, [x.tensor], kinds, is_closure=is_closure).define(b)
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


def cond(b: Builder, kinds: Sequence[Kind] = PURE_KINDS) -> None:
    """Add a choice between two inner functions, by a tensor's value or by a size."""
    operands = unrelated_operands(b, b.one_of(1, 1, 2))
    count = b.rng.randint(1, len(operands))

    def branch() -> str:
        body = inner_body(b, [x.tensor for x in operands], kinds)
        return body.define(b, ", ".join(map(body.shaped_like, body.parameters[:count])))

    test = b.one_of(f"{b.operand()}.flatten()[0] > 0", f"{operands[0]}.numel() > 6")
    b.compute(f"torch.cond({test}, {branch()}, {branch()}, {tuple_of(operands)})")


def while_loop(b: Builder, kinds: Sequence[Kind] = PURE_KINDS) -> None:
    """Add a loop of up to three rounds. Of two alike tensors that it carries, one may lag."""
    x = b.operand(lambda value: value.tensor.is_contiguous())
    carried = [x, *([b.let(fresh(f"({x} + 1).to({x.dtype})"))] if b.chance(0.4) else [])]
    count = b.tensor_argument(f"torch.tensor({b.one_of(0, 0, 1, 2, 3)})")
    b.usable.pop()
    body = inner_body(b, [value.tensor for value in carried], kinds)
    first, *rest = body.parameters
    lagging = [fresh(b.rng.choice(body.parameters)) for _ in rest]
    name = body.define(b, tuple_of([body.shaped_like(first), *lagging]))
    functions = f"lambda i, *a: i < 3, lambda i, *a: (i + 1, *{name}(*a))"
    b.compute(f"torch._higher_order_ops.while_loop({functions}, {tuple_of([count, *carried])})")


def unrelated_operands(b: Builder, count: int) -> list[Value]:
    """Choose tensors of which no two share memory, as a higher-order operator demands."""
    chosen: list[Value] = []
    for _ in range(count):
        chosen.append(b.operand(lambda value: not any(map(value.shares_storage, chosen))))
    return chosen


def with_block(b: Builder) -> None:
    context = b.rng.choice(_CONTEXTS)
    kinds = (*PURE_KINDS, *3 * [arithmetic.product])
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


def _add_some(b: Builder, kinds: Sequence[Kind]) -> None:
    for _ in range(b.one_of(1, 2, 2, 3)):
        b.attempt(lambda: b.rng.choice(kinds)(b), 8)


def _small(x: Value) -> Value:
    if x.tensor.numel() > 24:
        raise Rejected
    return x
