"""Reductions, norms, scans and sorts, with the neighbours that get fused into their kernels."""

from __future__ import annotations

import math
from collections.abc import Sequence

import torch

from ...building.builder import Rejected
from ...building.outline import list_of
from ..builder import Builder, Value
from ..tensors import any_dtype
from .elementwise import binary, changed, large
from .shapes import divisor

# Each takes the operand, and then its axes with `keepdim`.
_OVER_ANY_AXES = (
    *5 * ("{}.sum({})",),
    *2 * ("{}.amax({})", "{}.amin({})", "{}.mean({})", "{}.var({})"),
    *("{}.std({}, correction=0)", "torch.var_mean({}, {})", "{}.logsumexp({})", "{}.nansum({})"),
    *("torch.linalg.vector_norm({}, 2, {})", "({} > 2).any({})", "({} < 3).all({})"),
    *("({} > 0).sum({})", "{}.abs().amax({})", "{}.square().mean({})"),
)
_OVER_ONE_AXIS = (
    *2 * ("{}.argmax({})", "{}.argmin({})", "{}.max({})", "{}.min({})"),
    *("torch.where({} > 1, -1, 1).prod({})", "({} / 64 + 1).prod({})", "({} > 1).int().argmax({})"),
)
_OVER_ALL = ("sum", "mean", "max", "min", "argmax", "argmin", "var", "any", "norm", "aminmax")
_SCANS = (
    *5 * ("{0}.cumsum({1})",),
    *("{0}.cummax({1})", "{0}.cummin({1})", "{0}.logcumsumexp({1})", "({0} > 0).cumsum({1})"),
    *("({0} / 64 + 1).cumprod({1})", "torch.where({0} > 1, -1, 1).cumprod({1})"),
    *("{0}.flip({1}).cumsum({1}).flip({1})", "{0}.cumsum({1}, dtype={0}.dtype)"),
)


def reduction(b: Builder) -> None:
    x = changed(b, large(b), 0.5)
    if b.chance(0.12):
        changed(b, b.compute(f"{x}.{b.rng.choice(_OVER_ALL)}()")[-1], 0.3)
    else:
        _use(b, x, reduced(b, x, _axes(b, x)))


def several_reductions(b: Builder) -> None:
    """Reduce one value several times, over the same axes or over others."""
    x = changed(b, large(b), 0.3)
    axes, keeps = _axes(b, x), b.chance(0.6)
    results = []
    for _ in range(b.one_of(2, 2, 3)):
        axes = _axes(b, x) if b.chance(0.3) else axes
        results.append(reduced(b, changed(b, x, 0.4), axes, keeps))
    if b.chance(0.5):
        _use(b, x, binary(b, *results[-2:]))


def successive_reductions(b: Builder) -> None:
    """Reduce what an earlier reduction has made, or what it has been broadcast back into."""
    x = large(b)
    axes = _axes(b, x)
    for _ in range(b.one_of(1, 1, 2)):
        result = reduced(b, x, axes, keeps=True)
        x = binary(b, x, result) if b.chance(0.7) else changed(b, result, 0.5)
        axes = axes if b.chance(0.5) else _axes(b, x)
    reduced(b, x, axes)


def crossed_reductions(b: Builder) -> None:
    """Reduce a value along its rows and along its columns, as the gradient of a norm does."""
    if b.values and b.chance(0.6):
        x = large(b, 2)
    else:  # both axes are too long to be unrolled, and the first often long enough to be split
        front = b.one_of([9], [40], [129], [300], [1030], [2, 33], [3, 100], [7, 64])
        x = b.new_tensor([*front, b.one_of(8, 12, 16, 17, 33, 64, 100)])
    x = changed(b, x, 0.3)
    cut = x.rank - 1 if b.chance(0.8) else b.rng.randrange(1, x.rank)
    rows = reduced(b, changed(b, x, 0.4), range(cut, x.rank), keeps=b.chance(0.7))
    for _ in range(b.one_of(1, 1, 2)):
        source = changed(b, x, 0.5)
        if b.chance(0.75):
            name = b.one_of("sum", "sum", "sum", "mean")
            columns = b.let(f"{source}.{name}({list(range(cut))}, keepdim={b.chance(0.3)})")
        else:
            columns = reduced(b, source, range(cut))
        changed(b, columns, 0.3)
    _use(b, x, rows)
    b.aim_at("crossed reductions", 0.9)


