"""Change the dtypes of a node or a case."""

from collections.abc import Mapping
from dataclasses import replace

from tensorhunt.graphs.case import Case
from tensorhunt.graphs.node import Node
from tensorhunt.graphs.operators.schemas import DTYPE_ATTRIBUTES
from tensorhunt.graphs.tensors import FLOATS, dtype_of


def retyped(node: Node, dtypes: Mapping[str, str]) -> Node:
    """Return the node with its dtype attributes, such as Cast's `to`, mapped through `dtypes`."""
    named = {key: node.attrs[key] for key in DTYPE_ATTRIBUTES if node.attrs.get(key) in dtypes}
    return replace(node, attrs={**node.attrs, **{key: dtypes[old] for key, old in named.items()}})


def in_float64(case: Case) -> Case:
    """Return the case with all floats widened to float64, or raise `InvalidNode`."""
    widened = {n: v.astype("float64") for n, v in case.leaves.items() if dtype_of(v) in FLOATS}
    return case.with_leaves(widened, lambda node: retyped(node, dict.fromkeys(FLOATS, "float64")))
