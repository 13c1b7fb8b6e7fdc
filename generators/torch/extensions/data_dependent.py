"""Shapes and Python numbers that depend on the values of tensors.

Such a tensor has another size when the program is judged. So the ordinary statements, which write
sizes as literals, do not read it, and the ones here work for any size.
"""

from __future__ import annotations

import torch

from ..builder import Builder, Value

_CAPTURES = ("capture_scalar_outputs", "capture_dynamic_output_shape_ops")


def capture_settings(b: Builder) -> None:
    """Mostly have Dynamo keep such values in its graph, where it would otherwise break it."""
    for name in b.one_of(*5 * [_CAPTURES], _CAPTURES[:1], _CAPTURES[1:], ()):
        b.define(f"torch._dynamo.config.{name} = True")


def selection(b: Builder) -> None:
    """Add a tensor whose length depends on data, and compute with it."""
    x = b.operand(lambda value: value.rank)
    mask, counts = _mask(b, x), _counts(b, x.shape[0])
    code = b.one_of(
        f"{x}[{mask}]",
        f"{x}[({mask}).reshape(len({x}), -1)[:, 0]]",
        f"{x}.masked_select({mask})",
        f"({mask}).nonzero()",
        f"torch.where({mask})[{b.one_of(0, -1)}]",
        f"{x}.flatten()[({mask}).flatten().nonzero()[:, 0]]",
        f"{x}.repeat_interleave({counts}, 0)",
        f"{x}[{b.one_of('', '1')}:({mask}).sum()]",
        f"{counts}.{b.one_of('unique', 'unique_consecutive')}()",
        f"{counts}.unique(return_inverse=True, return_counts=True)[{b.one_of(1, 2)}]",
        f"{counts}.bincount(minlength={b.one_of(0, 2)})",
    )
    _follow(b, b.let(code))


def number_from_data(b: Builder) -> None:
    """Read an integer or a float off a tensor, and use it as a size, an index or an operand."""
    x, n = b.operand(lambda value: value.rank), b.new_name("n")
    if b.chance(0.25):
        b.do(f"{n} = {b.operand()}.flatten()[0].item()", has_effects=False)
        b.let(
            b.one_of(
                f"{x} * {n}", f"{x} + ({n} - 1)", f"{x}.clamp(min={n})", f"torch.full((2,), {n})"
            )
        )
        return
    counts = _counts(b, 3)
    read = b.one_of(f"{counts}[0].item()", f"{counts}.tolist()[1]", f"int({counts}.max())")
    is_signed = b.chance(0.3)
    b.do(f"{n} = {read}{' - 2' * is_signed}", has_effects=False)
    if not is_signed and b.chance(0.6):
        b.do(f"torch._check({n} >= 0)", has_effects=False)
        if x.shape[0] > 3:
            b.do(f"torch._check({n} < {x}.shape[0])", has_effects=False)
    code = b.one_of(
        f"{x}[{b.one_of(f':{n}', f'{n}:', f'-{n}:', f'1:{n}', f'{n}::2', f'{n}:{n} + 2', n)}]",
        f"{x}[..., {b.one_of(f':{n}', f'{n}:', n)}]",
        f"{x}.narrow(0, {b.one_of(f'0, {n}', f'{n}, 1')})",
        f"{x}.{b.one_of('split', 'tensor_split')}([{n}, len({x}) - {n}])[{b.one_of(0, 1)}]",
        f"{x}.roll({n}, 0)",
        f"F.pad({x}, ({n}, 1))",
        f"{x}.expand({n}, *{x}.shape)",
        f"{x} {b.one_of('*', '+', '<')} {b.one_of(n, f'({n} // 2)', f'({n} % 3)', f'({n} / 2)')}",
        f"torch.{b.one_of(f'arange({n})', f'arange(1, {n} + 3, 2)', f'ones({n}, 2)', f'eye({n})')}",
    )
    _follow(b, b.let(code))


def _mask(b: Builder, x: Value) -> str:
    """Write a mask. It may be all true or all false, and no whole number lies on its threshold."""
    if x.dtype == torch.bool:
        return x.name
    return f"{x} {b.one_of('>', '<')} {b.one_of(0.3, 0.3, 0.7, -0.7, 1.3, 99.3)}"


def _counts(b: Builder, length: int) -> str:
    name = b.argument(f"torch.randint(0, 4, ({length},))")
    b.usable.pop()
    return name


def _follow(b: Builder, x: Value) -> None:
    """Compute with a tensor of any size. A result of a fixed size is left for other statements."""
    for _ in range(b.one_of(0, 1, 2, 3)):
        b.set_aside(x)
        x = b.attempt(lambda x=x: _step(b, x), 6)  # type: ignore[misc]
    b.set_aside(x)
    if b.chance(0.6):
        b.let(b.one_of(f"{x}.sum()", f"{x}.sum() + {x}.numel()", f"torch.full((2,), len({x}))"))


def _step(b: Builder, x: Value) -> Value:
    if b.chance(0.15):
        b.do(f"{x}{b.one_of('', '[1:]', '[::2]', '[-1:]')}.{b.one_of('add_(1)', 'mul_(2)')}")
    return b.let(
        b.one_of(
            f"{x} {b.one_of('+', '*', '-')} {b.one_of('2', x.name, f'len({x})', f'{x}.flip(0)')}",
            f"{x}.{b.one_of('cumsum', 'flip', 'unsqueeze', 'softmax', 'sum')}({b.one_of(0, -1)})",
            f"{x}[{b.one_of('1:', ':-1', '::2', ':2', '-2:', '1::3')}]",
            f"{x}[{_mask(b, x)}]",
            f"torch.{b.one_of('cat', 'stack')}([{x}, {x} * 2], {b.one_of(0, -1)})",
            f"torch.cat([{x}.flatten(), {x}.new_ones(2)])",
            f"{x}.{b.one_of('flatten', 'contiguous', 'clone', 'float', 't')}()",
            f"{x}.sort(0).values",
            f"{x}.repeat({b.one_of('2', '2, 1', '1, 2')})",
            f"F.pad({x}, (1, 2))",
            f"{x}.flatten()[:, None] * {x}.new_ones(3).cumsum(0)",
            f"torch.arange({x}.shape[0])",
        )
    )