def grouped_reduction(b: Builder) -> None:
    """Reduce short runs of an axis and scale them by the result, as block quantization does."""
    if b.values and b.chance(0.5):
        x = large(b)
        axis = b.one_of(x.rank - 1, b.rng.randrange(x.rank))
        group = divisor(b.rng, x.shape[axis])
    else:
        axis, group = b.one_of(1, 1, 1, 0), b.one_of(8, 16, 16, 32, 64, 128)
        shape = [b.one_of(1, 3, 8, 17, 32, 40), group * b.one_of(1, 2, 3, 4, 5, 8, 9, 17)]
        x = b.new_tensor(shape if axis else shape[::-1])
    if group == 1:
        raise Rejected
    if b.chance(0.8):
        x = changed(b, binary(b, x, reduced(b, x, [x.rank - 1], keeps=True)), 0.3)
        b.aim_at("grouped reductions", 0.75)
    runs = b.let(f"{x}.unflatten({axis}, (-1, {group}))")
    if b.chance(0.65):
        how = b.one_of("abs().amax", "amax", "amin", "sum", "square().sum", "gt(1).any")
        result = b.let(f"{runs}.{how}({axis + 1}, keepdim=True)")
    else:
        result = reduced(b, changed(b, runs, 0.3), [axis + b.one_of(1, 1, 0)], keeps=True)
    result = changed(b, result, 0.3)
    if b.chance(0.65):
        changed(b, b.let(f"{binary(b, runs, result)}.flatten({axis}, {axis + 1})"), 0.4)


def norm(b: Builder) -> None:
    x = changed(b, large(b, b.one_of(1, 2, 2), floats=True), 0.4)
    axis, last = _axes(b, x)[0], x.shape[-b.one_of(1, 1, 1, 2) :]
    channels = x.shape[1:2]

    def weight(shape: Sequence[int], kind: str = "ordinary") -> Value | None:
        return b.new_tensor(shape, x.dtype, kind) if b.chance(0.8) else None

    def batch_norm() -> str:
        mean = weight(channels) if not b.outline.grad else None
        variance = mean and b.new_tensor(channels, x.dtype, "positive")
        affine = f"{weight(channels)}, {weight(channels)}"
        return f"F.batch_norm({x}, {mean}, {variance}, {affine}, {not mean or b.chance(0.5)})"

    def loss() -> str:
        targets = b.indices([x.shape[0], *x.shape[2:]], x.shape[1])
        extra = b.one_of("", "", ", ignore_index=1", ", label_smoothing=0.25")
        return f"F.cross_entropy({x}, {targets}, reduction={b.one_of('mean', 'none')!r}{extra})"

    groups = b.one_of(1, *channels, *(divisor(b.rng, size) for size in channels))
    code = b.one_written(
        *2 * [lambda: f"F.layer_norm({x}, {b.size_text(last)}, {weight(last)}, {weight(last)})"],
        *2 * [lambda: f"F.rms_norm({x}, {b.size_text(last)}, {weight(last)}, 1e-5)"],
        *2 * [lambda: f"{x}.{b.one_of('softmax', 'log_softmax')}({axis})"],
        lambda: f"{x}.masked_fill({x} < {b.one_of(-1, 0, 1)}, -math.inf).softmax({axis})",
        lambda: f"F.group_norm({x}, {groups}, {weight(channels)}, {weight(channels)})",
        lambda: f"F.normalize({x}, dim={axis})",
        batch_norm,
        loss,
    )
    changed(b, b.let(code), 0.5)
    if b.outline.grad:
        b.aim_at("crossed reductions", 0.5)


