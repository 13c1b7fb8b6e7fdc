"""Builds the edits that graph passes propose, and rebuilds a case around a change."""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec

from tensorhunt.graphs.case import Case
from tensorhunt.graphs.errors import InvalidNode, MayTrap
from tensorhunt.graphs.graph import Graph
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
    graph = case.graph
    ignored = case.inputs.keys() - graph.inputs  # a user's model may ignore an input
    fixed = ignored | behind_attributes(graph) | graph.above(node.id for node in graph.opaque_nodes)
    return {name: value for name, value in case.leaves.items() if name not in fixed}


def behind_attributes(graph: Graph) -> set[str]:
    """Name the values from which attributes are computed. The nodes' types rely on them."""
    return graph.above(name for node in graph.nodes for name in node.wires.values())
