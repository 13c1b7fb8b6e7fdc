"""Passes that shrink dimensions and ranks.

They guess at how attributes should follow. A wrong guess is an invalid graph, which costs no run.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from graphs.case import Case
from graphs.errors import InvalidNode
from graphs.graph import Node
from graphs.tensors import Array, TensorType
from reducers.graph.edits import edit, editable_leaves, with_leaves
from reducers.search import Edit

_SHAPES = ("shape", "sizes")
_PER_AXIS = (*_SHAPES, "scales", "repeats")


def shrink_dimensions(case: Case) -> Iterator[Edit[Case]]:
    """First all dimensions of one size together, since they are often tied; then each alone."""
    values = editable_leaves(case)
    yield _shrink(None, None, 1, False)
    for size in sorted({n for value in values.values() for n in value.shape}, reverse=True):
        yield from (_shrink(size, None, *how) for how in _smaller(size))
    for name, value in values.items():
        for axis, size in enumerate(value.shape):
            yield from (_shrink(size, (name, axis), *how) for how in _smaller(size))


def _smaller(size: int) -> Iterator[tuple[int, bool]]:
    """New sizes, and whether the end is kept and not the start."""
    for new in sorted({1, 2, size // 2, size - size // 4, size - 1}):
        if 0 < new < size:
            yield from ((new, False), (new, True))


@edit
def _shrink(
    case: Case, size: int | None, only: tuple[str, int] | None, new: int, from_end: bool
) -> Case:
    def cropped(name: str, value: Array) -> Array:
        kept = slice(-new, None) if from_end else slice(new)
        chosen = (
            size in (n, None) and only in (None, (name, i)) for i, n in enumerate(value.shape)
        )
        return np.array(value[tuple(kept if yes else slice(None) for yes in chosen)])

    def followed(node: Node) -> Node:
        sized = {k: v for k, v in node.attrs.items() if k in _SHAPES and k not in node.wires}
        attrs = {
            k: tuple(new if n > 0 and size in (n, None) else n for n in v) for k, v in sized.items()
        }
        return replace(node, attrs={**node.attrs, **attrs})

    values = {name: cropped(name, value) for name, value in editable_leaves(case).items()}
    try:
        return with_leaves(case, values, followed)
    except InvalidNode:
        return with_leaves(case, values, _reshaping_loosely)


def _reshaping_loosely(node: Node) -> Node:
    if node.op != "Reshape" or node.wires or node.opaque:
        return node
    return replace(node, attrs={"shape": (*(1,) * (len(node.attrs["shape"]) - 1), -1)})


def drop_axes(case: Case) -> Iterator[Edit[Case]]:
    """Remove an axis of size 1, counted from the end: everywhere, then in one tensor."""
    values = editable_leaves(case)
    for axis in range(-max((value.ndim for value in values.values()), default=0), 0):
        yield _drop_axis(axis, None)
    for name, value in values.items():
        yield from (_drop_axis(axis, name) for axis in range(-value.ndim, 0))


@edit
def _drop_axis(case: Case, axis: int, only: str | None) -> Case | None:
    values = {
        name: value.squeeze(axis)
        for name, value in editable_leaves(case).items()
        if only in (None, name) and value.shape[axis:][:1] == (1,) and value.ndim >= -axis
    }

    def followed(node: Node) -> Node:
        if only or node.opaque or node.wires or not node.operands:
            return node
        return _without_axis(node, case.graph.types[node.operands[0]], axis)

    return with_leaves(case, values, followed) if values else None


def _without_axis(node: Node, operand: TensorType, axis: int) -> Node:
    rank, gone = operand.rank, operand.rank + axis
    if gone < 0:
        return node

    def renumbered(index: int) -> int:
        return index - (index > gone) if index >= 0 else index + (index < axis)

    def dropped(values: tuple[Any, ...], length: int) -> tuple[Any, ...]:
        return tuple(v for i, v in enumerate(values) if i % length != length + axis)

    attrs = dict(node.attrs)
    for key, value in node.attrs.items():
        if key == "axis":
            attrs[key] = renumbered(value)
        elif key == "perm" or (key == "axes" and node.op.startswith("Reduce")):
            attrs[key] = tuple(renumbered(i) for i in value if i % rank != gone)
        elif key == "axes":
            attrs[key] = tuple(map(renumbered, value))
        elif key in (*_PER_AXIS, "kernel_shape", "strides", "dilations") and value:
            attrs[key] = dropped(value, len(value))
        elif key == "pads" and value:
            attrs[key] = dropped(value, len(value) // 2)
    return replace(node, attrs=attrs)
