"""Builds the edits that graph passes propose, and rebuilds a case around a change."""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec

from tensorhunt.graphs.case import Case
from tensorhunt.graphs.errors import InvalidNode, MayTrap
from tensorhunt.graphs.node import Node
from tensorhunt.graphs.tensors import Array
from tensorhunt.reducers.search import Edit

P = ParamSpec("P")


def edit(change: Callable[Concatenate[Case, P], Case | None]) -> Callable[P, Edit[Case]]:
    """Turn `change(case, ...)` into a factory of edits, which give None for an invalid graph.

    An edit may be applied to a later case than it was proposed for, so it finds its target by name.
    """

    @wraps(change)
    def make(*args: P.args, **kwargs: P.kwargs) -> Edit[Case]:
        def apply(case: Case) -> Case | None:
            try:
                return change(case, *args, **kwargs)
            except (InvalidNode, MayTrap):
                return None

        return apply

    return make


def editable_leaves(case: Case) -> dict[str, Array]:
    """Select the leaves that feed no shape and no opaque node, whose type could not be updated."""
    fixed = case.inputs.keys() - case.graph.inputs  # a user's model may ignore an input
    for node in reversed(case.graph.nodes):
        fixed.update(node.wires.values())
        if node.opaque or not fixed.isdisjoint(node.outputs):
            fixed.update(node.operands)
    return {name: value for name, value in case.leaves.items() if name not in fixed}


def with_node(case: Case, new: Node) -> Case:
    return case.edited(nodes=[new if node.id == new.id else node for node in case.graph.nodes])
