"""Element-wise statements, which a compiler fuses before, after and between other kernels."""

from __future__ import annotations

import torch

from ...building.outline import list_of
from ..builder import Builder, Value
from ..catalogue.operators import pointwise_families, weights
from ..statements.arithmetic import any_operator
from ..tensors import INTEGERS, any_dtype

# Many of these turn the zeros that a masked load gives into something else.
_EXACT = (
    *("{} + 1", "{} * 2", "{} - 3", "{}.abs() + 1", "-{}.abs() - 1", "-{}", "{}.relu()"),
    *("{}.square()", "{}.clamp(-2, 3)", "{}.sign()", "2 - {}", "torch.where({0} > 0, {0}, -1)"),
)
_OF_FLOATS = (
    *("{}.sin()", "{}.cos()", "{}.tanh()", "{}.sigmoid()", "({} / 4).exp()", "F.gelu({})"),
    *("F.silu({})", "({}.abs() + 1).log()", "({}.square() + 1).rsqrt()", "{}.erf()", "{} / 3"),
    *("1 / ({}.abs() + 1)", "F.softplus({})", "{} * 0.5", "{}.nan_to_num()", "{}.float()"),
)
_OF_INTEGERS = ("{} // 3", "{} % 5", "{} >> 1", "{} << 2", "{} & 5", "~{}", "{} // -2", "{} ^ 3")
_OF_MASKS = ("~{}", "{}.float()", "{}.int()", "{} * 2", "torch.where({}, 1.5, -2.0)")
_BINARY = (
    *3 * ("{} + {}", "{} * {}", "{} - {}"),
    *("torch.maximum({}, {})", "torch.minimum({}, {})", "torch.where({0} > {1}, {0}, {1} * 2)"),
    *("{} / ({}.abs() + 1)", "{} >= {}", "{}.masked_fill({} > 0, 2)"),
)
_FLOAT8 = ("torch.float8_e4m3fn", "torch.float8_e5m2")


def large(b: Builder, rank: int = 1, *, floats: bool = False) -> Value:
    """Choose an operand of at least some rank, and mostly one of the largest."""
    least = max((v.tensor.numel() for v in b.values), default=0) // 8 if b.chance(0.85) else 0

    def fits(value: Value) -> bool:
        return value.rank >= rank and value.tensor.numel() >= least

    if any(map(fits, b.values)):
        x = b.operand(fits, reuse=0.96)
    else:
        shape = b.palette.shape(b.rng)
        x = b.new_tensor([*(b.one_of(2, 3, 4) for _ in range(rank - len(shape))), *shape])
    return b.let(f"{x}.float()") if floats and not x.dtype.is_floating_point else x


def unary(b: Builder, x: Value) -> str:
    """Write an element-wise function of `x`."""
    if b.chance(0.1):
        return b.one_of(f"{x}.to({any_dtype(b.rng, floats=x.dtype.is_floating_point)})", f"{x} > 0")
    if x.dtype == torch.bool:
        return b.rng.choice(_OF_MASKS).format(x)
    others = _OF_INTEGERS if x.dtype in INTEGERS else _OF_FLOATS
    return b.rng.choice(others if b.chance(0.45) else _EXACT).format(x)


def binary(b: Builder, first: object, second: object) -> Value:
    return b.let(b.rng.choice(_BINARY).format(*b.rng.sample([first, second], 2)))


def companion(b: Builder, x: Value) -> Value:
    """Choose another tensor that broadcasts to `x`."""
    ones = [b.one_of(1, size) for size in x.shape]
    shape = b.one_of(x.shape, x.shape, x.shape, x.shape[-1:], ones, ones, x.shape[1:])
    return b.operand(lambda value: value.name != x.name, shape=shape, reuse=0.7)


def changed(b: Builder, x: Value, chance: float = 1) -> Value:
    """With some chance, add an element-wise step after `x`. Returns the last value."""
    if not b.chance(chance):
        return x
    return b.attempt(
        lambda: b.let(unary(b, x)) if b.chance(0.55) else binary(b, x, companion(b, x)), 4
    )


def chain(b: Builder) -> None:
    changed(b, changed(b, b.operand() if b.chance(0.5) else large(b)), 0.4)


def any_pointwise(b: Builder) -> None:
    """Call any element-wise operator, preferring those that the compiler writes code for."""
    names, known = pointwise_families(), weights(b.aims.operators, False)
    any_operator(b, b.rng.choices(names, [known[name] for name in names])[0])


def meeting(b: Builder) -> None:
    """Combine two values that exist already, so that the graph is no tree."""
    x = b.operand(reuse=1)
    y = b.rng.choice([value for value in b.values if value.name != x.name])
    if b.chance(0.5) or x.tensor.numel() != y.tensor.numel():
        binary(b, x, y)
    else:
        binary(b, x, b.let(f"{y}.reshape({x}.shape)"))


def narrow_storage(b: Builder) -> None:
    """Widen values that are stored in 8 bits or less, as quantized models do."""
    x = large(b)
    if b.chance(0.5):
        stored = b.new_tensor(x.shape, b.one_of(torch.uint8, torch.int8), "extreme")
        halves = f"[{stored} & 15, {stored} >> 4]"
        wide = b.one_of(f"torch.stack({halves}, -1).flatten(-2)", f"torch.cat({halves}, -1)")
    else:
        stored = b.tensor_argument(f"torch.randn({tuple(x.shape)}).to({b.rng.choice(_FLOAT8)})")
        b.usable.pop()  # few operators take it
        wide = b.one_of("{}", "{}.transpose(0, -1)", "torch.cat([{0}, {0}])").format(stored)
    changed(b, b.let(f"{wide}.to({any_dtype(b.rng, floats=True)})"))


def list_arithmetic(b: Builder) -> None:
    """Compute on lists of tensors of different shapes, as optimizers do."""
    x = large(b)
    shapes = (x.shape, x.shape[::-1], x.shape[1:], [b.size()], [b.size(), 3], [b.size() + 1])
    firsts = [x, *(b.new_tensor(b.rng.choice(shapes)) for _ in range(b.one_of(1, 2, 3)))]

    def others() -> str:
        return list_of(b.new_tensor(value.shape, value.dtype) for value in firsts)

    def call() -> tuple[str, str]:
        return b.one_written(
            lambda: (b.one_of("add", "mul", "sub", "maximum", "copy"), f", {others()}"),
            lambda: (b.one_of("add", "mul", "div", "clamp_min"), f", {b.one_of(2, 0.5, -3)}"),
            lambda: ("mul", f", {list_of(b.one_of(2, 3, -1) for _ in firsts)}"),
            lambda: ("mul", f", {b.operand(shape=[])}"),
            lambda: ("addcmul", f", {others()}, {others()}, value={b.one_of(2, 0.5)}"),
            lambda: ("lerp", f", {others()}, 0.25"),
            lambda: (b.one_of("abs", "neg", "sign", "norm", "max"), ""),
        )

    for _ in range(b.one_of(1, 2, 2, 3)):
        name, rest = call()
        if b.preserves("writes") and b.chance(0.4):
            b.do(f"torch._foreach_{name}_({list_of(firsts)}{rest})")
        else:
            firsts = b.compute(f"torch._foreach_{name}({list_of(firsts)}{rest})")
