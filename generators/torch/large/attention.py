"""FlexAttention, whose kernels are templates with the user's functions inside."""

from __future__ import annotations

import re

import torch

from ...building.builder import Rejected
from ..builder import Builder, Value
from .elementwise import changed

# A mutant lacks this import and so loses the call, whose options a change would make invalid.
_IMPORT = "from torch.nn.attention.flex_attention import create_block_mask, flex_attention"
_LENGTHS = (1, 2, 7, 16, 33, 64, 100, 127, 128, 129, 130, 200, 256, 257)
_WIDTHS = (16, 16, 16, 32, 24, 40)  # the kernels need at least 16


def flex_attention(b: Builder) -> None:
    batch, heads, group = b.one_of(1, 1, 2), b.one_of(1, 1, 2), b.one_of(1, 1, 1, 2, 3, 4)
    queries = b.rng.choice(_LENGTHS)
    keys = b.one_of(queries, b.rng.choice(_LENGTHS), b.rng.choice(_LENGTHS))
    if batch * heads * group * queries * keys > 2**17:
        raise Rejected
    dtype = b.one_of(*4 * [torch.float32], torch.float16, torch.bfloat16)
    width, shared = b.rng.choice(_WIDTHS), 1 if b.chance(0.15) else batch
    q = _heads(b, [batch, heads * group, queries, width], dtype)
    k = _heads(b, [shared, heads, keys, width], dtype)
    v = _heads(b, [shared, heads, keys, b.one_of(width, width, b.rng.choice(_WIDTHS))], dtype)
    sizes = {"b": batch, "h": heads * group, "i": queries, "j": keys}
    b.define(_IMPORT)
    extras = ["enable_gqa=True"] if group > 1 else []
    if b.chance(0.65):
        extras.append(f"score_mod=lambda s, b, h, i, j: {_score(b, sizes)}")
    if b.chance(0.65):
        extras.append(f"block_mask={_block_mask(b, sizes, q, k)}")
    extras += [f"scale={b.one_of(1.0, 0.125, -0.5)}"] if b.chance(0.2) else []
    extras += ["return_lse=True"] if b.chance(0.2) else []
    known = b.aims.attention_options
    if options := {name: b.rng.choice(values) for name, values in known.items() if b.chance(0.12)}:
        extras.append(f"kernel_options={options}")
    result = b.compute(f"flex_attention({', '.join([q.name, k.name, v.name, *extras])})")[0]
    if b.chance(0.2):
        result = b.let(f"{result}.transpose(1, 2).flatten(2)")
    changed(b, result, 0.3)


def _heads(b: Builder, shape: list[int], dtype: torch.dtype) -> Value:
    """Add queries, keys or values, in one of the layouts that models give them."""
    batch, heads, length, width = shape
    if b.chance(0.6):
        x = b.new_tensor(shape, dtype, "ordinary")
        return b.let(f"{x} * 0.5") if b.chance(0.15) else x
    parts = b.one_of(1, 1, 2)
    x = b.new_tensor([batch, length, heads, parts * width], dtype, "ordinary")
    return b.let(f"{x}{f'[..., {width}:]' * (parts - 1)}.transpose(1, 2)")


def _table(b: Builder, sizes: dict[str, int], dtype: torch.dtype) -> str:
    """Write a load from a new argument, by some of the positions."""
    letters = b.one_of("h", "i", "j", "j", "ij", "bj", "hij", "ji")
    table = b.new_tensor([sizes[letter] for letter in letters], dtype, "halves")
    return f"{table}[{', '.join(letters)}]"


def _score(b: Builder, sizes: dict[str, int], s: str = "s") -> str:
    """Write a function of the score and its position."""
    code = b.one_written(
        lambda: f"({s} + {_table(b, sizes, torch.float32)})",
        lambda: f"({s} * {b.new_tensor([], torch.float32, 'positive')})",
        lambda: f"torch.where({_condition(b, sizes)}, {s}, {b.one_of('-math.inf', -2.0)})",
        lambda: f"({s} {b.one_of('- (i - j).abs() / 16', '+ (j - i) * (h + 1) / 64')})",
        lambda: f"({s} {b.one_of('+ (i - j) % 3', '* (b + 1)', '+ (j - i) // 50')})",
        lambda: f"({s} / 2).tanh()",
    )
    return _score(b, sizes, code) if b.chance(0.3) else code


def _condition(b: Builder, sizes: dict[str, int]) -> str:
    """Write which queries `i` attend to which keys `j`."""
    span = b.one_of(1, 3, 16, 50, 128)

    def documents() -> str:
        name = b.indices([max(sizes["i"], sizes["j"])], 3)
        return f"{name}[i] == {name}[j]"

    return b.one_written(
        lambda: b.one_of("i >= j", "i > j", "i <= j", f"i + {sizes['j'] - sizes['i']} >= j"),
        lambda: b.one_of(f"(i - j).abs() <= {span}", f"i // {span} == j // {span}"),
        lambda: b.one_of(f"j < {span}", f"j >= {span}", f"i >= {span}", "(i + j) % 2 == 0"),
        lambda: b.one_of(f"j <= i + h * {span}", f"j >= b * {span}"),
        lambda: f"j < {b.indices([sizes['b']], sizes['j'] + 1)}[b]",
        lambda: _table(b, sizes, torch.bool),
        documents,
    )


def _block_mask(b: Builder, sizes: dict[str, int], q: Value, k: Value) -> str:
    """Write a block mask. It is shared among batches or heads only if its condition is too."""
    condition = _condition(b, sizes)
    if b.chance(0.3):
        condition = f"({condition}) {b.one_of('&', '|')} ({_condition(b, sizes)})"
    read = set(re.findall(r"\b[bh]\b", condition))
    front = (
        f"{q}.shape[{n}]" if name in read or b.chance(0.3) else "None"
        for n, name in enumerate("bh")
    )
    block = b.one_of("", "", "", ", BLOCK_SIZE=256", ", BLOCK_SIZE=(128, 256)")
    sides = f"{', '.join(front)}, {q}.shape[2], {k}.shape[2]"
    return f"create_block_mask(lambda b, h, i, j: {condition}, {sides}, {q}.device{block})"
