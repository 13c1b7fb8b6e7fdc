"""Modules with parameters and buffers, in training or in evaluation mode."""

from __future__ import annotations

import torch

from ..builder import Builder, Value

_ACTIVATIONS = (
    *("F.relu({})", "F.gelu({})", "F.gelu({}, approximate='tanh')", "F.silu({})", "{}.tanh()"),
    *("F.hardswish({})", "F.hardtanh({}, -0.5, 2)", "F.leaky_relu({}, 0.3)", "{}.sigmoid()"),
    *("F.hardsigmoid({})", "{}.clamp(0.5, 0.25)", "{}.clamp_min(0).clamp_max(6)"),
)


def layer(b: Builder) -> None:
    """Add a linear or convolutional layer, and some of what compilers fold or fuse into it."""
    is_convolution = b.chance(0.55)
    x = _image(b) if is_convolution else b.operand(_is_float)
    y = _apply(b, _convolution(b, x) if is_convolution else _linear(b, x), x)
    for _ in range(b.one_of(0, 1, 2, 2, 3)):
        y = b.attempt(lambda y=y: _follower(b, y), 4)  # type: ignore[misc]


def stateful_module(b: Builder) -> None:
    x = _image(b) if b.chance(0.5) else b.operand(_is_float)
    width, hidden = x.shape[-1], b.size()
    code = b.one_written(
        *5 * [lambda: _norm(b, x)],
        lambda: f"nn.PReLU({b.one_of(1, x.shape[1])})",
        lambda: f"nn.{b.one_of('RNN', 'GRU', 'LSTM')}Cell({width}, {hidden})",
        lambda: (
            f"nn.TransformerEncoderLayer({width}, {b.one_of(1, 2)}, {hidden}, 0.0, "
            f"batch_first={b.chance(0.5)}, norm_first={b.chance(0.5)})"
        ),
    )
    _apply(b, code, x)


def embedding(b: Builder) -> None:
    count = b.size() + 1
    kind, extra = b.one_of(
        ("Embedding", f"padding_idx={b.one_of(None, 0, -1)}"),
        ("Embedding", "scale_grad_by_freq=True"),
        ("EmbeddingBag", f"mode={b.one_of('sum', 'mean', 'max')!r}"),
    )
    name = b.new_name("m")
    b.define(f"{name} = nn.{kind}({count}, {b.size()}, {extra})")
    b.let(f"{name}({b.indices([b.size(), b.size()], count)})")


def _apply(b: Builder, constructor: str, x: Value) -> Value:
    name = b.new_name("m")
    cast = "" if x.dtype == torch.float32 else f".to({x.dtype})"
    is_training = b.one_of(True, False, False) and b.preserves("effects")  # it updates statistics
    b.define(f"{name} = {constructor}{cast}{'' if is_training else '.eval()'}")
    if "Norm" in constructor:  # their ones and zeros would hide faults
        for key, tensor in b.variables[name].state_dict().items():
            if tensor.is_floating_point():
                b.define(f"nn.init.uniform_({name}.{key}, 0.5, 1.5)")
    return b.compute(f"{name}({x})")[0]


def _follower(b: Builder, y: Value) -> Value:
    def binary() -> Value:
        channels = [y.shape[1], *[1] * (y.rank - 2)]
        shape = b.one_of(y.shape, y.shape, channels, y.shape[-1:], [])
        if b.chance(0.4):
            other = b.new_name("m")
            b.define(f"{other} = nn.Parameter(torch.rand({shape}).add(0.5).to({y.dtype}))")
        else:
            other = b.number(y) if b.chance(0.2) else b.operand(shape=shape, dtype=y.dtype).name
        first, second = b.rng.sample([y.name, other], 2)
        name = b.one_of("add", "add", "sub", "mul", "div")
        alpha = ", alpha=2" if name in ("add", "sub") and b.chance(0.2) else ""
        return b.let(f"torch.{name}({first}, {second}{alpha})")

    return b.one_of(
        lambda: b.let(b.rng.choice(_ACTIVATIONS).format(y)),
        lambda: _apply(b, _norm(b, y), y),
        binary,
        binary,
    )()


def _linear(b: Builder, x: Value) -> str:
    return f"nn.Linear({x.shape[-1]}, {b.size()}, bias={b.chance(0.7)})"


def _convolution(b: Builder, x: Value) -> str:
    channels, kind = x.shape[1], b.one_of("Conv", "Conv", "Conv", "ConvTranspose")
    groups = b.one_of(1, 1, channels)
    extras = {"stride": 2, "padding": b.one_of(1, 2, "same"), "dilation": 2, "bias": False}
    extras |= {"padding_mode": b.one_of("reflect", "replicate", "circular")}
    chosen = "".join(f", {key}={value!r}" for key, value in extras.items() if b.chance(0.25))
    sizes = f"{channels}, {groups * b.one_of(1, 2, b.size())}, {b.one_of(1, 2, 3)}"
    return f"nn.{kind}{x.rank - 2}d({sizes}, groups={groups}{chosen})"


def _norm(b: Builder, x: Value) -> str:
    channels, spatial = x.shape[1], max(x.rank - 2, 1)
    statistics = f"affine={b.chance(0.7)}, track_running_stats={b.chance(0.7)}"
    return b.one_of(
        f"nn.BatchNorm{spatial}d({channels}, momentum={b.one_of(0.1, 0.5, None)}, {statistics})",
        f"nn.BatchNorm{spatial}d({channels})",
        f"nn.InstanceNorm{spatial}d({channels}, {statistics})",
        f"nn.GroupNorm({b.one_of(1, 2, channels)}, {channels})",
        f"nn.{b.one_of('Layer', 'RMS')}Norm({x.shape[-b.one_of(1, 2) :]})",
    )


def _image(b: Builder) -> Value:
    sides = [b.rng.randint(3, 9) for _ in range(b.one_of(1, 2, 2, 2, 3))]
    if found := [v for v in b.values if v.rank in (3, 4) and _is_float(v) and b.chance(0.5)]:
        return found[-1]
    return b.new_tensor([b.one_of(1, 2), b.size(), *sides])


def _is_float(value: Value) -> bool:
    return bool(value.dtype.is_floating_point and value.rank)
