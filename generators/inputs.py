"""Choose inputs for a finished graph so that as much as possible of its output is decided."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from random import Random

import numpy as np

from generators.values import TAME, Style, Values
from graphs.case import Case
from graphs.errors import MayTrap
from graphs.reference import evaluate
from graphs.tensors import Array, TensorType

GOOD_ENOUGH = 0.95


def decided_share(case: Case) -> float:
    """The mean over the outputs of the share of decided elements; -1 if the case may trap."""
    try:
        bounds = evaluate(case)
    except MayTrap:
        return -1
    masks = [bounds[name].decided for name in case.graph.outputs]
    return float(np.mean([mask.mean() if mask.size else 1 for mask in masks]))


def refed(case: Case, rng: Random) -> Iterator[Case]:
    """The case with other inputs, without end. Some keep its integers, which may be indices."""
    values = Values(rng)
    while case.inputs:
        keep = rng.random() < 0.3
        inputs = {
            name: old if keep and old.dtype.kind == "i" else values.draw(TensorType.of(old))
            for name, old in case.inputs.items()
        }
        yield replace(case, inputs=inputs)


def best_fed(
    make: Callable[[dict[str, Array]], Case],
    types: Mapping[str, TensorType],
    rng: Random,
    attempts: int = 8,
) -> Case:
    """Call `make` with several sets of values: mixed styles first, then one style throughout.

    Nothing tells us when an extreme value overflows in an opaque node, so it gets tame ones only.
    """
    values = Values(rng)
    styles: list[Style | None] = [None, *TAME, *[None] * attempts]
    best, best_share = None, -2.0
    for style in styles[:attempts]:
        case = make({name: values.draw(type_, style) for name, type_ in types.items()})
        if style is None and any(node.opaque for node in case.graph.nodes):
            continue
        share = decided_share(case)
        if share > best_share:
            best, best_share = case, share
        if share >= GOOD_ENOUGH:
            break
    assert best is not None
    return best
