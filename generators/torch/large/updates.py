"""Writes that a kernel's blocks or threads could race on: in place, and by indices that collide."""

from __future__ import annotations

from ...building.builder import Rejected
from ..builder import Builder, Value
from ..statements.writes import as_target
from .elementwise import binary, changed, large, unary
from .layouts import moved, slices
from .reductions import reduced
from .shapes import is_narrow


def self_update(b: Builder) -> None:
    """Overwrite a value with what is computed from its other elements.

    The new values are a tensor of their own, so the result is defined.
    """
    x = as_target(b, _often_an_argument(b))
    axis = b.rng.randrange(x.rank)
    other = b.one_written(
        *3 * [lambda: moved(b, x)],
        lambda: reduced(b, x, [axis], keeps=True),
        lambda: reduced(b, x, range(x.rank), keeps=True),
        lambda: b.let(f"{x}.cumsum({axis})"),
    )
    new = binary(b, x, other) if b.chance(0.5) else b.let(unary(b, other))
    _write(b, x, new)
    if b.chance(0.5):
        b.one_written(
            lambda: binary(b, x, other), lambda: reduced(b, x, [axis]), lambda: moved(b, x)
        )


def partial_update(b: Builder) -> None:
    """Overwrite one slice with values from another, between readers of the whole."""
    x = as_target(b, _often_an_argument(b))
    if b.chance(0.4):
        reduced(b, x, [b.rng.randrange(x.rank)]) if b.chance(0.5) else changed(b, moved(b, x))
    before, step = ":, " * b.rng.randrange(x.rank), b.one_of(1, 1, 2, 5)
    pairs = [(f"{step}:", f":-{step}"), ("::2", "1::2"), ("0", "-1"), ("1:", ":1")]
    written, read = (before + text for text in b.rng.sample(b.rng.choice(pairs), 2))
    if b.chance(0.3):
        written = read = slices(b, x)
    _write(b, f"{x}[{written}]", b.let(unary(b, b.let(f"{x}[{read}]"))))
    if b.chance(0.6):
        reduced(b, x, [b.rng.randrange(x.rank)]) if b.chance(0.5) else changed(b, x)


def exchange(b: Builder) -> None:
    """Update two values, each from the old contents of the other."""
    x = as_target(b, _often_an_argument(b))
    y = as_target(b, b.operand(shape=x.shape, dtype=x.dtype))
    sources = [b.let(unary(b, moved(b, v) if b.chance(0.6) else v)) for v in (y, x)]
    if any(source.shares_storage(v) for source in sources for v in (x, y)):
        raise Rejected
    if b.chance(0.3):
        name = b.one_of("copy_", "add_")
        b.do(f"torch._foreach_{name}([{x}, {y}], [{sources[0]}, {sources[1]}])")
    else:
        b.do(f"{x}.copy_({sources[0]})")
        b.do(f"{y}.{b.one_of('copy_', 'add_')}({sources[1]})")


def accumulation(b: Builder) -> None:
    """Add many values into few places, which takes atomic operations."""
    x = changed(b, large(b), 0.5)
    if b.chance(0.2):
        x = reduced(b, x, [b.rng.randrange(x.rank)], keeps=True)
    if is_narrow(x.dtype):  # a GPU rounds after each addition, which only small sums survive
        x = b.let(f"{x}.sign()")
        if max(x.shape) > 256:
            raise Rejected
    axis, places = b.rng.randrange(x.rank), b.one_of(1, 2, 5, 17, b.size())
    shape = [places if n == axis else size for n, size in enumerate(x.shape)]
    fill = b.one_of(0, 0, 1, -2)
    base = b.one_written(
        lambda: b.let(f"{x}.new_full({b.size_text(shape)}, {fill})"),
        lambda: b.new_tensor(shape, x.dtype, "whole"),
    )
    count = b.integer_text(x.shape[axis])

    def along_axis() -> object:
        computed = f"torch.arange({count}) {b.one_of('', '* 7 ', '// 3 ')}% {places}"
        return b.let(computed) if b.chance(0.3) else b.indices([x.shape[axis]], places)

    how = f"{b.one_of('amax', 'amin', 'sum', 'sum')!r}, include_self={b.chance(0.5)}"
    name, arguments = b.one_written(
        lambda: ("index_add", f"{axis}, {along_axis()}, {x}"),
        lambda: ("index_put", f"({b.indices(x.shape[:1], shape[0])},), {x}, accumulate=True"),
        lambda: ("scatter_add", f"{axis}, {b.indices(x.shape, places)}, {x}"),
        lambda: ("scatter_reduce", f"{axis}, {b.indices(x.shape, places)}, {x}, {how}"),
    )
    if b.chance(0.3):
        base = as_target(b, base)
        b.do(f"{base}.{name}_({arguments})")
    else:
        base = b.let(f"{base}.{name}({arguments})")
    reduced(b, base, [axis]) if b.chance(0.2) else changed(b, base, 0.5)
    b.aim_at("scatters", 0.2)


def _often_an_argument(b: Builder) -> Value:
    x = large(b)
    given = [v for v in b.values if v.name in b.outline.inputs and v.shape == x.shape]
    return b.rng.choice(given) if given and b.chance(0.6) else x


def _write(b: Builder, target: object, new: Value) -> None:
    if b.target and new.shares_storage(b.target):
        raise Rejected
    b.do(f"{target}.{b.one_of('copy_', 'copy_', 'add_', 'mul_')}({new})")
