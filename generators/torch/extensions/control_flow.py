"""Higher-order operators, with the closures and the writes that their manuals allow."""

from __future__ import annotations

from ...building.builder import Rejected
from ...building.outline import block, tuple_of
from ..builder import Builder
from ..statements import arithmetic, transforms, writes
from ..statements.transforms import PURE_KINDS, fresh, inner_body, write_to_copy

_OPERATORS = "torch._higher_order_ops"
_KINDS = (*PURE_KINDS, *3 * [arithmetic.pointwise], write_to_copy, write_to_copy)
# Inductor turns `scan` and `map` into a loop that reads its counter with `item`.
_FOR_COUNTERS = "torch._dynamo.config.capture_scalar_outputs = True"
_ASSOCIATIVE = ("a + b", "a * b", "torch.maximum(a, b)", "a + b + 1", "b.clone()", "a.clone()")


def branches(b: Builder) -> None:
    """Add a `cond` whose branches may write to copies, or hold a further one."""
    transforms.cond(b, _KINDS if b.depth else (*_KINDS, branches))


def loop(b: Builder) -> None:
    transforms.while_loop(b, _KINDS if b.depth else (*_KINDS, branches))


def writing_control_flow(b: Builder) -> None:
    """Have a branch write to its operand, or a loop to a captured tensor, without gradients."""
    x = writes.writable(b)
    other = b.operand(shape=x.shape, dtype=x.dtype)
    name = b.new_name("t")
    if b.chance(0.6):
        changes = ("a.add_(b)", "a.mul_(2)", "a[..., :1].zero_()", "a.copy_(b * 2)", "a")
        bodies = (f"lambda a, b: {fresh(f'({b.rng.choice(changes)}.sum() + b)')}" for _ in "ab")
        test = f"{other}.flatten()[0] > 0"
        call = f"torch.cond({test}, {', '.join(bodies)}, ({x}, {other}))"
    else:
        count = b.indices([], 3)
        body = f"lambda i, a: (i + 1, {fresh(f'(a + {x}.add_(1))')})"
        call = f"{_OPERATORS}.while_loop(lambda i, a: i < 2, {body}, ({count}, {fresh(other)}))[1]"
    if x.tensor.requires_grad:
        raise Rejected
    b.do(block("with torch.no_grad()", [f"{name} = {call}"]))


def scan(b: Builder) -> None:
    b.define_once(_FOR_COUNTERS)
    xs = b.operand(lambda value: value.rank and max(value.shape) < 10)
    axis = b.rng.randrange(xs.rank)
    step = xs.tensor.select(axis, 0)
    initial = b.let(fresh(b.operand(shape=step.shape, dtype=xs.dtype)))
    body = inner_body(b, [initial.tensor, step], _KINDS)
    carry, each = body.parameters
    output = fresh(b.one_of(body.result.name, carry.name, f"({carry} * {each})"))
    name = body.define(b, f"{body.shaped_like(carry)}, {output}")
    b.compute(f"{_OPERATORS}.scan({name}, {initial}, {xs}, dim={axis}, reverse={b.chance(0.4)})")


def associative_scan(b: Builder) -> None:
    xs = b.operand(
        lambda value: value.rank and not value.tensor.requires_grad and max(value.shape) < 10
    )
    function, operands = f"lambda a, b: {b.rng.choice(_ASSOCIATIVE)}", xs.name
    if b.chance(0.3):  # a linear recurrence
        function = "lambda a, b: (a[0] * b[0], a[1] * b[0] + b[1])"
        operands = tuple_of([xs, fresh(b.operand(shape=xs.shape, dtype=xs.dtype))])
    options = f"{b.axis(xs)}, reverse={b.chance(0.4)}, combine_mode='generic'"
    b.compute(f"{_OPERATORS}.associative_scan({function}, {operands}, {options})")


def map_rows(b: Builder) -> None:
    b.define_once(_FOR_COUNTERS)
    xs, *others = transforms.unrelated_operands(b, b.one_of(1, 2))
    if len(xs.tensor) > 9:
        raise Rejected
    body = inner_body(b, [xs.tensor[0], *(x.tensor for x in others)], _KINDS)
    name = body.define(b, fresh(body.result))
    b.let(f"{_OPERATORS}.map({name}, {', '.join(map(str, [xs, *others]))})")


def compile_region(b: Builder) -> None:
    """Call a region that is compiled once several times, with operands that differ a little."""
    operands = transforms.unrelated_operands(b, b.one_of(1, 1, 2))
    body = inner_body(b, [x.tensor for x in operands], _KINDS, is_closure=b.chance(0.3))
    factor = b.new_name("n")
    b.do(f"{factor} = 2", has_effects=False)
    returned = f"{body.result} * {factor}" + f", {body.parameters[0]} + 1" * b.chance(0.3)
    if not b.outline.grad and b.chance(0.25):
        operands[0] = writes.as_target(b, b.let(f"{operands[0]}.clone()"))
        body.statements.insert(0, f"{body.parameters[0]}.add_(1)")
    name = body.define(b, returned, "torch.compiler.nested_compile_region")
    for _ in range(b.one_of(2, 2, 3)):
        names = b.new_results(returned.count(",") + 1)
        b.do(f"{names} = {name}({', '.join(map(str, operands))})")
        if b.chance(0.3):
            b.do(f"{factor} += 1", has_effects=False)
        last = operands.pop()
        alike = b.operand(shape=last.shape, dtype=last.dtype if b.chance(0.85) else None)
        operands.append(b.let(f"{alike}.clone()") if b.target or operands else alike)
