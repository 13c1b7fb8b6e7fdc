"""The one order in which a case is simpler than another."""

import numpy as np

from graphs.case import Case
from graphs.tensors import DTYPES, Array
from reducers.graph.operators import strangeness

PLAIN_DTYPES = ("float32", "int32", "float64", "int64")
_DTYPE_ORDER = {dtype: rank for rank, dtype in enumerate(dict.fromkeys((*PLAIN_DTYPES, *DTYPES)))}


def size(case: Case) -> tuple[int, ...]:
    graph = case.graph
    leaves = [*case.inputs.values(), *graph.constants.values()]
    return (
        case.source is not None,
        len(graph.nodes),
        len(graph.outputs),
        sum(map(strangeness, graph.nodes)),
        sum(len(node.operands) for node in graph.nodes),
        sum(leaf.size for leaf in leaves),
        sum(sum(type_.shape) + type_.rank for type_ in graph.types.values()),
        sum(len(node.attrs) for node in graph.nodes),
        sum(_DTYPE_ORDER.get(type_.dtype, 0) for type_ in graph.types.values()),
        len(graph.constants),
        graph.opset != graph.usual_opset,
        sum(map(_strangeness, leaves)),
    )


def ramp(like: Array) -> Array:
    """1, 2, 3 and so on, starting over before any dtype overflows."""
    return (np.arange(like.size) % 100 + 1).reshape(like.shape).astype(like.dtype)


def _strangeness(value: Array) -> int:
    """All ones, then a ramp, then by how many elements are not ones and not small integers."""
    others = int(np.count_nonzero(value != 1))
    if not others or np.array_equal(value, ramp(value)):
        return min(others, 1)
    with np.errstate(invalid="ignore"):
        wide = value.astype(np.float64)
        odd = (np.abs(wide) > 9) | (wide != np.rint(wide))
    return 1 + others + 2 * int(np.count_nonzero(odd))
