"""The same graph in other dtypes."""

from collections.abc import Mapping
from dataclasses import replace

from graphs.case import Case
from graphs.graph import Node
from graphs.operators.schemas import DTYPE_ATTRIBUTES
from graphs.tensors import FLOATS, Array, dtype_of


def retyped(node: Node, dtypes: Mapping[str, str]) -> Node:
    named = {key: node.attrs[key] for key in DTYPE_ATTRIBUTES if node.attrs.get(key) in dtypes}
    return replace(node, attrs={**node.attrs, **{key: dtypes[old] for key, old in named.items()}})


def in_float64(case: Case) -> Case:
    """Raises `InvalidNode`."""
    dtypes = dict.fromkeys(FLOATS, "float64")

    def widened(leaves: Mapping[str, Array]) -> dict[str, Array]:
        return {n: v.astype(dtypes.get(dtype_of(v), v.dtype)) for n, v in leaves.items()}

    return case.edited(
        nodes=[retyped(node, dtypes) for node in case.graph.nodes],
        inputs=widened(case.inputs),
        constants=widened(case.graph.constants),
    )
