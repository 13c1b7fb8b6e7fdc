"""Mutable arrays and Pallas kernels, which JAX rewrites to slices, gathers, scatters and loops."""

from __future__ import annotations

import math
import re

import numpy as np

from ...building.builder import Rejected
from ...building.outline import block, list_of, tuple_of
from ..builder import Builder, Value, example

_MOST_BLOCKS = 24


def _subscript(b: Builder, shape: list[int], counter: str = "") -> tuple[str, list[int]]:
    """Write an index that stays in bounds and names no element twice, with the shape it selects."""
    count = b.rng.randint(1, min(*shape, 3))  # of an index array
    parts = []
    for size in shape[: b.rng.randint(1, len(shape))]:
        start, way = b.rng.randrange(size), b.one_of("all", "slice", "slice", "one", "array")
        part = slice(start, b.rng.randint(start + 1, size), b.one_of(1, 1, 2, 3))
        if way == "all":
            parts.append(":")
        elif way == "slice":
            parts.append(f"{part.start}:{part.stop}:{part.step}")
        elif way == "array":
            numbers = f"jnp.arange({count}){b.one_of('', '', '', '[:, None]')}"
            parts.append(f"({start} {b.one_of('+', '-')} {numbers}) % {size}")
        elif b.chance(0.6):
            parts.append(f"jnp.clip({counter or b.index(min(size - 1, 100))}, 0, {size - 1})")
        else:
            parts.append(f"jnp.int32({start})")
    text = ", ".join(parts)
    plain = re.sub(r"jnp\.clip\(.*?, 0, \d+\)", "0", text).replace("jnp.", "np.")
    return text, list(eval(f"np.empty({shape}, bool)[{plain}].shape", b.variables))


def _access(b: Builder, ref: str, x: Value, counter: str = "") -> tuple[str, str, list[int]]:
    """Write a ref or a view of it, and an index into that, with the shape that this selects."""
    shape = x.shape
    if b.chance(0.25):
        outer, inner = _subscript(b, shape, counter)
        ref, shape = (f"{ref}.at[{outer}]", inner) if inner else (ref, shape)
    return (ref, *_subscript(b, shape, counter))


def _update(b: Builder, ref: str, x: Value, counter: str = "") -> str:
    """Write a statement that changes a ref of the type of `x`."""
    view, index, shape = _access(b, ref, x, counter)
    place = f"{view}[{index}]"
    if b.chance(0.25):
        return (
            f"{place} = {b.one_of('jnp.flip({0})', '{0} + {0}', 'jnp.roll({0}, 1)').format(place)}"
        )
    values = b.operand(shape=shape, dtype=x.dtype, reuse=0.4)
    addition = f"jax.ref.addupdate({view}, np.s_[{index}], {values})"
    may_add = view == ref and index.count("jnp.") < 2  # JAX raises for views and scattered indices
    return b.one_of(
        f"{place} = {values}",
        addition if may_add else f"{place} += {values}",
        f"{place} += jax.ref.swap({view}, np.s_[{index}], {values})",
    )


def _under_control(b: Builder, x: Value) -> list[str]:
    """Write an update of `ref` that stands alone, in a loop, or in a branch."""
    way = b.one_of("alone", "alone", "alone", "loop", "branch")
    if way == "loop":
        loop = f"lax.fori_loop(0, {b.one_of(1, 2, 3)}, step, None)"
        return [block("def step(i, _)", [_update(b, "ref", x, "i")]), loop]
    if way == "branch":
        branch = f"lax.cond({b.index(3)} > 1, change, lambda: None)"
        return [block("def change()", [_update(b, "ref", x)]), branch]
    return [_update(b, "ref", x)]


def mutable_array(b: Builder) -> None:
    """Copy an array into a ref, update and read that, and maybe map or differentiate it all."""
    whole = b.operand(lambda x: x.rank)
    axis = b.rng.randrange(whole.rank) if whole.rank > 1 and b.chance(0.3) else None
    x = whole if axis is None else example(whole.elements.take(0, axis), whole.dtype)
    lines = ["ref = jax.new_ref(start)"]
    for _ in range(b.one_of(1, 1, 2, 3)):
        lines += _under_control(b, x)
    view, index, _ = _access(b, "ref", x)
    result = b.one_of("ref[...]", f"{view}[{index}], jax.ref.freeze(ref)")
    name = b.new_name("g")
    call = f"{name}({whole})" if axis is None else f"jax.vmap({name}, {axis})({whole})"
    if axis is None and result == "ref[...]" and whole.is_float and b.chance(0.4):
        call = f"jax.grad(lambda p: jnp.vdot({name}(p), {b.like(whole)}))({whole})"
    b.compute(call, block(f"def {name}(start)", [*lines, f"return {result}"]))


def kernel(b: Builder) -> None:
    """Run a Pallas kernel over the blocks of an array, in interpret mode."""
    whole = b.operand(lambda x: 0 < x.rank < 4 and "complex" not in x.dtype)
    is_mapped = whole.rank > 1 and b.chance(0.2)
    x = example(whole.elements[0], whole.dtype) if is_mapped else whole
    sizes = [b.one_of(size, size, 1, 2, (size + 1) // 2) for size in x.shape]
    grid = [-(-length // size) for length, size in zip(x.shape, sizes)]
    if math.prod(grid) > _MOST_BLOCKS:
        raise Rejected
    part = example(np.resize(x.elements, sizes), x.dtype)
    with b.function(part, is_closed=True) as g:
        b.subject = g.parameters[0]
        b.add_inner_statements(b.one_of(0, 1, 1, 2))
        function = g.returning(g.result_like(part))
    is_aliased = b.chance(0.3)
    lines = [f"n = pl.program_id({b.rng.randrange(x.rank)})"]
    lines.append(f"out[...] {'+=' if is_aliased else '='} {g.name}(first[...])")
    if b.chance(0.6):
        view, index, _ = _access(b, "out", part, "n")
        update = f"{view}[{index}] += n.astype({x.dtype!r}) + 1"
        guarded = f"@pl.when(n > 0)\n{block('def _()', [update])}"
        lines.append(b.one_of(update, update, guarded))
    read, write = (_blocks(b, sizes, grid, is_revisited) for is_revisited in (True, is_aliased))
    keywords = f"grid={tuple_of(grid)}, in_specs={list_of([read, write])}, out_specs={write}"
    keywords += ", input_output_aliases={1: 0}" if is_aliased else ""
    result = f"jax.ShapeDtypeStruct({tuple_of(x.shape)}, {x.dtype!r})"
    call = f"pl.pallas_call({g.name}_kernel, {result}, {keywords}, interpret=True)"
    b.let(
        f"{f'jax.vmap({call})' if is_mapped else call}({whole}, {b.like(whole)})",
        function,
        block(f"def {g.name}_kernel(first, second, out)", lines),
    )


def _blocks(b: Builder, sizes: list[int], grid: list[int], may_revisit: bool) -> str:
    """Write a block's shape, and which block belongs to each point of the grid."""
    names = "ijk"[: len(grid)]
    numbers = (
        b.one_of(name, name, f"{count - 1} - {name}", f"{name} // 2" if may_revisit else name)
        for name, count in zip(names, grid)
    )
    return f"pl.BlockSpec({tuple_of(sizes)}, lambda {', '.join(names)}: {tuple_of(numbers)})"
