"""Statements that read a value in another order than it was written, which strains fusion."""

from __future__ import annotations

from ...building.builder import Rejected
from ...building.outline import list_of, tuple_of
from ..builder import Builder, Value
from .elementwise import binary, changed, large, unary
from .reductions import reduced
from .shapes import divisor


def transposition(b: Builder) -> None:
    """Permute a value, and then copy it, combine it with another layout, or reduce it."""
    x = changed(b, large(b, 2), 0.5)
    y = b.let(f"{x}.permute({_other_order(b, x.rank)})")
    b.one_written(
        lambda: b.let(f"{changed(b, y, 0.5)}.contiguous()"),
        lambda: binary(b, y, b.operand(lambda value: value.name != y.name, shape=y.shape)),
        lambda: binary(b, x, b.let(f"{y}.reshape({x}.shape)")),
        lambda: changed(b, b.let(f"{y}.flatten({b.rng.randrange(y.rank - 1)})")),
        lambda: reduced(b, changed(b, y), [b.rng.randrange(y.rank)]),
    )


def regrouping(b: Builder) -> None:
    """Split axes, permute the parts and merge them again, as heads, patches and swizzles do."""
    x = changed(b, large(b), 0.4)
    y = _regrouped(b, x)
    y = _regrouped(b, changed(b, y, 0.5)) if b.chance(0.25) else y
    if y.shape == x.shape and b.chance(0.4):
        binary(b, x, y)
    else:
        changed(b, y, 0.6)


def stencil(b: Builder) -> None:
    """Combine a value with itself at other positions."""
    x = changed(b, large(b), 0.5)
    if b.chance(0.6):
        binary(b, x, moved(b, x))
        return
    before, step = ":, " * b.rng.randrange(x.rank), b.one_of(1, 1, 2, 3)
    first, second = b.one_of((f"{step}:", f":-{step}"), ("::2", "1::2"), (":1", ":"), ("-1:", "1:"))
    binary(b, b.let(f"{x}[{before}{first}]"), b.let(f"{x}[{before}{second}]"))


def part(b: Builder) -> None:
    """Go on with a slice of a value, so that a consumer's loop is shorter than its producer's."""
    x = large(b)
    changed(b, b.let(f"{x}[{slices(b, x)}]"), 0.7)


def joining(b: Builder) -> None:
    """Join computed pieces, which a compiler does with masks or by writing into slices."""
    x = large(b)
    axis = b.rng.randrange(x.rank)
    if b.chance(0.45):
        cut = b.rng.randint(1, max(x.shape[axis] - 1, 1))
        how = b.one_of("chunk(2", "chunk(3", f"tensor_split([{cut}]")
        pieces = b.compute(f"{x}.{how}, {axis})")[:: b.one_of(1, -1)]
    else:
        shape = [b.one_of(1, 3, b.size()) if n == axis else s for n, s in enumerate(x.shape)]
        makers = (
            lambda: x,
            lambda: b.operand(shape=b.one_of(shape, x.shape)),
            lambda: reduced(b, x, [axis], keeps=True),
        )
        pieces = b.rng.sample([x, *(b.one_written(*makers) for _ in range(b.one_of(1, 1, 2)))], 2)
    listed = list_of(unary(b, piece) if b.chance(0.6) else piece for piece in pieces)
    woven = f"torch.stack({listed}, {axis + 1}).flatten({axis}, {axis + 1})"
    y = b.let(b.one_of(*3 * [f"torch.cat({listed}, {axis})"], f"torch.stack({listed})", woven))
    _consume(b, y)


def padding(b: Builder) -> None:
    x = changed(b, large(b), 0.5)
    widths = b.rng.choices((0, 0, 1, 2, 3, 7, -1), k=2 * b.rng.randint(1, min(x.rank, 2)))
    how = b.one_of("", f", value={b.number(x)}", f", {b.one_of('reflect', 'circular')!r}")
    _consume(b, b.let(f"F.pad({x}, {tuple_of(widths)}{how})"))


def broadcast(b: Builder) -> None:
    """Make a larger value of a small one, so that a kernel has axes which its loads lack."""
    x = b.operand()
    axis, count = b.rng.randint(0, x.rank), b.one_of(2, 3, b.size())
    sizes = [count if n == axis else -1 for n in range(x.rank + 1)]
    code = b.one_of(
        *2 * [f"{x}.unsqueeze({axis}).expand({sizes})"],
        f"{x}.repeat_interleave({count}, {b.axis(x)})",
        f"{x}.repeat({[abs(size) for size in sizes[1:]]})",
        f"{x}.unsqueeze(-1) {b.one_of('*', '-', '<')} {x}.unsqueeze(-2)",
    )
    _consume(b, b.let(code))


