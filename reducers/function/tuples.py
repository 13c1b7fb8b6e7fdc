"""Edits that shorten several tuples at once, because their lengths must agree.

JAX has such tuples for the state of a loop, and for the starts, sizes and amounts of each axis.
"""

import ast
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from tensorhunt.reducers.function.draft import Draft
from tensorhunt.reducers.script.tree import key, with_fields
from tensorhunt.reducers.search import Edit


def drop_state_members(draft: Draft) -> Iterator[Edit[Draft]]:
    """Drop one member from all tuples of variables that have the same length."""
    for length in sorted({len(node.elts) for node in _tuples(draft) if _is_stored(node)} - {1}):
        for position in reversed(range(length)):
            yield partial(_without_member, length, position)


def drop_axes(draft: Draft) -> Iterator[Edit[Draft]]:
    """Drop one axis from all arrays of a rank, and from all tuples of that length."""
    if draft.like.framework == "jax":
        for rank in sorted({len(node.value.shape) for node in draft.literals} - {0, 1}):
            for axis in reversed(range(rank)):
                yield partial(_without_axis, rank, axis)


def _tuples(draft: Draft) -> list[ast.Tuple]:
    """List the tuples in `f`, but not the one that it returns."""
    if not (f := draft.definition("f")):
        return []
    returned = getattr(f.body[-1], "value", None)
    return [node for node in ast.walk(f) if isinstance(node, ast.Tuple) and node is not returned]


def _is_stored(node: ast.Tuple) -> bool:
    return isinstance(node.ctx, ast.Store)


def _without_member(length: int, position: int, draft: Draft) -> Draft | None:
    alike = (node for node in _tuples(draft) if len(node.elts) == length)
    chosen = (node for node in alike if any(isinstance(part, ast.Name) for part in node.elts))
    return draft.edited({key(node): partial(_shortened, position) for node in chosen})


def _without_axis(rank: int, axis: int, draft: Draft) -> Draft | None:
    def cut(node: Any) -> Any:
        before, after = node.value.shape[:axis], node.value.shape[axis + 1 :]
        thin = node.value.with_shape((*before, 1, *after))
        return with_fields(node, value=thin.with_shape((*before, *after)))

    arrays = (node for node in draft.literals if len(node.value.shape) == rank and node.value.size)
    alike = (node for node in _tuples(draft) if len(node.elts) == rank and not _is_stored(node))
    changes = {key(node): partial(_shortened, axis) for node in alike}
    return draft.edited({**changes, **dict.fromkeys(map(key, arrays), cut)})


def _shortened(position: int, node: ast.Tuple) -> ast.Tuple:
    """Drop a member. From a permutation, drop the axis with that number, and number the rest."""
    parts: Sequence[Any] = node.elts
    if {getattr(part, "value", None) for part in parts} == set(range(len(parts))):
        kept = (part for part in parts if part.value != position)
        elts = [with_fields(part, value=part.value - (part.value > position)) for part in kept]
        return with_fields(node, elts=elts)
    return with_fields(node, elts=[*parts[:position], *parts[position + 1 :]])
