"""Defines the order in which one graph case is simpler than another."""

import numpy as np

from tensorhunt.graphs.case import Case
from tensorhunt.graphs.tensors import DTYPES, Array
from tensorhunt.reducers.graph.operators import operator_complexity

PLAIN_DTYPES = ("float32", "int32", "float64", "int64")
_DTYPE_ORDER = {dtype: rank for rank, dtype in enumerate(dict.fromkeys((*PLAIN_DTYPES, *DTYPES)))}


def size(case: Case) -> tuple[int, ...]:
    """Return the sort key of a case: the smaller key belongs to the simpler case."""
    graph, leaves = case.graph, case.leaves.values()
    return (
        case.source is not None,
        len(graph.nodes),
        len(graph.outputs),
        sum(map(operator_complexity, graph.nodes)),
        sum(len(node.operands) for node in graph.nodes),
        sum(leaf.size for leaf in leaves),
        sum(sum(type_.shape) + type_.rank for type_ in graph.types.values()),
        sum(len(node.attrs) for node in graph.nodes),
        sum(_DTYPE_ORDER.get(type_.dtype, 0) for type_ in graph.types.values()),
        len(graph.constants),
        graph.opset != graph.usual_opset,
        sum(map(_value_complexity, leaves)),
    )


def ramp(like: Array) -> Array:
    """Return an array like `like` that holds 1 to 100 repeatedly, so that no dtype overflows."""
    return (np.arange(like.size) % 100 + 1).reshape(like.shape).astype(like.dtype)


def small_integers(value: Array) -> Array:
    """Round each element to the nearest integer from -9 to 9."""
    with np.errstate(all="ignore"):
        return np.clip(np.rint(np.nan_to_num(value.astype(np.float64))), -9, 9).astype(value.dtype)


def _value_complexity(value: Array) -> int:
    """Rank all ones lowest, then a ramp, then by the elements that are not 1 or small integers."""
    others = int(np.count_nonzero(value != 1))
    if not others or np.array_equal(value, ramp(value)):
        return min(others, 1)
    return 1 + others + 2 * int(np.count_nonzero(value != small_integers(value)))
