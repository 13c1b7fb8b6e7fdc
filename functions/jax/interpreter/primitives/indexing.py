"""Gather and the scatter family, which pair the elements of windows with those of an operand."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ..accumulation import multiplied, summed
from ..folding import mapped
from ..step import Rule, Step, inherited
from ..tensors import Array, Mask, Tensor, each_run, held, moved, tensor, union

# These are documented to clamp an index, though their gathers promise that it is in bounds.
_CLAMPING_FUNCTIONS = {"_getitem", "dynamic_slice"}


@dataclass(frozen=True)
class _Pairing:
    """Where each element of the windows lies in the operand. All arrays have the windows' shape.

    The windows are the result of a gather, or the updates of a scatter.
    """

    flat: Array  # indices into the flattened operand, after each window is clamped
    outside: Array  # the window is not wholly inside the operand
    unknown: Mask  # its start is undefined, or differs between runs
    breaks_order: bool  # the indices are promised to be sorted, and are not


def _pair(
    step: Step, operand_shape: Sequence[int], indices: Tensor, shape: Sequence[int], sizes: Any
) -> _Pairing:
    """Pair windows with an operand. Without `sizes`, an axis that the windows lack has size 1."""
    window_axes, dropped, indexed, operand_batch, index_batch = step.params["dimension_numbers"]
    kept = [axis for axis in range(len(operand_shape)) if axis not in (*dropped, *operand_batch)]
    window_axis = dict(zip(kept, window_axes))
    batch_axes = [axis for axis in range(len(shape)) if axis not in window_axes]

    def counting(axis: int) -> Array:
        return np.arange(shape[axis]).reshape([-1 if a == axis else 1 for a in range(len(shape))])

    def per_window(x: Array) -> Array:
        return np.expand_dims(x, tuple(window_axes))

    starts = indices.true
    starts = (np.minimum(starts, 2**62) if starts.dtype == np.uint64 else starts).astype(np.int64)
    flat, outside = np.zeros((), np.int64), np.False_
    for axis, length in enumerate(operand_shape):
        place = counting(window_axis[axis]) if axis in window_axis else 0
        if axis in operand_batch:
            place = counting(batch_axes[index_batch[operand_batch.index(axis)]])
        if axis in indexed:
            size = sizes[axis] if sizes else shape[window_axis[axis]] if axis in kept else 1
            start = per_window(starts[..., indexed.index(axis)])
            clamped = np.maximum(np.minimum(start, length - size), 0)
            place, outside = place + clamped, outside | (start < 0) | (start > length - size)
        flat = flat * length + place
    unknown = indices.unknown()
    return _Pairing(
        np.broadcast_to(flat, shape),
        np.broadcast_to(outside, shape),
        None if unknown is None else np.broadcast_to(per_window(unknown.any(axis=-1)), shape),
        step.params["indices_are_sorted"] and not _is_sorted(starts, index_batch),
    )


def _is_sorted(starts: Array, batch_axes: Sequence[int]) -> bool:
    """Tell whether the index vectors of each batch are in lexicographic order."""
    if starts.size == 0:
        return True
    batches = math.prod(starts.shape[axis] for axis in batch_axes)
    rows = np.moveaxis(starts, batch_axes, range(len(batch_axes)))
    steps = np.diff(rows.reshape(batches, -1, starts.shape[-1]), axis=1)
    first_change = np.take_along_axis(steps, (steps != 0).argmax(axis=-1)[..., None], axis=-1)
    return bool((first_change >= 0).all())


def _broken_order(step: Step, pairing: _Pairing) -> bool:
    if pairing.breaks_order and pairing.unknown is None:
        step.note("the indices are promised to be sorted, and are not")
    return pairing.breaks_order


def _gather(step: Step, operand: Tensor, indices: Tensor) -> Tensor:
    pairing = _pair(step, operand.shape, indices, step.shape, step.params["slice_sizes"])
    result = moved(lambda x: x.ravel()[pairing.flat], operand)
    mode, runs, undefined = step.params["mode"].name, result.runs, result.undefined
    if mode != "CLIP" and pairing.outside.any():
        if mode == "FILL_OR_DROP":
            fill = held(step.params["fill_value"], step.eqn.outvars[0].aval)
            runs = np.where(pairing.outside, fill, runs)
            undefined = result.mask() & ~pairing.outside
        elif not any(frame.function_name in _CLAMPING_FUNCTIONS for frame in step.frames()):
            reason = "{} is read out of bounds, against a promise"
            undefined = step.undefine(union(undefined, pairing.unknown), pairing.outside, reason)
    return tensor(runs, undefined, pairing.unknown, _broken_order(step, pairing))


@dataclass(frozen=True)
class _Writes:
    """The updates of a scatter that are not dropped, flattened."""

    targets: Array  # indices into the flattened operand
    updates: Tensor
    counts: Array  # how often each element of the operand is written

    def applied(self, ufunc: Any, x: Array, updates: Array) -> Array:
        result = np.array(x).ravel()
        ufunc.at(result, self.targets, updates)
        return result.reshape(np.shape(x))

    def assigned(self, x: Array, updates: Array) -> Array:
        result = np.array(x).ravel()
        result[self.targets] = updates
        return result.reshape(np.shape(x))

    def reach(self, mask: Array, update_mask: Array) -> Array:
        return self.applied(np.logical_or, mask, update_mask)


def _scatter(ufunc: Any, step: Step, operand: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """Combine the updates into the operand with a ufunc, or overwrite it if `ufunc` is None."""
    pairing = _pair(step, operand.shape, indices, updates.shape, None)
    mode = step.params["mode"].name
    is_kept = ~pairing.outside | (mode == "CLIP" and operand.true.size > 0)
    targets = pairing.flat[is_kept]
    counts = np.bincount(targets, minlength=operand.true.size).reshape(operand.shape)
    writes = _Writes(targets, moved(lambda x: x[is_kept], updates), counts)
    if pairing.unknown is not None or _broken_order(step, pairing):
        return tensor(operand.runs, True)
    if mode == "PROMISE_IN_BOUNDS" and pairing.outside.any():
        reason = "{} of the updates is written out of bounds, against a promise"
        return tensor(operand.runs, step.undefine(None, pairing.outside, reason).any())
    if ufunc is not None:
        result = _combined(step, ufunc, operand, writes)
    elif step.params["update_jaxpr"] is not None:
        result = _transformed(step, operand, writes)
    else:
        result = _overwritten(step, operand, writes)
    if not step.params["unique_indices"]:
        return result
    reason = "{} is written twice, though the indices are promised to be unique"
    return tensor(result.runs, step.undefine(result.undefined, counts > 1, reason))


def _combined(step: Step, ufunc: Any, operand: Tensor, writes: _Writes) -> Tensor:
    updates, terms = writes.updates, 1 + int(writes.counts.max(initial=0))
    if ufunc is np.subtract and updates.is_float:
        ufunc, updates = np.add, Tensor(-updates.runs, updates.undefined)
    operands, untouched = [operand, updates], writes.counts == 0

    def function(x: Array, values: Array) -> Array:
        return writes.applied(ufunc, x, values)

    if ufunc is np.multiply:
        return multiplied(step, function, operands, terms, writes.reach, untouched)
    if ufunc in (np.add, np.subtract):
        return summed(
            step, function, operands, terms, reach=writes.reach, is_serial=True, untouched=untouched
        )
    return tensor(each_run(function, *operands), inherited(operands, writes.reach))


def _overwritten(step: Step, operand: Tensor, writes: _Writes) -> Tensor:
    """Overwrite elements. Any of several writes may win, which matters only if they differ."""
    updates = writes.updates
    result = moved(writes.assigned, operand, updates)
    if writes.counts.max(initial=0) < 2:
        return result
    winners, values = result.runs.reshape(len(result.runs), -1)[:, writes.targets], updates.runs
    lost = ((winners != values) & ((winners == winners) | (values == values))).any(axis=0)
    undefined = union(writes.reach(result.mask(), updates.mask()))
    contested = writes.reach(np.zeros(operand.shape, bool), lost)
    return tensor(result.runs, step.undefine(undefined, contested, "{} is written twice"))


def _transformed(step: Step, operand: Tensor, writes: _Writes) -> Tensor:
    """Apply the function of `scatter_apply` to each element as often as it is indexed."""
    unused = Tensor(np.zeros(1, operand.runs.dtype))

    def once_more(current: Tensor, where: Array) -> Tensor:
        chosen = moved(lambda x: x[where], current)
        (values,) = mapped(step, step.params["update_jaxpr"], [chosen, unused])
        return moved(_Writes(np.flatnonzero(where), values, where).assigned, current, values)

    for done in range(writes.counts.max(initial=0)):
        operand = once_more(operand, writes.counts > done)
    return operand


_COMBINERS = {
    "add": np.add,
    "max": np.maximum,
    "min": np.minimum,
    "mul": np.multiply,
    "sub": np.subtract,
}
RULES: dict[str, Rule] = {
    "gather": _gather,
    "scatter": partial(_scatter, None),
    # Releases of JAX differ in how they spell these.
    **{
        f"scatter{dash}{name}": partial(_scatter, f)
        for name, f in _COMBINERS.items()
        for dash in "-_"
    },
}
