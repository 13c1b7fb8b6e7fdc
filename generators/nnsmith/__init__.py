"""Generate graphs with NNSmith's solver. NNSmith's exporters and back ends are not used."""

import warnings
from functools import cache
from random import Random
from typing import Any

import numpy as np

from tensorhunt.generators.growth import MAX_ELEMENTS
from tensorhunt.generators.inputs import with_best_inputs
from tensorhunt.generators.nnsmith.conversion import convert, onnx_ops
from tensorhunt.generators.values import Values
from tensorhunt.graphs.case import Case
from tensorhunt.graphs.errors import InvalidNode
from tensorhunt.graphs.scope import Scope

_DTYPES = ("float16", "float32", "float64", "int8", "int16", "int32", "int64", "uint8")
_SOLVER_MS = 1000


@cache
def core_operators() -> list[Any]:
    from nnsmith.abstract.op import FULL_OPERATOR_SETS

    return list(FULL_OPERATOR_SETS["core"])


def solve(operators: list[Any], nodes: int, dtypes: list[str], seed: int) -> Any | None:
    """Return a concrete `GraphIR`, or None if the solver gives up. A seed does not repeat it."""
    with warnings.catch_warnings(action="ignore"):  # it warns of a missing plotting library
        from nnsmith.graph_gen import model_gen
    from nnsmith.error import ConstraintError, InternalError
    from z3 import Z3Exception

    try:
        return model_gen(
            operators,
            "symbolic-cinit",
            max_nodes=nodes,
            seed=seed,
            timeout_ms=_SOLVER_MS,
            max_elem_per_tensor=MAX_ELEMENTS,
            concr_ph_dim_rng=(1, 20),
            dtype_choices=dtypes,
        ).make_concrete()
    except (AssertionError, ConstraintError, InternalError, Z3Exception):  # NNSmith gave up
        return None


def generate(rng: Random, scope: Scope) -> Case | None:
    dtypes = [dtype for dtype in _DTYPES if dtype in scope.dtypes]
    operators = [op for op in core_operators() if scope.exclude_ops.isdisjoint(onnx_ops(op))]
    # With many dtypes, most graphs would use some operator on a dtype that is not supported.
    chosen = rng.sample(dtypes, min(len(dtypes), 2)) + (["float32"] if "float32" in dtypes else [])
    if not chosen:
        return None
    if (ir := solve(operators, rng.randint(*scope.nodes), chosen, rng.getrandbits(31))) is None:
        return None
    try:
        builder = convert(ir, Values(rng), scope)
    except InvalidNode:
        return None
    case = builder.case(origin="nnsmith")
    graph = case.graph
    if not graph.nodes or max(type_.size for type_ in graph.types.values()) > 8 * MAX_ELEMENTS:
        return None
    types = {name: type_ for name, type_ in graph.types.items() if name in builder.redrawable}
    with np.errstate(all="ignore"):
        return with_best_inputs(case.with_leaves, types, rng)
