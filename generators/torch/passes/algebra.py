"""Formulas that a compiler replaces by cheaper or more stable ones."""

from __future__ import annotations

import torch

from ...building.builder import Rejected
from ...building.outline import list_of
from ..builder import Builder, Value
from ..statements.misses import nearly, turn_on
from ..tensors import any_dtype


def scaled_softmax(b: Builder) -> None:
    """Scale a tensor and subtract its maximum, as softmax does."""
    x = b.operand(lambda value: value.rank)
    axis = b.axis(x)
    shape = [1 if n == axis % x.rank else size for n, size in enumerate(x.shape)]
    scale = b.one_written(
        lambda: b.number(x), lambda: b.operand(shape=b.one_of(shape, shape, [], shape[1:])).name
    )
    y = nearly(b, b.one_of(f"{x} * {scale}", f"{scale} * {x}", f"{x} / {scale}"))
    y = nearly(b, f"{y}.to({any_dtype(b.rng)})") if b.chance(0.25) else y
    if b.chance(0.5):
        nearly(b, f"{y}.{b.one_of('softmax', 'log_softmax')}({axis})")
    else:
        axes = b.one_of(axis, [axis], sorted({axis % x.rank, 0}), [])
        nearly(b, f"{y} - {nearly(b, f'{y}.amax({axes}, keepdim={b.chance(0.7)})')}")


def product_and_sum(b: Builder) -> None:
    """Add a bias or another product to a matrix product."""
    m, k, n = b.size(), b.size(), b.size()
    dtype, front = b.rng.choice(b.palette.dtypes), b.one_of([], [], [], [], [2])

    def product(inner: int) -> Value:
        left = b.operand(shape=[*front, m, inner], dtype=dtype, reuse=0.5)
        right = b.operand(shape=[*b.one_of(front, []), inner, n], dtype=dtype, reuse=0.5)
        return nearly(b, f"{left} @ {right}")

    first = product(k)
    if b.chance(0.25):
        second = product(b.one_of(k, k, b.size()))
        b.aim_at("sums of products", 0.7)
    else:
        second = b.operand(shape=b.one_of([n], [m, n], [m, 1], [1, n], []), dtype=dtype)
    nearly(b, "{} + {}".format(*b.rng.sample([first, second], 2)), 2)


def thin_product(b: Builder) -> None:
    """Multiply a single row or a batch of one, which a compiler may do without a library."""
    m, k, n = b.one_of(1, 1, 1, 2), b.one_of(17, 20, b.size()), b.one_of(17, 33, b.size())
    x = b.operand(shape=[m, k])
    weights, bias = (b.operand(shape=shape, dtype=x.dtype) for shape in ([k, n], [n]))
    scales = b.one_of("", "", ", alpha=2", ", beta=0")
    with_bias = f"torch.addmm({bias}, {x}, {weights}{scales})"
    nearly(b, b.one_of(f"{x} @ {weights}", f"torch.bmm({x}[None], {weights}[None])", with_bias))
    turn_on(b, "decompose_mm")


def scatter_on_constant(b: Builder) -> None:
    """Set one element of each row of a constant, as a one-hot code or a loss's gradient does."""
    shape = b.palette.shape(b.rng) or [b.size()]
    axis = b.rng.randrange(-len(shape), len(shape))
    sides = [size if b.chance(0.9) else max(size - 1, 1) for size in shape]
    sides[axis] = 1
    fill, value = (b.one_of(0, 1, -1, 2.5, 0.1, True, 2**24 + 1, 1e-3) for _ in range(2))
    base = nearly(b, f"torch.full({b.size_text(shape)}, {fill}, dtype={any_dtype(b.rng)})")
    nearly(b, f"{base}.scatter({axis}, {b.indices(sides, shape[axis])}, {value})")


def partial_and_full_reduction(b: Builder) -> None:
    """Take extremes of a large tensor along some axes and over all. One can use the other."""
    x = b.new_tensor(b.one_of([64, 64], [3, 1400], [2, 33, 65], [4097, 1]))
    name = b.one_of("max", "min")
    axes = list_of(b.rng.sample(range(x.rank), b.rng.randint(1, x.rank - 1)))
    steps = [f"{x}.a{name}({axes}, {b.chance(0.7)})", f"{x}.{b.one_of(name, 'a' + name)}()"]
    for code in b.rng.sample(steps, 2):
        nearly(b, code)


def crowded_scatter(b: Builder) -> None:
    """Add thousands of values into a few places, which a compiler may do in partitions."""
    places, front, back = b.size(), b.one_of([], [], [2]), b.one_of([], [], [3])
    index = b.indices(b.one_of([4096], [4100], [64, 65]), places)
    base = b.new_tensor([*front, places, *back], kind="whole")
    values = b.new_tensor([*front, *index.shape, *back], base.dtype, "whole")
    if base.dtype in (torch.float16, torch.bfloat16):
        raise Rejected  # the order of so many additions would decide the result
    where = list_of([*(None for _ in front), index])
    b.let(f"torch.ops.aten.index_put({base}, {where}, {values}, True)")
    b.aim_at("scatters", 1)


def batched_contraction(b: Builder) -> None:
    """Multiply vectors by matrices with `einsum`, and add to the result."""
    i, j, k, n = (b.size() for _ in range(4))
    x = b.operand(shape=[i, j, k])
    weights = b.operand(shape=[b.one_of(i, i, 1), j, k, n], dtype=x.dtype)
    equation = b.one_of("ijk,ijkn->ijn", "ijk,ijkn->ijn", "ijk,ijkk->ijk")
    nearly(b, f"{nearly(b, f'torch.functional.einsum({equation!r}, {x}, {weights})')} + 1")
    turn_on(b, "einsum")


def sampling(b: Builder) -> None:
    """Draw random numbers in the ways that a compiler rewrites. The results are only returned."""
    x = b.operand(lambda value: value.rank and value.dtype.is_floating_point)
    size, axis = b.size_text(x.shape), b.one_of(-1, -1, 0)
    noise = f"torch.empty_like({x}).exponential_(1.0)"
    b.let(f"torch.argmax(F.softmax({x}, dim={axis}) / {noise}, dim=-1, keepdim=True)")
    b.let(f"torch.rand({size}) * torch.randint(2, 9, {size})")
    b.aim_at("draws", 0.5)
