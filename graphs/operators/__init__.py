"""The operator table. Each module is a family that keeps its type and bounds rules together."""

from graphs.operators import (  # noqa: F401 (importing a family registers it)
    arithmetic,
    casts,
    functions,
    layout,
    linear,
    logic,
    norms,
    pooling,
    reductions,
    resize,
)
from graphs.operators.table import OPERATORS, Operator

__all__ = ["OPERATORS", "Operator"]
