"""Choose inputs for a finished graph so that as much as possible of its output is decided."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from random import Random

import numpy as np

from tensorhunt.generators.values import MODERATE_MIX, Values
from tensorhunt.graphs.case import Case
from tensorhunt.graphs.errors import MayTrap
from tensorhunt.graphs.reference import evaluate
from tensorhunt.graphs.tensors import FLOATS, Array, TensorType, dtype_of

_ENOUGH_DECIDED = 0.95
_LARGE = 2**20  # elements, in all of a model's values
_ATTEMPTS = (None, *MODERATE_MIX, None, None, None)  # None: each tensor gets its own distribution


def decided_share(case: Case) -> float:
    """Return the mean share of decided elements in an output, or -1 if the case may trap."""
    try:
        bounds = evaluate(case, outputs_only=True)
    except MayTrap:
        return -1
    masks = [bounds[name].decided for name in case.graph.outputs]
    return float(np.mean([mask.mean() if mask.size else 1 for mask in masks]))


def with_new_inputs(case: Case, rng: Random) -> Iterator[Case]:
    """Yield the case with new inputs, endlessly. Some keep their integers, which may be indices."""
    values = Values(rng)
    while case.inputs:
        keep_ints = rng.random() < 0.3
        inputs = {
            name: old if keep_ints and old.dtype.kind == "i" else values.draw(TensorType.of(old))
            for name, old in case.inputs.items()
        }
        yield replace(case, inputs=inputs)


def _hides_faults(values: Array) -> bool:
    """Tell whether an input is all zeros or one value throughout, so that its order cannot show."""
    is_number = values.dtype.kind in "fiu" or dtype_of(values) in FLOATS
    is_uniform = is_number and values.size > 0 and bool((values == values.flat[0]).all())
    return is_uniform and (values.size > 1 or not values.any())


def with_best_inputs(
    make: Callable[[dict[str, Array]], Case], types: Mapping[str, TensorType], rng: Random
) -> Case:
    """Call `make` with several sets of values, and return the case whose outputs are most decided.

    Overflow inside an opaque node cannot be detected, so a graph with one gets moderate values. So
    does a large model, of which nothing is decided whole: it takes the first that cannot trap.
    """
    values = Values(rng)
    best, best_share = None, -2.0
    needs_moderation = False
    for distribution in _ATTEMPTS:
        if distribution is None and needs_moderation:
            continue
        case = make({name: values.draw(type_, distribution) for name, type_ in types.items()})
        is_large = sum(type_.size for type_ in case.graph.types.values()) > _LARGE
        needs_moderation = is_large or bool(case.graph.opaque_nodes)
        if distribution is None and needs_moderation:
            continue
        share = decided_share(case)
        if case.origin == "user" and any(map(_hides_faults, case.inputs.values())):
            share = min(share, share / 2)
        if share > best_share:
            best, best_share = case, share
        if share >= _ENOUGH_DECIDED or (is_large and share >= 0):
            break
    assert best is not None
    return best
