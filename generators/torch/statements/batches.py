"""Calls of one operator side by side, which a compiler may make in one call."""

from __future__ import annotations

from ...building.outline import list_of
from ..builder import Builder, Value
from ..tensors import any_dtype
from .misses import nearly, turn_on

# By a word in the name of the pass. The operands are x, one like it, a matrix and a vector.
_CALLS = {
    "linear": ("F.linear({x}, {matrix}, {vector})", "F.linear({x}, {matrix})", "{x} @ {matrix}"),
    "layernorm": ("F.layer_norm({x}, [{n}], {vector}, {vector})", "F.layer_norm({x}, [{n}])"),
    "tanh": ("torch.tanh({x})",),
    "sigmoid": ("torch.sigmoid({x})",),
    "relu": ("F.relu({x})",),
    "detach": ("{x}.detach()",),
    "nan_to_num": ("torch.nan_to_num({x}, 1.0, 2.0)", "torch.nan_to_num({x}, nan=1.0)"),
    "clamp": ("torch.clamp({x}, -1, 1)", "torch.clamp({x}, min=0, max=2)"),
    "add": ("{x} + {like}", "torch.add({x}, {like}, alpha=2)"),
    "sub": ("{x} - {like}", "torch.sub({x}, {like}, alpha=2)"),
    "mul": ("{x} * {like}",),
    "div": ("{x} / {like}", "torch.div({x}, {like}, rounding_mode='floor')"),
}


def siblings(b: Builder) -> None:
    """Apply one operator to several tensors alike, and perhaps a second to the results."""
    first = b.operand(shape=[b.size(), b.size()], dtype=any_dtype(b.rng, floats=True))
    values = [first]
    for _ in range(b.one_of(1, 2)):
        values.append(first if b.chance(0.25) else b.new_tensor(first.shape, first.dtype))
    for word in b.rng.choices([*_CALLS, "linear", "linear"], k=b.one_of(1, 2)):
        call = b.rng.choice(_CALLS[word])
        values = [nearly(b, _filled(b, call, x), 0.7) for x in values]
        turn_on(b, f"^batch_.*{word}", 0.7)
    turn_on(b, "unbind_stack_aten", 0.5)
    if b.chance(0.5):
        nearly(b, f"torch.{b.one_of('cat', 'stack')}({list_of(values)})")


def _filled(b: Builder, call: str, x: Value) -> str:
    n = x.shape[-1]
    shapes = {"like": x.shape, "matrix": [n, n], "vector": [n]}
    others = {name: b.new_tensor(shape, x.dtype) for name, shape in shapes.items() if name in call}
    return call.format(x=x, n=n, **others)
