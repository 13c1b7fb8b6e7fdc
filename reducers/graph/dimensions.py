"""Passes that shrink a graph's dimensions and ranks.

They guess how attributes must change to match. A wrong guess is an invalid graph and is never run.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tensorhunt.graphs.case import Case
from tensorhunt.graphs.errors import InvalidNode
from tensorhunt.graphs.node import Node
from tensorhunt.graphs.tensors import Array
from tensorhunt.reducers.graph.edits import edit, editable_leaves
from tensorhunt.reducers.search import Edit

_SHAPE_ATTRS = ("shape", "sizes")
_PER_AXIS_ATTRS = (*_SHAPE_ATTRS, "scales", "repeats", "kernel_shape", "strides", "dilations")


def shrink_dimensions(case: Case) -> Iterator[Edit[Case]]:
    """Shrink all dimensions of one size together, since they are often tied; then each alone."""
    values = editable_leaves(case)
    yield _shrink(None, None, 1, False)
    sizes = sorted({n for value in values.values() for n in value.shape}, reverse=True)
    axes = [(n, (name, i)) for name, value in values.items() for i, n in enumerate(value.shape)]
    for size, only in [*((size, None) for size in sizes), *axes]:
        for new in sorted({1, 2, size // 2, size - size // 4, size - 1}):
            if 0 < new < size:
                yield from (_shrink(size, only, new, from_end) for from_end in (False, True))


@edit
def _shrink(
    case: Case, size: int | None, only: tuple[str, int] | None, new: int, from_end: bool
) -> Case:
    """Crop the axes of length `size` (None: any) to `new`; `only` picks one leaf and axis."""

    def cropped(name: str, value: Array) -> Array:
        kept = slice(-new, None) if from_end else slice(new)
        chosen = (
            size in (n, None) and only in (None, (name, i)) for i, n in enumerate(value.shape)
        )
        return np.array(value[tuple(kept if yes else slice(None) for yes in chosen)])

    def with_cropped_shapes(node: Node) -> Node:
        attrs = dict(node.attrs)
        for key in (key for key in _SHAPE_ATTRS if key in attrs and key not in node.wires):
            attrs[key] = tuple(new if n > 0 and size in (n, None) else n for n in attrs[key])
        return replace(node, attrs=attrs)

    values = {name: cropped(name, value) for name, value in editable_leaves(case).items()}
    try:
        return case.with_leaves(values, with_cropped_shapes)
    except InvalidNode:
        return case.with_leaves(values, _loosen_reshape)


def _loosen_reshape(node: Node) -> Node:
    """Give a Reshape the shape (1, ..., 1, -1), which fits any number of elements."""
    if node.op != "Reshape" or node.wires or node.opaque:
        return node
    return replace(node, attrs={"shape": (*(1,) * (len(node.attrs["shape"]) - 1), -1)})


def drop_axes(case: Case) -> Iterator[Edit[Case]]:
    """Remove an axis of size 1, counted from the end: from all leaves, then from each alone."""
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
    if not values:
        return None
    return case.with_leaves(values, lambda node: node if only else _without_axis(case, node, axis))


def _without_axis(case: Case, node: Node, axis: int) -> Node:
    """Update a node's attributes for a first operand that loses `axis`, which is negative."""
    if node.opaque or node.wires or not node.operands:
        return node
    rank = case.graph.types[node.operands[0]].rank
    if (gone := rank + axis) < 0:
        return node

    def renumbered(index: int) -> int:
        if index < axis:
            return index + 1
        return index - 1 if index > gone else index

    attrs = dict(node.attrs)
    for key, value in node.attrs.items():
        if key == "axis":
            attrs[key] = renumbered(value)
        elif key == "perm" or (key == "axes" and node.op.startswith("Reduce")):
            attrs[key] = tuple(renumbered(i) for i in value if i % rank != gone)
        elif key == "axes":
            attrs[key] = tuple(map(renumbered, value))
        elif key in (*_PER_AXIS_ATTRS, "pads") and value:
            axes = len(value) // 2 if key == "pads" else len(value)
            attrs[key] = tuple(v for i, v in enumerate(value) if i % axes != axes + axis)
    return replace(node, attrs=attrs)
