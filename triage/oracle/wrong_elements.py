"""Describe which elements are wrong. Their pattern often gives the faulty loop away."""

from collections.abc import Iterator

import numpy as np

from tensorhunt.graphs.bounds import Bounds
from tensorhunt.graphs.tensors import Array
from tensorhunt.triage.oracle.comparison import outside

_POSITIONS = 4


def describe(actual: Array, bounds: Bounds) -> list[str]:
    """Make short statements about the wrong elements. `actual` has the bounds' shape."""
    bad = np.asarray(outside(actual, bounds.lo, bounds.hi, bounds.free))
    count = int(np.count_nonzero(bad))
    if not count:
        return []
    found = [f"{count:,} of {bad.size:,} elements are wrong ({count / bad.size:.0%})"]
    if count < bad.size:
        shown = ", ".join(str(index.tolist()) for index in np.argwhere(bad)[:_POSITIONS])
        found.append(f"at {shown}{', ...' if count > _POSITIONS else ''}")
        found += _layout(bad)
    values = np.unique(np.asarray(actual)[bad])
    if count > 1 and values.size == 1:
        found.append(f"all of them are {values[0]}")
    elif count > 1 and _is_permutation(actual, bounds):
        found.append("they are the right values in other places")
    return found


def _layout(bad: Array) -> Iterator[str]:
    along = {
        axis: _regularity(np.moveaxis(bad, axis, 0).reshape(size, -1).any(1))
        for axis, size in enumerate(bad.shape)
    }
    yield from (f"along axis {axis}, {how}" for axis, how in along.items() if how)
    if not any(along.values()) and (how := _regularity(bad.ravel())):
        yield f"in memory order, {how}"


def _regularity(wrong: Array) -> str:
    indices, size = np.flatnonzero(wrong), len(wrong)
    first, last = indices[0], indices[-1]
    if len(indices) == size:
        return ""
    if last - first + 1 == len(indices):
        span = f"index {first}" if first == last else f"indices {first} to {last}"
        return f"only {'the tail: ' if last == size - 1 else ''}{span} of {size}"
    for period in range(2, min(size // 2, 256) + 1):
        if np.array_equal(wrong[period:], wrong[:-period]):
            offsets = np.flatnonzero(wrong[:period])
            if len(offsets) > 1 and offsets[-1] - offsets[0] + 1 == len(offsets):
                return f"blocks of {len(offsets)} with period {period}, from index {first}"
            return f"period {period}, at offsets {offsets.tolist()}"
    return ""


def _is_permutation(actual: Array, bounds: Bounds) -> bool:
    lo, hi, values = (np.sort(array, axis=None) for array in (bounds.lo, bounds.hi, actual))
    return not bounds.free.any() and bool(np.all((lo <= values) & (values <= hi)))
