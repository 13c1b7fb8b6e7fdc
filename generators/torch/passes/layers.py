"""Layers with constant weights, and what a compiler folds or fuses into them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import torch

from ...building.outline import list_of
from ..builder import Builder, Value
from ..statements.misses import nearly
from ..tensors import random_values

_ACTIVATIONS = (
    *("{}.relu()", "F.gelu({})", "F.gelu({}, approximate='tanh')", "F.silu({})", "{}.tanh()"),
    *("F.hardswish({})", "F.hardtanh({}, -0.5, 2)", "F.leaky_relu({}, 0.3)", "{}.sigmoid()"),
    *("F.hardsigmoid({})", "{}.clamp(1, -1)", "F.leaky_relu({}, -2)"),
)


@dataclass(frozen=True)
class Layer:
    """A linear or convolutional layer, before it has weights."""

    function: str
    operand: Sequence[int]  # its shape
    weight: Sequence[int]
    outputs: int  # the number of channels
    options: Sequence[tuple[str, object]] = ()

    @staticmethod
    def draw(b: Builder) -> Layer:
        """Draw one whose sizes are often equal, so that a wrong axis still fits."""
        inner, outer, side = (b.one_of(2, 3, 4, 4) for _ in range(3))
        if b.chance(0.4):
            front = b.one_of([side], [side], [2, side], [1, side])
            return Layer("linear", [*front, inner], [outer, inner], outer)
        sides, groups = b.one_of(1, 2, 2, 2, 2, 3), b.one_of(1, 1, 1, 2)
        operand = [b.one_of(1, 2), groups * inner, *[side + b.one_of(0, 2)] * sides]
        kernel = [b.one_of(1, 1, 2, 3)] * sides
        stride, padding, dilation = ([b.one_of(n, n, n + 1)] * sides for n in (1, 0, 1))
        options: list[tuple[str, object]] = [("stride", stride), ("padding", padding)]
        if b.chance(0.2):
            options += [("output_padding", [b.one_of(0, stride[0] - 1)] * sides)]
            options += [("groups", groups), ("dilation", dilation)]
            name, weight = f"conv_transpose{sides}d", [groups * inner, outer]
        else:
            options += [("dilation", dilation), ("groups", groups)]
            name, weight = f"conv{sides}d", [groups * outer, inner]
        return Layer(name, operand, [*weight, *kernel], groups * outer, options)

    def call(self, b: Builder, *tensors: object, owner: str = "F.{}") -> str:
        """Write its call on the operand, the weight and the bias."""
        form = "{0}={1}" if b.chance(0.25) else "{1}"
        arguments = [*map(str, tensors), *(form.format(*option) for option in self.options)]
        return f"{owner.format(self.function)}({', '.join(arguments)})"


def constant_layer(b: Builder) -> None:
    """Add a layer with constant weights, and some of what follows one in a network."""
    layer, dtype = Layer.draw(b), _layer_dtype(b)
    x = b.operand(shape=layer.operand, dtype=dtype)
    weight = _weights(b, layer.weight, dtype)
    for _ in range(b.one_of(1, 1, 1, 2, 3)):  # layers side by side may become one
        bias = b.one_written(
            lambda: None,
            lambda: None,
            lambda: _weights(b, [layer.outputs], dtype),
            lambda: _weights(b, [layer.outputs], dtype),
            lambda: b.operand(shape=[layer.outputs], dtype=dtype),
        )
        y = nearly(b, layer.call(b, x, weight, bias), 0.5)
        if layer.function == "linear" and not bias and b.chance(0.5):
            y = nearly(b, f"{y} + {_weights(b, [layer.outputs], dtype)}")
        followers(b, y)
        weight = weight if b.chance(0.3) else _weights(b, layer.weight, dtype)
    b.aim_at("constant layers", 0.5 if layer.function == "linear" else 0)


def norm_after_layer(b: Builder) -> None:
    """Add a layer and a batch norm with fixed statistics, which can go into the layer's weights."""
    layer, dtype = Layer.draw(b), _layer_dtype(b)
    tensors = (b.new_tensor(shape, dtype) for shape in (layer.operand, layer.weight))
    bias = b.one_of(None, b.new_tensor([layer.outputs], dtype))
    is_aten = b.chance(0.3)
    overload = (
        "input" if layer.function[-2:] in ("2d", "3d") and "_" in layer.function else "default"
    )
    owner = f"torch.ops.aten.{{}}.{overload}" if is_aten else "F.{}"
    y = nearly(b, layer.call(b, *tensors, bias, owner=owner), 0.5)
    mean, variance, scale, shift = (_weights(b, y.shape[1:2], dtype, "positive") for _ in range(4))
    affine = f"{b.one_of(scale, None)}, {b.one_of(shift, None)}"
    if is_aten:  # this operator trusts its arguments
        rest = f"{affine}, {mean}, {variance}, False, 0.1, 0.25, False"
        b.let(f"torch.ops.aten.batch_norm.default({y}, {rest})")
    else:
        b.let(f"F.batch_norm({y}, {mean}, {variance}, {affine}, eps=0.25)")
    b.aim_at("norms after layers", 1)