def scan(b: Builder) -> None:
    x = changed(b, large(b), 0.4)
    x = b.let(f"{x}.flatten()") if b.chance(0.12) else x
    axis = _axes(b, x)[0]
    for _ in range(b.one_of(1, 1, 1, 2)):
        result = b.rng.choice(b.compute(b.rng.choice(_SCANS).format(x, axis)))
    _after_scan(b, x, result, axis)


def sort(b: Builder) -> None:
    x = changed(b, large(b), 0.4)
    axis = b.axis(x)
    order, count = f"descending={b.chance(0.5)}", b.rng.randint(1, min(x.shape[axis], 9))
    code = b.one_of(
        *3 * [f"{x}.sort(dim={axis}, stable=True, {order})"],
        f"{x}.sort({axis}, {order}).values",
        f"{x}.argsort(dim={axis}, stable=True, {order})",
        f"{x}.topk({count}, {axis}, largest={b.chance(0.5)})",
        b.one_of(f"{x}.median({axis}, True)", f"{x}.kthvalue({count}, {axis}, True)"),
    )
    _after_scan(b, x, b.rng.choice(b.compute(code)), axis)
    b.aim_at("sorts", 0.25 if x.shape[axis] <= 2048 else 0)  # a long one takes minutes to compile


def unrelated_work(b: Builder) -> None:
    """Start from a new argument of another shape. Such kernels can be launched as one."""
    shape = [b.one_of(size, size, b.size(), size // 2 + 1) for size in b.palette.shape(b.rng)]
    x = changed(b, b.new_tensor(shape[b.rng.randrange(len(shape)) :]))
    if b.chance(0.5):
        _use(b, x, reduced(b, x, _axes(b, x)))


def reduced(b: Builder, x: Value, axes: Sequence[int], keeps: bool | None = None) -> Value:
    """Add any reduction of `x` over some axes, and return one of its results."""
    keepdim = f"keepdim={b.chance(0.5) if keeps is None else keeps}"

    def add() -> Value:
        if b.chance(0.04):
            dtype = b.one_of(x.dtype, any_dtype(b.rng, floats=True))
            return b.let(f"{x}.sum({list_of(axes)}, {keepdim}, dtype={dtype})")
        if len(axes) == 1 and b.chance(0.3):
            code = b.rng.choice(_OVER_ONE_AXIS).format(x, f"{axes[0]}, {keepdim}")
        else:
            code = b.rng.choice(_OVER_ANY_AXES).format(x, f"{list_of(axes)}, {keepdim}")
        return b.rng.choice(b.compute(code))

    return b.attempt(add, 6)


def _axes(b: Builder, x: Value) -> list[int]:
    """Choose the axes to reduce, preferring long ones and the last."""
    if x.rank > 2 and b.chance(0.3):
        return sorted(b.rng.sample(range(x.rank), b.rng.randint(2, x.rank - 1)))
    weights = [math.log(size + 1) for size in x.shape]
    weights[-1] *= 1.5
    return b.rng.choices(range(x.rank), weights)


def _use(b: Builder, x: Value, result: Value) -> None:
    """Perhaps add an epilogue to a reduction of `x`, and broadcast it back."""
    result = changed(b, result, 0.3)
    if result.rank == x.rank and b.chance(0.6):
        binary(b, x, result)


def _after_scan(b: Builder, x: Value, result: Value, axis: int) -> None:
    """Perhaps use the result of a scan or a sort in what could share its kernel."""
    b.one_written(
        lambda: None,
        lambda: changed(b, result),
        lambda: binary(b, x, result),
        lambda: reduced(b, result, [axis % x.rank]),
        lambda: binary(b, result, reduced(b, x, [axis % x.rank], keeps=True)),
        lambda: binary(b, result, b.let(f"{result}.narrow({axis}, {b.one_of(0, -1)}, 1)")),
        lambda: b.let(f"{x}.gather({axis}, {result})") if result.dtype == torch.int64 else None,
    )
