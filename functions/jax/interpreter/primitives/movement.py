"""Primitives that only make or move elements, and so are exact."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any

import numpy as np

from ..step import Rule, Step
from ..tensors import Array, Tensor, moved, tensor
from .conversions import converted


def padded(x: Array, fill: Any, config: Sequence[Sequence[int]]) -> Array:
    """Pad each axis by `(low, high, interior)` elements. Negative amounts cut elements off."""
    if not any(any(amounts) for amounts in config):
        return x
    shape, sources, targets = [], [], []
    for size, (low, high, interior) in zip(x.shape, config):
        stride = interior + 1
        length = max(low + high + size + max(size - 1, 0) * interior, 0)
        first = max(0, -(low // stride))
        count = max(0, min(size, -((low - length) // stride)) - first)
        start = low + first * stride
        shape.append(length)
        sources.append(slice(first, first + count))
        targets.append(slice(start, start + count * stride, stride))
    result = np.full(shape, fill, x.dtype)
    result[tuple(targets)] = x[tuple(sources)]
    return result


def _moves(function: Callable[..., Array]) -> Rule:
    """Make a rule of a function that takes the equation's parameters and plain arrays."""
    return lambda step, *operands: moved(lambda *arrays: function(step.params, *arrays), *operands)


def _broadcast_in_dim(params: dict[str, Any], x: Array) -> Array:
    axes, shape = params["broadcast_dimensions"], [1] * len(params["shape"])
    for axis, size in zip(axes, x.shape):
        shape[axis] = size
    in_order = x.transpose(sorted(range(x.ndim), key=axes.__getitem__))
    return np.broadcast_to(in_order.reshape(shape), params["shape"])


def _reshape(params: dict[str, Any], x: Array) -> Array:
    order = params["dimensions"]
    return (x if order is None else x.transpose(order)).reshape(params["new_sizes"])


def _slice(params: dict[str, Any], x: Array) -> Array:
    strides = params["strides"] or (1,) * x.ndim
    return x[tuple(map(slice, params["start_indices"], params["limit_indices"], strides))]


def _parts(operand: Tensor, axis: int, parts: Sequence[Any]) -> list[Tensor]:
    return [moved(itemgetter((slice(None),) * axis + (part,)), operand) for part in parts]


def _split(step: Step, operand: Tensor) -> list[Tensor]:
    ends = np.cumsum(step.params["sizes"])
    return _parts(operand, step.params["axis"], list(map(slice, [0, *ends], ends)))


def _unstack(step: Step, operand: Tensor) -> list[Tensor]:
    axis = step.params["axis"]
    return _parts(operand, axis, range(operand.shape[axis]))


def _window(
    shape: Sequence[int], starts: Sequence[Tensor], sizes: Sequence[int]
) -> tuple[tuple[slice, ...], bool]:
    """Return the window, clamped to lie inside the shape, and whether its place is unknown."""
    window, is_unknown = [], False
    for length, start, size in zip(shape, starts, sizes):
        first = min(max(int(start.true), 0), length - size)
        window.append(slice(first, first + size))
        is_unknown |= size < length and start.unknown() is not None
    return tuple(window), is_unknown


def _dynamic_slice(step: Step, operand: Tensor, *starts: Tensor) -> Tensor:
    window, is_unknown = _window(operand.shape, starts, step.params["slice_sizes"])
    result = moved(lambda x: x[window], operand)
    return tensor(result.runs, result.undefined, is_unknown)


def _dynamic_update_slice(step: Step, operand: Tensor, update: Tensor, *starts: Tensor) -> Tensor:
    window, is_unknown = _window(operand.shape, starts, update.shape)

    def updated(x: Array, patch: Array) -> Array:
        result = x.copy()
        result[window] = patch
        return result

    result = moved(updated, operand, update)
    return tensor(result.runs, result.undefined, is_unknown)


def _iota(step: Step) -> Tensor:
    axis = step.params["dimension"]
    line = converted(step, Tensor(np.arange(step.shape[axis])[None]), np.dtype(np.int64))
    params = {"shape": step.shape, "broadcast_dimensions": (axis,)}
    return moved(lambda x: _broadcast_in_dim(params, x), line)


def arbitrary(reason: str) -> Rule:
    """Make the rule for a primitive whose results may be anything."""
    return lambda step, *operands: step.undefined_results(reason)


RULES: dict[str, Rule] = {
    "broadcast_in_dim": _moves(_broadcast_in_dim),
    "broadcast_to": _moves(lambda params, x: np.broadcast_to(x, params["shape"])),
    "concatenate": _moves(lambda params, *xs: np.concatenate(xs, params["dimension"])),
    "dynamic_slice": _dynamic_slice,
    "dynamic_update_slice": _dynamic_update_slice,
    "empty": arbitrary("the memory is uninitialised"),
    "empty2": arbitrary("the memory is uninitialised"),
    "iota": _iota,
    "pad": _moves(lambda params, x, fill: padded(x, fill, params["padding_config"])),
    "reshape": _moves(_reshape),
    "rev": _moves(lambda params, x: np.flip(x, tuple(params["dimensions"]))),
    "rng_bit_generator": arbitrary("the random bits depend on the back end"),
    "rng_uniform": arbitrary("the numbers are random"),
    "slice": _moves(_slice),
    "split": _split,
    "squeeze": _moves(lambda params, x: np.squeeze(x, tuple(params["dimensions"]))),
    "stack": _moves(lambda params, *xs: np.stack(xs, params["axis"])),
    "tile": _moves(lambda params, x: np.tile(x, params["reps"])),
    "transpose": _moves(lambda params, x: x.transpose(params["permutation"])),
    "unstack": _unstack,
}