def channel_groups(b: Builder) -> None:
    """Compute with one value for each run of the innermost axis, so that its loop may be split."""
    groups, run = b.one_of(2, 3, 5), b.one_of(8, 9, 12, 16, 17, 30, 32)
    shape = [b.one_of(1, 2, 3), b.one_of(2, 5, 16), b.one_of(3, 7, 16), groups * run]
    x = changed(b, b.new_tensor(shape), 0.3)
    if b.chance(0.5):
        weight, bias = (b.one_of(None, b.new_tensor(shape[-1:], x.dtype)) for _ in range(2))
        y = b.let(f"F.group_norm({x}.permute(0, 3, 1, 2), {groups}, {weight}, {bias})")
    else:
        count = groups + b.one_of(0, 0, 1)
        scales = b.new_tensor([shape[0], 1, 1, count], x.dtype)
        spread = f"{scales}.repeat_interleave({run}, -1)[..., :{shape[-1]}]"
        picked = f"{scales}[..., torch.arange({shape[-1] - b.one_of(0, 0, 1)}) // {run}]"
        factors = b.let(b.one_of(spread, picked))
        y = binary(b, f"{x}[..., :{factors.shape[-1]}]", factors)
    _consume(b, y)


def windows(b: Builder) -> None:
    """Pool, resize or unfold the last axes of a value."""
    x = changed(b, large(b, 3, floats=b.chance(0.9)), 0.3)
    sides, size = min(x.rank - 2, 2), b.one_of(2, 2, 3, 3, 4, 5, 6)
    window = f"{size}, {b.one_of(1, 2, size)}, {b.one_of(0, size // 2)}, ceil_mode={b.chance(0.3)}"
    target = tuple_of(b.one_of(1, 2, 3, 7, max(n // 2, 1), n + 3) for n in x.shape[-sides:])
    mode = b.one_of("nearest", "nearest-exact", "linear" if sides == 1 else "bilinear")
    code = b.one_of(
        f"F.max_pool{sides}d({x}, {window}, return_indices={b.chance(0.4)})",
        f"F.avg_pool{sides}d({x}, {window}, count_include_pad={b.chance(0.5)})",
        f"F.adaptive_{b.one_of('avg', 'max')}_pool{sides}d({x}, {target})",
        f"F.interpolate({x}, {target}, mode={mode!r})",
        f"{x}.unfold({b.axis(x)}, {size}, {b.one_of(1, 2, size)})",
    )
    _consume(b, b.compute(code)[0])


def moved(b: Builder, x: Value) -> Value:
    """Add a value of the same shape that holds the elements of `x` at other positions."""
    axis = b.rng.randrange(x.rank)
    twins = [n for n in range(x.rank) if n != axis and x.shape[n] == x.shape[axis]]
    size = b.integer_text(x.shape[axis])
    codes = [
        f"{x}.flip({axis})",
        f"{x}.roll({b.one_of(1, -1, 3, x.shape[axis] // 2)}, {axis})",
        f"{x}.transpose({axis}, {b.axis(x)}).reshape({x}.shape)",
        f"{x}.narrow({axis}, {b.one_of(0, -1, x.shape[axis] // 2)}, 1).expand_as({x})",
        f"{x}.index_select({axis}, torch.arange({size}) {b.one_of('// 2', f'* 3 % {size}')})",
        *3 * [f"{x}.transpose({axis}, {twin})" for twin in twins],
    ]
    return b.let(b.rng.choice(codes))


def slices(b: Builder, x: Value) -> str:
    """Write a subscript that keeps much of `x`."""

    def one(size: int) -> str:
        half = max(size // 2, 1)
        return b.one_of("1:", ":-1", "1:-1", "::2", "1::3", f":{half}", f"{half}:", "0", "-1")

    axis = b.rng.randrange(x.rank)
    return ", ".join(one(s) if n == axis or b.chance(0.2) else ":" for n, s in enumerate(x.shape))


def _regrouped(b: Builder, x: Value) -> Value:
    parts: list[int] = []
    for size in x.shape:
        inner = divisor(b.rng, size) if len(parts) < 4 and b.chance(0.7) else 1
        parts += b.rng.sample([size // inner, inner], 2) if inner > 1 else [size]
    if len(parts) == x.rank:
        raise Rejected
    parts[parts.index(max(parts))] = -1
    split = changed(b, b.let(f"{x}.reshape({b.size_text(parts)})"), 0.15)
    cut = b.rng.randrange(len(parts) - 1)
    merging = b.one_of(
        f"reshape({x}.shape)", f"reshape({x}.shape)", f"flatten({cut})", "contiguous()", "flatten()"
    )
    return b.let(f"{split}.permute({_other_order(b, len(parts))}).{merging}")


def _other_order(b: Builder, rank: int) -> list[int]:
    order = b.rng.sample(range(rank), rank)
    return order[::-1] if order == sorted(order) else order


def _consume(b: Builder, x: Value) -> None:
    if b.chance(0.35):
        reduced(b, x, [b.rng.randrange(x.rank)])
    else:
        changed(b, x, 0.5)