def recurrent_layer(b: Builder) -> None:
    """Add an LSTM with constant weights, as a function, since Dynamo skips the module."""
    steps, batch, width, hidden = (b.one_of(1, 2, 3, 3) for _ in range(4))
    has_bias, has_two_ways, is_batch_first = (b.chance(0.5) for _ in range(3))
    ways, dtype = 1 + has_two_ways, torch.float32
    x = b.new_tensor([batch, steps, width] if is_batch_first else [steps, batch, width], dtype)
    state = list_of(b.new_tensor([ways, batch, hidden], dtype) for _ in range(2))
    shapes = [[4 * hidden, width], [4 * hidden, hidden], *[[4 * hidden]] * 2 * has_bias]
    weights = list_of(_weights(b, shape, dtype, "fractions") for shape in shapes * ways)
    options = f"{has_bias}, 1, 0.0, False, {has_two_ways}, {is_batch_first}"
    b.compute(f"torch.lstm({x}, {state}, {weights}, {options})")


def followers(b: Builder, y: Value) -> Value:
    """Add up to three activations, constant shifts and scales, or sums with another tensor."""

    def with_constant() -> str:
        channels = [y.shape[1], *[1] * (y.rank - 2)]
        usual = channels if y.rank > 3 else y.shape[-1:]
        shape = b.one_of(*3 * [usual], channels, [1, *channels], y.shape[-1:], [1], [])
        dtype = y.dtype if b.chance(0.7) else torch.float32
        other = b.one_of(0.5, -2.0, 3) if b.chance(0.2) else _weights(b, shape, dtype, "positive")
        return f"{y} {b.one_of('+', '+', '-', '*', '/')} {other}"

    def with_residual() -> str:
        shape = y.shape if b.chance(0.7) else [b.one_of(1, size) for size in y.shape]
        other = b.operand(lambda value: value.name != y.name, shape=shape, dtype=y.dtype)
        other = b.let(f"{other} * 2") if b.chance(0.4) else other  # its buffer can be written to
        return b.one_of(f"{y} + {other}", f"{other} + {y}", f"{y} - {other}")

    def activation() -> str:
        return b.rng.choice(_ACTIVATIONS).format(y)

    first = y
    for _ in range(b.one_of(0, 1, 1, 2, 2, 3)):
        y = nearly(b, b.one_written(with_constant, with_constant, with_residual, activation))
    return y if y.dtype == first.dtype else b.let(f"{y}.to({first.dtype})")


def parameter(b: Builder, code: str) -> str:
    """Add a tensor above `f` that a compiler may take for a constant, and return its name."""
    name = b.new_name("m")
    b.define(f"{name} = nn.Parameter({code}, requires_grad=False)")
    return name


def _weights(b: Builder, shape: Sequence[int], dtype: torch.dtype, kind: str = "halves") -> str:
    return parameter(b, random_values(b.rng, shape, dtype, kind))


def _layer_dtype(b: Builder) -> torch.dtype:
    return b.one_of(torch.float32, torch.bfloat16, b.palette.dtypes[0])
