"""What the passes share: edits that may not apply, and rebuilding a case around a change."""

from collections.abc import Callable, Mapping
from functools import wraps
from typing import Concatenate, ParamSpec

from graphs.case import Case
from graphs.errors import InvalidNode, MayTrap
from graphs.graph import Node
from graphs.tensors import Array
from reducers.search import Edit

P = ParamSpec("P")


def edit(change: Callable[Concatenate[Case, P], Case | None]) -> Callable[P, Edit[Case]]:
    """Turn `change(case, ...)` into a maker of edits. An invalid result is no result.

    An edit may meet a later case than it was proposed for, and must then find its target by name.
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


def leaves(case: Case) -> dict[str, Array]:
    return {name: case.inputs[name] for name in case.graph.inputs} | dict(case.graph.constants)


def editable_leaves(case: Case) -> dict[str, Array]:
    """Those that neither decide a shape nor reach an opaque node, whose type could not follow."""
    fixed: set[str] = set()
    for node in reversed(case.graph.nodes):
        fixed.update(node.wires.values())
        if node.opaque or not fixed.isdisjoint(node.outputs):
            fixed.update(node.operands)
    return {name: value for name, value in leaves(case).items() if name not in fixed}


def with_leaves(
    case: Case, values: Mapping[str, Array], change: Callable[[Node], Node] = lambda node: node
) -> Case:
    graph = case.graph
    return case.edited(
        inputs={name: values.get(name, old) for name, old in case.inputs.items()},
        constants={name: values.get(name, old) for name, old in graph.constants.items()},
        nodes=[change(node) for node in graph.nodes],
    )


def with_node(case: Case, new: Node) -> Case:
    return case.edited(nodes=[new if node.id == new.id else node for node in case.graph.nodes])
