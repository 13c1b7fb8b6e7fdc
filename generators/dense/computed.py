"""Attributes that the graph computes, as exporters leave them: shapes, axes, pads and the like."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from generators.growth import Call, Growth
from graphs.errors import require
from graphs.operators import OPERATORS

Numbers = tuple[int, ...]


def with_computed_attribute(g: Growth, op: str, call: Call) -> Call:
    statics = (s for s in OPERATORS[op].static.values() if s.dtype == "int64" and not s.scalar)
    names = [static.name for static in statics if call.attrs.get(static.name)]
    if not names:
        return call
    name = g.rng.choice(names)
    return replace(call, wires={name: computed(g, call.attrs[name])})


def computed(g: Growth, numbers: Numbers) -> str:
    """An int64 vector that comes to these numbers."""
    return g.rng.choice(_WAYS)(g, numbers)


def _leaf(g: Growth, numbers: object, dtype: str = "int64") -> str:
    return g.given(np.array(numbers, dtype), constant=0.5)


def _cast(g: Growth, numbers: Numbers) -> str:
    require(max(map(abs, numbers)) < 2**31, "too large for int32")
    return g.put("Cast", _leaf(g, numbers, "int32"), to="int64")


def _reshaped(g: Growth, numbers: Numbers) -> str:
    row = _leaf(g, [numbers])
    if g.chance(0.3):
        return g.put("Squeeze", row, axes=(0,))
    return g.put("Reshape", row, shape=(g.rng.choice([-1, len(numbers)]),))


def _summed(g: Growth, numbers: Numbers) -> str:
    return g.put("Add", _leaf(g, [number - 1 for number in numbers]), _leaf(g, 1))


def _from_shapes(g: Growth, numbers: Numbers) -> str:
    """Each number is a dimension of some tensor where one has it."""
    parts = []
    for number in numbers:
        source = g.existing(lambda type_, size=number: size in type_.shape)  # type: ignore[misc]
        if source is None or g.chance(0.2):
            parts.append(g.constant(np.array([number], "int64")))
            continue
        shape, axis = g.put("Shape", source), g.types[source].shape.index(number)
        if g.chance(0.3):
            parts.append(g.put("Slice", shape, starts=(axis,), ends=(axis + 1,)))
        else:
            size = g.put("Gather", shape, g.constant(np.array(axis, "int64")))
            parts.append(g.put("Unsqueeze", size, axes=(0,)))
    return g.put("Concat", *parts, axis=0)


_WAYS: tuple[Callable[[Growth, Numbers], str], ...] = (_cast, _reshaped, _summed, _from_shapes)
