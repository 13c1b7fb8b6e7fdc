"""Several statements that share operands or undo each other, as most of XLA's rewrites demand.

A rewrite also checks details: that amounts match, that an operand is read once, or that nothing
is strided, dilated or out of range. Each idiom leaves those to chance, or changes one.
"""

from __future__ import annotations

import re
from functools import partial

from ...building.builder import Rejected
from ...building.near_misses import near_miss
from ...building.outline import list_of, tuple_of
from ..builder import Builder, Value
from . import contractions, elementwise, indexing, movement, reductions

_KEEPING_THE_TYPE = (
    elementwise.binary,
    indexing.dynamic_update,
    indexing.scatter,
    movement.reverse,
)
_PRODUCERS = (
    *(movement.pad, movement.broadcast, movement.transpose, movement.reshape, movement.reverse),
    *(movement.static_slice, movement.concatenate, elementwise.conversion, elementwise.unary),
    *(elementwise.binary, elementwise.selection, indexing.dynamic_slice),
)
_CONSUMERS = (
    *(reductions.reduction, reductions.reduction, reductions.window_reduction),
    *(reductions.general_reduction, contractions.dot, contractions.dot, contractions.convolution),
)


def _computed(b: Builder) -> tuple[Value, Value]:
    """Choose a result of one plain call, and return it with that call's first operand."""
    if not any(value.code for value in b.values):
        b.add_inner_statements(1)
    calls = [v for v in b.values if not re.search(r"\bg\d", v.code) and _first_operand(b, v)]
    result = calls[-1] if b.chance(0.7) else b.rng.choice(calls)
    return result, b[_first_operand(b, result)]


def _first_operand(b: Builder, value: Value) -> str:
    return next((name for name in re.findall(r"\w+", value.code) if name in b.usable), "")


def _with_operand(result: Value, old: Value, new: Value) -> str:
    return re.sub(rf"\b{old}\b", new.name, result.code, count=1)


def _changed(b: Builder, code: str, chance: float) -> str:
    return near_miss(code, b.rng) if b.chance(chance) else code


def repetition(b: Builder) -> None:
    """Apply an operation again to its own result, such as a pad of a pad."""
    result, operand = _computed(b)
    b.compute(_changed(b, _with_operand(result, operand, result), 0.6))


def twins(b: Builder) -> None:
    """Do the same to another operand, or nearly the same to this one, and combine the two."""
    first, operand = _computed(b)
    other = b.like(operand) if b.chance(0.5) else operand
    second = b.compute(
        _changed(b, _with_operand(first, operand, other), 1 if other is operand else 0.3)
    )[0]
    if first.rank and (b.chance(0.25) or not first.is_like(second)):
        b.let(f"lax.concatenate([{first}, {second}], {b.rng.randrange(first.rank)})")
    else:
        elementwise.combination(b, first, second)


def round_trip(b: Builder) -> None:
    """Go to another form of an array, maybe work on that, and come back."""
    x = b.operand()
    there, back = b.rng.choice([_transposed, _reshaped, _converted, _padded, _window, _window])(
        b, x
    )
    middle = b.subject = b.let(there)
    for _ in range(b.one_of(0, 1, 1, 2)):
        b.subject = start = middle
        b.attempt(lambda: b.rng.choice(_KEEPING_THE_TYPE)(b), 3)
        if not (middle := b.values[-1]).is_like(start):
            raise Rejected
    b.let(_changed(b, back.format(middle), 0.2))


def _transposed(b: Builder, x: Value) -> tuple[str, str]:
    order = b.rng.sample(range(x.rank), x.rank)
    inverse = (order.index(axis) for axis in range(x.rank))
    return f"lax.transpose({x}, {tuple_of(order)})", f"lax.transpose({{}}, {tuple_of(inverse)})"


def _reshaped(b: Builder, x: Value) -> tuple[str, str]:
    shape = tuple_of(movement.regrouped(b, x.shape))
    return f"lax.reshape({x}, {shape})", f"lax.reshape({{}}, {tuple_of(x.shape)})"


def _converted(b: Builder, x: Value) -> tuple[str, str]:
    call = b.one_of("convert_element_type", "convert_element_type", "bitcast_convert_type")
    return f"lax.{call}({x}, {b.other_dtype()!r})", f"lax.{call}({{}}, {x.dtype!r})"


def _padded(b: Builder, x: Value) -> tuple[str, str]:
    amounts = movement.padding(b, x)
    starts, strides = [low for low, _, _ in amounts], [inner + 1 for _, _, inner in amounts]
    limits = (low + (size - 1) * step + 1 for low, size, step in zip(starts, x.shape, strides))
    back = f"lax.slice({{}}, {tuple_of(starts)}, {tuple_of(limits)}, {tuple_of(strides)})"
    return f"lax.pad({x}, {movement.padding_value(b, x)}, {tuple_of(amounts)})", back


def _window(b: Builder, x: Value) -> tuple[str, str]:
    sizes = indexing.window_sizes(b, x)
    starts, wrapping = indexing.starts(b, x, sizes), indexing.wrapping(b)
    there = f"lax.dynamic_slice({x}, {starts}, {tuple_of(sizes)}{wrapping})"
    return there, f"lax.dynamic_update_slice({x}, {{}}, {starts}{wrapping})"


def fusion(b: Builder) -> None:
    """Feed cheap operations into a reduction or a product, which a library may take as one call."""
    before = b.rng.choices(_PRODUCERS, k=b.one_of(1, 1, 2, 3))
    after = b.rng.choices(_PRODUCERS, k=b.one_of(0, 0, 1))
    latest = b.operand(lambda x: x.rank)
    for kind in (*before, b.rng.choice(_CONSUMERS), *after):
        b.subject = latest
        b.attempt(partial(kind, b), 3)
        latest = b.values[-1]


def pieces(b: Builder) -> None:
    """Cut an array into pieces that nearly adjoin, and join them again."""
    x = b.operand(lambda x: x.rank)
    axis, stride = b.rng.randrange(x.rank), b.one_of(1, 1, 1, 2)
    cuts = sorted(b.rng.randint(0, x.shape[axis]) for _ in range(b.one_of(1, 2)))
    spans = zip([0, *cuts], [*cuts, x.shape[axis]])
    codes = (f"lax.slice_in_dim({x}, {start}, {end}, {stride}, {axis})" for start, end in spans)
    parts = [b.let(_changed(b, code, 0.2)) for code in codes]
    b.let(f"lax.concatenate({list_of(parts[:: b.one_of(1, 1, 1, -1)])}, {axis})")
