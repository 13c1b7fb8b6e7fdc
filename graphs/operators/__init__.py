"""The supported ONNX operators. Each module holds the type and bounds rules of one family."""

from tensorhunt.graphs.operators import (  # noqa: F401 (importing a family registers it)
    activations,
    arithmetic,
    bits,
    casts,
    einsum,
    elementary,
    indexing,
    integer_products,
    layout,
    linear,
    logic,
    norms,
    ordering,
    pooling,
    quantization,
    recurrent,
    reductions,
    resize,
    shapes,
)
from tensorhunt.graphs.operators.registry import OPERATORS, Operator

__all__ = ["OPERATORS", "Operator"]
