"""Matrix products and convolutions, with the prologues and epilogues that templates take in."""

from __future__ import annotations

from collections.abc import Sequence

import torch

from ..builder import Builder, Value
from ..statements.writes import as_target
from .elementwise import binary, changed
from .layouts import moved, slices
from .reductions import reduced
from .shapes import is_narrow

_SIDES = (1, 2, 3, 8, 15, 16, 16, 17, 24, 31, 32, 32, 33, 40, 48, 63, 64, 64, 65, 96, 128, 130)
_LONG_SUMS = (256, 257, 512, 1000, 1032, 2048)  # a product with few results may split these


def matrix_product(b: Builder) -> None:
    """Add a product of floats, since a GPU has none of most integers."""
    dtype = _float_dtype(b)
    m, k, n = b.rng.choices(_SIDES, k=3)
    if b.chance(0.1):
        m, k, n = b.rng.choice(_SIDES[:6]), b.rng.choice(_LONG_SUMS), b.rng.choice(_SIDES[:6])
    n = m if b.chance(0.2) else n
    if earlier := [v for v in b.values if v.rank == 2 and v.dtype == dtype and b.chance(0.5)]:
        m, k = earlier[-1].shape
    batch = b.one_of(1, 2, 3)

    def of(*shape: int) -> Value:
        return _factor(b, shape, dtype)

    def bias(*shape: int) -> Value:
        return b.operand(shape=b.one_of(shape, [n], [n], [m, 1], [1, n], []), dtype=dtype)

    scales = b.one_of("", "", ", alpha=2", ", beta=0.5, alpha=-1", ", beta=0")
    code = b.one_written(
        *4 * [lambda: f"{of(m, k)} @ {of(k, n)}"],
        *2 * [lambda: f"{of(batch, m, k)} @ {of(b.one_of(batch, batch, 1), k, n)}"],
        lambda: f"F.linear({of(*b.one_of([], [batch]), m, k)}, {of(n, k)}, {of(n)})",
        lambda: f"torch.addmm({bias(m, n)}, {of(m, k)}, {of(k, n)}{scales})",
        lambda: f"torch.baddbmm({bias(batch, m, n)}, {of(batch, m, k)}, {of(batch, k, n)}{scales})",
        lambda: f"{of(m, k)} @ {of(k, n)} + {of(m, j := b.one_of(k, k, n))} @ {of(j, n)}",
        lambda: "{0} @ {0}.mT".format(of(m, k)),
        lambda: _integer_product(b),
    )
    _epilogue(b, b.let(code))
    b.aim_at("products", 0.9)


def convolution(b: Builder) -> None:
    dtype, sides = _float_dtype(b), b.one_of(1, 2, 2, 2, 2, 3)
    groups = b.one_of(1, 1, 1, 2, 4)
    inner, outer = b.one_of(1, 1, 2, 3, 8, 17), groups * b.one_of(1, 1, 2, 5, 16)
    sizes = [b.rng.randint(3, 24 // sides) for _ in range(sides)]
    kernel = [1] * sides if b.chance(0.3) else [b.one_of(1, 2, 3, 3) for _ in sizes]
    x = _factor(b, [b.one_of(1, 2, 3), groups * inner, *sizes], dtype)
    weight = _factor(b, [outer, inner, *kernel], dtype)
    bias = b.new_tensor([outer], dtype) if b.chance(0.5) else None
    extras = {"stride": (1, 2, 3), "padding": (0, 1, 2), "dilation": (1, 2)}
    chosen = "".join(
        f", {name}={b.rng.choices(values, k=sides)}"
        for name, values in extras.items()
        if b.chance(0.35)
    )
    _epilogue(b, b.let(f"F.conv{sides}d({x}, {weight}, {bias}, groups={groups}{chosen})"))
    b.aim_at("convolutions", 0.9)


def _float_dtype(b: Builder) -> torch.dtype:
    """Choose among the dtypes that templates exist for."""
    dtype: torch.dtype = b.palette.dtypes[0]
    return dtype if is_narrow(dtype) else torch.float32


def _integer_product(b: Builder) -> str:
    """Write the product of bytes, with the sizes and the layout that cuBLAS demands."""
    m, k, n = b.one_of(17, 24, 32, 65), 8 * b.rng.randint(2, 9), 8 * b.rng.randint(1, 9)
    first, second = (
        b.tensor_argument(f"torch.randint(-128, 128, {shape}, dtype=torch.int8)")
        for shape in ((m, k), (n, k))
    )
    return f"torch._int_mm({first}, {second}.t())"


def _factor(b: Builder, shape: Sequence[int], dtype: torch.dtype) -> Value:
    """Choose an operand, which often is computed just before it is used."""

    def plain(*sizes: int) -> Value:
        return b.operand(shape=sizes, dtype=dtype, reuse=0.6)

    def computed() -> Value:
        *front, last = shape
        cut = b.rng.randint(1, 3)
        x = b.one_written(
            *3 * [lambda: changed(b, plain(*shape))],
            lambda: b.new_tensor(shape, b.one_of(torch.int8, torch.float16, torch.bool)),
            lambda: b.let(f"{plain(*front[:-1], last, front[-1])}.mT"),
            lambda: b.let(f"{plain(*front, last + cut)}[..., {cut}:]"),
            lambda: b.let(f"F.pad({changed(b, plain(*front, last - cut))}, (0, {cut}, 0, 0))"),
            lambda: b.let(f"torch.cat([{plain(*front, cut)}, {plain(*front, last - cut)}], -1)"),
            lambda: b.let(f"{plain(*shape)}[{b.indices(shape[:1], shape[0])}]"),
            lambda: moved(b, plain(*shape)),
        )
        return x if x.dtype == dtype else b.let(f"{x}.to({dtype})")

    return b.attempt(computed, 4) if b.chance(0.35) else plain(*shape)


def _epilogue(b: Builder, product: Value) -> None:
    y = changed(b, changed(b, product, 0.7), 0.3)

    def overwrite() -> None:
        """Store the result in an earlier value, which may be one of the factors."""
        target = b.operand(lambda value: value.name[0] == "x", shape=y.shape, dtype=y.dtype)
        b.do(f"{as_target(b, target)}.{b.one_of('copy_', 'add_')}({y})")

    b.one_written(
        *3 * [lambda: None],
        overwrite,
        lambda: changed(b, product),
        lambda: b.let(f"{y}.mT.contiguous()"),
        lambda: changed(b, b.let(f"{y}[{slices(b, y)}]")),
        lambda: changed(b, b.let(f"{y}.flatten({b.one_of(0, -2)})")),
        lambda: binary(b, y, moved(b, y)),
        lambda: reduced(b, y, [b.rng.randrange(y.rank)]),
        lambda: b.let(f"{y}.{b.one_of('tril()', 'softmax(-1)')}"),
    )
