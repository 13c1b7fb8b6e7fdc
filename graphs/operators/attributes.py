"""Normalize attributes, as people write them, to the one form that graphs hold."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tensorhunt.graphs.errors import require
from tensorhunt.graphs.operators.registry import OPERATORS
from tensorhunt.graphs.operators.schemas import DTYPE_ATTRIBUTES, NEWEST_OPSET, dtype_name, schema


def conformed(op: str, attrs: Mapping[str, Any]) -> dict[str, Any]:
    """Return the attributes as Python numbers of the declared kind, tuples and dtype names."""
    require(op in OPERATORS, f"there is no rule for the operator {op!r}")
    return {key: _conformed(op, key, value) for key, value in attrs.items() if value is not None}


def _conformed(op: str, key: str, value: Any) -> Any:
    if key in DTYPE_ATTRIBUTES:
        return dtype_name(value) if isinstance(value, int) else np.dtype(value).name
    if isinstance(value, str):
        return value
    found: Any = schema(op, NEWEST_OPSET)
    kind = found.attributes[key].type.name if found and key in found.attributes else ""
    static = next((s for s in OPERATORS[op].static.values() if s.name == key), None)
    given = value if isinstance(value, tuple) else np.ravel(value).tolist()
    numbers = tuple(float(n) if "FLOAT" in kind else _python_number(n) for n in given)
    is_list = not static.scalar if static else kind.endswith("S")
    return numbers if is_list or len(numbers) != 1 else numbers[0]


def _python_number(number: Any) -> Any:
    number = number.item() if isinstance(number, np.generic) else number
    return int(number) if isinstance(number, bool) else number
