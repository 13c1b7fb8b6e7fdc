"""Recognize the results of OpenVINO's CPU plug-in holding integers in another type.

All its operators do so alike, so each of these faults is one bug, whichever operator shows it.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial

import numpy as np

from tensorhunt.graphs.bounds import Bounds
from tensorhunt.graphs.case import Case
from tensorhunt.graphs.editing.retyping import retyped
from tensorhunt.graphs.errors import InvalidNode, MayTrap
from tensorhunt.graphs.reference import evaluate
from tensorhunt.graphs.tensors import Array, dtype_of

_FLOAT32_ERROR = 2.0**-22  # of the result, after a few roundings


def _rounded(case: Case, output: str, actual: Array, expected: Bounds) -> Array:
    """Mark the elements of int32 that are too large for float32, and off by its rounding."""
    if expected.dtype != "int32":
        return np.zeros(expected.shape, bool)
    size = abs(expected.lo.astype(np.float64))
    # The largest int32 rounds up to 2^31 and comes back as the lowest. The subtraction wraps too.
    error = abs(np.subtract(actual, expected.lo).astype(np.float64))
    return np.asarray((size > 2**24) & (error <= _FLOAT32_ERROR * size))


def _wrapped(dtype: str, case: Case, output: str, actual: Array, expected: Bounds) -> Array:
    """Mark the elements that change if a narrow dtype is replaced by a wide one."""
    changed = np.zeros(expected.shape, bool)
    narrow = {name: value for name, value in case.leaves.items() if dtype_of(value) == dtype}
    for wide in ("int32", "uint32"):
        with suppress(InvalidNode, MayTrap):
            leaves = {name: value.astype(wide) for name, value in narrow.items()}
            widened = case.with_leaves(leaves, partial(retyped, dtypes={dtype: wide}))
            changed |= evaluate(widened, outputs_only=True)[output].lo != expected.lo
    return changed


WIDENINGS: Mapping[str, Callable[..., Array]] = {
    "int32 is rounded to float32": _rounded,
    "uint8 does not wrap around": partial(_wrapped, "uint8"),
    "uint16 does not wrap around": partial(_wrapped, "uint16"),
}
