"""Name the results of a function that no comparison has looked at, and say what to do."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from graphs.bounds import Bounds
from graphs.bounds.ranges import DECIDED_WIDTH

_MOST_NAMED = 3
_UNREAD = "no content that can be read; return the tensors themselves"
_FREE = "no defined value; remove the cause, as by turning dropout off"
_WIDE = "a range too wide to show a fault; try other inputs or a wider dtype"


def unjudged_results(
    entries: Mapping[str, Mapping[str, Any]], ranges: Mapping[str, Bounds]
) -> list[str]:
    """Return a sentence for each reason. Gradients and written arguments are results too."""
    names: dict[str, list[str]] = defaultdict(list)
    undecided = {name: b for name, b in ranges.items() if b.lo.size and not b.decided.any()}
    scale = _typical_size(ranges) if undecided else 0
    for name, entry in entries.items():
        if entry.get("is_unread") and entry["role"] == "result":
            names[_UNREAD].append(f"{name} ({entry['text']})")
        elif name in undecided and _is_computed(entry) and not _is_zero(undecided[name], scale):
            names[_FREE if undecided[name].free.all() else _WIDE].append(name)
    return [f"{_listed(subjects)} {reason}" for reason, subjects in names.items()]


def _is_computed(entry: Mapping[str, Any]) -> bool:
    """Leave out a number that the function keeps on the side, such as the time that it took."""
    return bool(entry["is_tensor"] or entry["role"] == "result")


def _typical_size(ranges: Mapping[str, Bounds]) -> float:
    """Return the median size of the floats that are decided and not 0, tensor by tensor."""
    sizes = (np.asarray(b.magnitude)[b.decided] for b in ranges.values() if b.is_float)
    medians = [np.median(size[size > 0]) for size in sizes if size.any()]
    return float(np.median(medians)) if medians else 0


def _is_zero(bounds: Bounds, scale: float) -> bool:
    """Tell whether a tensor is 0 but for rounding, as the gradient of a bias before a norm is.

    None of it is decided, since it has no size of its own. Beside the other results it is narrow.
    """
    if not bounds.is_float:
        return False
    is_narrow = ~bounds.free & (bounds.hi - bounds.lo <= DECIDED_WIDTH * scale)
    return bool(np.any(is_narrow & (bounds.lo <= 0) & (bounds.hi >= 0)))


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return f"{', '.join(names[:_MOST_NAMED])}{more} {'has' if len(names) == 1 else 'have'}"
