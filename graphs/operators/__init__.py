"""The operator table. Each module is a family that keeps its type and bounds rules together."""

from graphs.operators import (  # noqa: F401 (importing a family registers it)
    activations,
    arithmetic,
    bits,
    casts,
    einsum,
    functions,
    indexing,
    layout,
    linear,
    logic,
    norms,
    ordering,
    pooling,
    quantization,
    reductions,
    resize,
    shapes,
)
from graphs.operators.table import OPERATORS, Operator

__all__ = ["OPERATORS", "Operator"]
