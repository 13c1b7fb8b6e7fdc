"""Operators that return a changed copy, which a compiler may run in place on the original."""

from __future__ import annotations

from collections.abc import Callable

from ..builder import Builder, Value
from ..statements.misses import disturb, nearly
from ..statements.views import view_of
from ..statements.writes import as_target


def changed_copy(b: Builder) -> None:
    """Make a changed copy of a tensor, while the old values are still needed or are overwritten."""
    x = b.operand(lambda value: value.rank)
    if x.rank == 2 and b.chance(0.3):  # a product lies in a buffer of its own, which can be reused
        x = b.let(f"{x} @ {b.operand(shape=2 * x.shape[1:], dtype=x.dtype)}")
    alias = b.compute(view_of(b, x))[0] if b.chance(0.5) else x
    y = _scattered(b, x)
    if b.chance(0.3):
        y = _scattered(b, b.one_of(x, y))
    steps: list[Callable[[], object]] = [
        lambda: nearly(b, f"{alias} {b.one_of('+ 1', '* 2')}"),
        lambda: b.attempt(lambda: b.do(f"{as_target(b, x)}.copy_({y})"), 1),
        lambda: disturb(b, b.one_of(y, alias)),
    ]
    for step in b.rng.sample(steps, b.one_of(1, 2, 3)):
        step()


def _scattered(b: Builder, x: Value) -> Value:
    """Add a copy of `x` with some new elements, which often come from elsewhere in `x`."""
    size = x.shape[0]
    count = b.rng.randint(1, size)
    start, read = (b.rng.randint(0, size - count) for _ in range(2))
    rows = b.one_written(
        lambda: b.operand(shape=[count, *x.shape[1:]], dtype=x.dtype).name,
        lambda: f"{x}[{read}:{read + count}]{b.one_of('', '', '.flip(0)', '.clone()')}",
    )

    def index() -> Value:
        return b.indices([count], size, unique=True)

    return b.let(
        b.one_written(
            lambda: f"{x}.slice_scatter({rows}, 0, {start}, {start + count})",
            lambda: f"{x}.select_scatter({rows}[0], 0, {start})",
            lambda: f"{x}.diagonal_scatter({x}{b.one_of('', '.flip(0)')}.diagonal() * 2)",
            lambda: f"{x}.index_put(({index()},), {rows}, {b.chance(0.4)})",
            lambda: f"{x}.index_{b.one_of('copy', 'add')}(0, {index()}, {rows})",
            lambda: f"torch._foreach_{b.one_of('add', 'mul')}([{x}], [{x}.flip(0)])[0]",
        )
    )
