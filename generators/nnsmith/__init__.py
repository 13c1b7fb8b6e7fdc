"""Graphs from NNSmith's solver. Its exporters and back ends are not used."""

import warnings
from functools import cache
from random import Random
from typing import Any

import numpy as np

from generators.inputs import best_fed
from generators.nnsmith.conversion import convert, onnx_ops
from generators.values import Values
from graphs.case import Case
from graphs.errors import InvalidNode
from graphs.scope import Scope
from graphs.tensors import Array, TensorType

_DTYPES = ("float16", "float32", "float64", "int8", "int16", "int32", "int64", "uint8")
_MAX_ELEMENTS = 2048
_SOLVER_MS = 1000


@cache
def core_operators() -> list[Any]:
    from nnsmith.abstract.op import FULL_OPERATOR_SETS

    return list(FULL_OPERATOR_SETS["core"])


def solve(operators: list[Any], nodes: int, dtypes: list[str], seed: int) -> Any | None:
    """A concrete `GraphIR`. The solver's answer is not a function of the seed."""
    with warnings.catch_warnings(action="ignore"):  # it misses a plotting library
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
            max_elem_per_tensor=_MAX_ELEMENTS,
            concr_ph_dim_rng=(1, 20),
            dtype_choices=dtypes,
        ).make_concrete()
    except (AssertionError, ConstraintError, InternalError, Z3Exception):  # how it gives up
        return None


def generate(rng: Random, scope: Scope) -> Case | None:
    dtypes = [dtype for dtype in _DTYPES if dtype in scope.dtypes]
    operators = [op for op in core_operators() if scope.exclude_ops.isdisjoint(onnx_ops(op))]
    # Most of its graphs would hold an unsupported pair, so the solver gets few types at a time.
    dtypes = rng.sample(dtypes, min(len(dtypes), 2)) + ["float32"] * ("float32" in dtypes)
    ir = (
        solve(operators, rng.randint(*scope.nodes), dtypes, rng.getrandbits(31)) if dtypes else None
    )
    if ir is None:
        return None
    try:
        builder, drawn = convert(ir, Values(rng), scope)
    except InvalidNode:
        return None
    case = builder.case(origin="nnsmith")
    graph = case.graph
    if not graph.nodes or max(type_.size for type_ in graph.types.values()) > 8 * _MAX_ELEMENTS:
        return None

    def make(values: dict[str, Array]) -> Case:
        constants = {name: values.get(name, old) for name, old in graph.constants.items()}
        return case.edited(
            inputs={name: values[name] for name in graph.inputs}, constants=constants
        )

    types: dict[str, TensorType] = {n: graph.types[n] for n in graph.types if n in drawn}
    with np.errstate(all="ignore"):
        return best_fed(make, types, rng)
