"""Reductions over sliding windows, and their derivatives."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from ..accumulation import summed
from ..folding import folded
from ..step import Rule, Step
from ..tensors import Array, Tensor, each_run, moved, tensor, union
from .movement import padded
from .reductions import combined, identity


def sliding(
    x: Array, sizes: Sequence[int], strides: Sequence[int], dilations: Sequence[int]
) -> Array:
    """View an array with axes for the place in a window, followed by axes for the windows."""
    assert len(sizes) == len(strides) == len(dilations) == x.ndim, "the view would leave the array"
    spans = [(size - 1) * dilation + 1 for size, dilation in zip(sizes, dilations)]
    counts = [max(0, (n - span) // stride + 1) for n, span, stride in zip(x.shape, spans, strides)]
    steps = [n * step for steps in (dilations, strides) for n, step in zip(x.strides, steps)]
    return np.lib.stride_tricks.as_strided(x, (*sizes, *counts), steps, writeable=False)


def _windows(step: Step, x: Array, fill: Any) -> Array:
    params, ones = step.params, (1,) * x.ndim
    spacing = zip(params["padding"], params.get("base_dilation") or ones)
    x = padded(x, fill, [(low, high, dilation - 1) for (low, high), dilation in spacing])
    dilations = params.get("window_dilation") or ones
    return sliding(x, params["window_dimensions"], params["window_strides"], dilations)


def _rows(step: Step, x: Array, fill: Any) -> Array:
    """Return the windows, with the places in a window flattened into the first axis."""
    windows = _windows(step, x, fill)
    return windows.reshape(_window_size(step), *windows.shape[x.ndim :])


def _window_size(step: Step) -> int:
    return int(math.prod(step.params["window_dimensions"]))


def _pooling(ufunc: Any, step: Step, operand: Tensor) -> Tensor:
    def along(ufunc: Any, x: Array) -> Array:
        windows = _windows(step, x, identity(ufunc, x.dtype))
        result = np.full(windows.shape[x.ndim :], identity(ufunc, x.dtype))
        if result.size < _window_size(step):
            return ufunc.reduce(windows, tuple(range(x.ndim)), x.dtype)
        for place in np.ndindex(windows.shape[: x.ndim]):  # NumPy reduces short axes slowly
            ufunc(result, windows[place], out=result)
        return result

    return combined(step, ufunc, along, operand, _window_size(step))


def _reduce_window(step: Step, *operands: Tensor) -> list[Tensor]:
    count = len(operands) // 2
    pairs = zip(operands[:count], operands[count:])
    rows = [moved(lambda x, fill: _rows(step, x, fill), *pair) for pair in pairs]
    return folded(step, step.params["jaxpr"], rows, operands[count:])


def _selected(step: Step, operand: Tensor) -> tuple[Array, Array, Array]:
    """Return each window's flat indices, a mask of its extremes, and a mask of unclear windows.

    The padding has the index -1. A window is unclear if it holds a NaN or an undefined element,
    or if the padding could be selected.
    """
    ufunc = np.maximum if step.params["select_prim"].name == "ge" else np.minimum
    fill = identity(ufunc, operand.runs.dtype)
    indices = _rows(step, np.arange(operand.true.size).reshape(operand.shape), -1)
    rows = each_run(lambda x: _rows(step, x, fill), operand)
    is_extreme = rows == ufunc.reduce(rows, axis=1, keepdims=True)
    unclear = ~is_extreme[0].any(axis=0) | (is_extreme[0] & (indices < 0)).any(axis=0)
    known = _rows(step, operand.mask(), False).any(axis=0)
    undefined = step.undefine(union(known), unclear, "the window of {} has no clear extreme")
    return indices, is_extreme, known if undefined is None else undefined


def _first(indices: Array, is_extreme: Array) -> Tensor:
    """Return the flat index of each window's first extreme, in every run."""
    places = is_extreme.argmax(axis=1)
    return Tensor(np.take_along_axis(indices, places, axis=0))


def _select_and_gather_add(step: Step, tangents: Tensor, operand: Tensor) -> Tensor:
    indices, is_extreme, unclear = _selected(step, operand)
    runs = each_run(lambda x, index: x.ravel()[index], tangents, _first(indices, is_extreme))
    candidates = is_extreme.any(axis=0)
    undefined = union(unclear, (candidates & tangents.mask().ravel()[indices]).any(axis=0))
    tied = (candidates & (tangents.true.ravel()[indices] != runs[0])).any(axis=0)
    return tensor(runs, step.undefine(undefined, tied, "the window of {} has a tie"))


def _select_and_scatter_add(step: Step, source: Tensor, operand: Tensor) -> Tensor:
    """Add each source element to the first extreme of its window, wherever a run finds that."""
    indices, is_extreme, unclear = _selected(step, operand)
    first = _first(indices, is_extreme)

    def spread(x: Array, index: Array) -> Array:
        return np.where(indices == index, x, np.zeros_like(x))

    def scattered(rows: Array) -> Array:
        result = np.zeros(operand.true.size + 1, rows.dtype)  # the last takes the padding's share
        np.add.at(result, indices.ravel(), rows.ravel())
        return result[:-1].reshape(operand.shape)

    may_be_first = (indices == first.runs[:, None]).any(axis=0)
    rows = tensor(each_run(spread, source, first), unclear, may_be_first & source.mask())
    return summed(step, scattered, [rows], _window_size(step))


RULES: dict[str, Rule] = {
    "reduce_window": _reduce_window,
    "reduce_window_max": partial(_pooling, np.maximum),
    "reduce_window_min": partial(_pooling, np.minimum),
    "reduce_window_sum": partial(_pooling, np.add),
    "select_and_gather_add": _select_and_gather_add,
    "select_and_scatter_add": _select_and_scatter_add,
}
