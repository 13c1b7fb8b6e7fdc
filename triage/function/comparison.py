"""Hold what was observed of a compiled function against its reference."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from tensorhunt.graphs.bounds import Bounds
from tensorhunt.graphs.bounds.ranges import DECIDED_WIDTH
from tensorhunt.graphs.tensors import FLOATS
from tensorhunt.triage.oracle.comparison import outside
from tensorhunt.triage.oracle.verdicts import Kind, Verdict, wrong_values

Entry = Mapping[str, Any]
Entries = Mapping[str, Entry]

# The aspect that a verdict names is the first of these in which something is wrong.
_ASPECTS = ("exception", "structure", "dtype", "shape", "value", "effect", "gradient", "aliasing")
_COMPONENTS = {"complex32": "float16", "complex64": "float32", "complex128": "float64"}
_MOST_KEPT, _MOST_ELEMENTS = 4, 256  # observations, and elements of each, that a reproducer checks
_MOST_NAMED = 3
_UNREAD = "no content that can be read; return the tensors themselves"
_FREE = "no defined value; remove what makes it so, such as a dropout, or leave it out"
_WIDE = "a range too wide to show a fault; try other inputs or a wider dtype"


def compare(observed: Entries, expected: Entries) -> Verdict:
    """Judge the observations. Those that the reference does not have are not judged."""
    with np.errstate(all="ignore"):
        mismatches = list(_mismatches(observed, expected))
        touched = {name: entry for name, entry in expected.items() if not entry["untouched"]}
        ranges = {name: bounds_of(entry) for name, entry in touched.items() if "lo" in entry}
        decided, elements = _count_decided(ranges.values())
        if not mismatches:
            kind = Kind.OK if _is_conclusive(touched, ranges) else Kind.UNDECIDED
            unjudged = _unjudged_results(touched, ranges)
            detail = "; ".join([f"{decided:,} of {elements:,} elements decided", *unjudged])
            return Verdict(kind, detail, decided=decided, elements=elements, unjudged=unjudged)
    mismatches.sort(key=lambda v: (v.kind.rank, v.is_marginal, _ASPECTS.index(v.aspect)))
    names = tuple(verdict.mismatched[0] for verdict in mismatches)
    kept = {name: _demands(observed.get(name), expected[name]) for name in names[:_MOST_KEPT]}
    return replace(
        mismatches[0],
        mismatched=names,
        details=tuple(verdict.detail for verdict in mismatches),
        decided=decided,
        elements=elements,
        demands=json.dumps(kept),
    )


def bounds_of(entry: Entry) -> Bounds:
    lo, hi, free = entry["lo"], entry["hi"], entry["free"]
    dtype = lo.dtype.name
    if lo.dtype.kind == "f":
        dtype = _COMPONENTS.get(entry["dtype"], entry["dtype"])
        lo, dtype = lo.astype(np.float64), dtype if dtype in FLOATS else "bfloat16"
    free = np.zeros(lo.shape, bool) if free is None else free
    return Bounds(dtype, lo, lo if hi is None else hi, free)


def _count_decided(ranges: Collection[Bounds]) -> tuple[int, int]:
    """Count the elements that are decided, and all elements."""
    decided = sum(int(np.count_nonzero(bounds.decided)) for bounds in ranges)
    return decided, sum(bounds.lo.size for bounds in ranges)


def _is_conclusive(touched: Entries, ranges: Mapping[str, Bounds]) -> bool:
    """Whether a pass means something. A counter that is right does not vouch for a free result."""

    def count(*roles: str) -> tuple[int, int]:
        return _count_decided([b for name, b in ranges.items() if touched[name]["role"] in roles])

    if count("result")[1]:
        return bool(count("result", "gradient")[0])
    decided, elements = _count_decided(ranges.values())
    if elements:
        return bool(decided)
    return any(e.get("is_value") or "lo" in e or e["role"] == "effect" for e in touched.values())


def _unjudged_results(entries: Entries, ranges: Mapping[str, Bounds]) -> list[str]:
    """Name the results, gradients and written arguments that are not judged, and say why."""
    names: dict[str, list[str]] = defaultdict(list)
    undecided = {name: b for name, b in ranges.items() if b.lo.size and not b.decided.any()}
    scale = _typical_size(ranges) if undecided else 0
    for name, entry in entries.items():
        if entry.get("is_unread") and entry["role"] == "result":
            names[_UNREAD].append(f"{name} ({entry['text']})")
        elif name in undecided and _is_computed(entry) and not _is_zero(undecided[name], scale):
            names[_FREE if undecided[name].free.all() else _WIDE].append(name)
    return [f"{_listed(subjects)} {reason}" for reason, subjects in names.items()]


def _is_computed(entry: Entry) -> bool:
    """Leave out a number that the function keeps on the side, such as the time that it took."""
    return bool(entry["is_tensor"] or entry["role"] == "result")


def _typical_size(ranges: Mapping[str, Bounds]) -> float:
    """Return the median size of the floats that are decided and not 0, tensor by tensor."""
    sizes = (np.asarray(b.magnitude)[b.decided] for b in ranges.values() if b.is_float)
    usable = (size[np.isfinite(size) & (size > 0)] for size in sizes)
    medians = [np.median(size) for size in usable if size.size]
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


def _mismatches(observed: Entries, expected: Entries) -> Iterator[Verdict]:
    for name, wanted in expected.items():
        actual = observed.get(name, {"text": "missing"})
        if actual["text"] != wanted["text"]:
            detail = f"{name} is {actual['text']}, expected {wanted['text']}"
            if wanted["role"] == "exception":
                detail = f"{name} returns, though uncompiled it raises {wanted['message']:.200}"
            verdict = Verdict(
                Kind.WRONG, detail, mismatched=(name,), aspect=_aspect(actual, wanted)
            )
            more = not {*actual.get("sharing", ())} <= {*wanted.get("sharing", ())}
            yield replace(verdict, shares_more=more)
        elif "lo" in wanted and (off := wrong_values(name, actual["values"], bounds_of(wanted))):
            aspect = "gradient" if wanted["role"] == "gradient" else "value"
            yield replace(off, mismatched=(name,), aspect=aspect)


def _aspect(actual: Entry, wanted: Entry) -> str:
    if "shape" in actual and "shape" in wanted:
        return "dtype" if actual["shape"] == wanted["shape"] else "shape"
    return "structure" if wanted["role"] in ("result", "gradient") else str(wanted["role"])


def _demands(actual: Entry | None, wanted: Entry) -> dict[str, Any]:
    """Keep what a reproducer needs of one observation: its text, and its wrong elements first."""
    texts = {"text": wanted["text"], "seen": actual["text"] if actual else "missing"}
    if "lo" not in wanted:
        return texts
    bounds = bounds_of(wanted)
    urgency = np.asarray(~bounds.free, int)
    if actual and actual["text"] == wanted["text"]:
        urgency = urgency + outside(actual["values"], bounds.lo, bounds.hi, bounds.free)
    order = np.argsort(-urgency, axis=None, kind="stable")[:_MOST_ELEMENTS]
    at = order[np.ravel(urgency)[order] > 0]
    ends = {"lo": bounds.lo.ravel()[at].tolist(), "hi": bounds.hi.ravel()[at].tolist()}
    return {**texts, "at": at.tolist(), **ends}
