"""Let the graph compute attributes such as shapes, axes and pads, as exported models do."""

from dataclasses import replace

import numpy as np

from tensorhunt.generators.growth import Call, GrowingGraph
from tensorhunt.graphs.errors import require
from tensorhunt.graphs.operators import OPERATORS

Numbers = tuple[int, ...]


def with_computed_attribute(g: GrowingGraph, op: str, call: Call) -> Call:
    """Replace one of the call's integer vector attributes, if it has any, by a computed value."""
    statics = (s for s in OPERATORS[op].static.values() if s.dtype == "int64" and not s.scalar)
    names = [static.name for static in statics if call.attrs.get(static.name)]
    if not names:
        return call
    name = g.rng.choice(names)
    return replace(call, wires={name: computed_vector(g, call.attrs[name])})


def computed_vector(g: GrowingGraph, numbers: Numbers) -> str:
    """Add nodes that compute these numbers as an int64 vector, and return it."""
    return g.rng.choice([_cast, _reshaped, _summed, _from_shapes])(g, numbers)


def _leaf(g: GrowingGraph, numbers: object, dtype: str = "int64") -> str:
    return g.leaf_of(np.array(numbers, dtype), constant=0.5)


def _cast(g: GrowingGraph, numbers: Numbers) -> str:
    require(max(map(abs, numbers)) < 2**31, "too large for int32")
    return g.add("Cast", _leaf(g, numbers, "int32"), to="int64")


def _reshaped(g: GrowingGraph, numbers: Numbers) -> str:
    row = _leaf(g, [numbers])
    if g.chance(0.3):
        return g.add("Squeeze", row, axes=(0,))
    return g.add("Reshape", row, shape=(g.rng.choice([-1, len(numbers)]),))


def _summed(g: GrowingGraph, numbers: Numbers) -> str:
    return g.add("Add", _leaf(g, [number - 1 for number in numbers]), _leaf(g, 1))


def _from_shapes(g: GrowingGraph, numbers: Numbers) -> str:
    """Read each number from the shape of a tensor that has such a dimension, if there is one."""
    parts = []
    for number in numbers:
        source = g.find_value(lambda type_, size=number: size in type_.shape)  # type: ignore[misc]
        if source is None or g.chance(0.2):
            parts.append(g.constant(np.array([number], "int64")))
            continue
        shape, axis = g.add("Shape", source), g.types[source].shape.index(number)
        if g.chance(0.3):
            parts.append(g.add("Slice", shape, starts=(axis,), ends=(axis + 1,)))
        else:
            size = g.add("Gather", shape, g.constant(np.array(axis, "int64")))
            parts.append(g.add("Unsqueeze", size, axes=(0,)))
    return g.add("Concat", *parts, axis=0)
