"""Recognises the regions that a `lax` function stands for."""

from __future__ import annotations

from typing import Any

from .elementwise import function_name
from .operations import Region, Value

COMMUTATIVE = ("add", "and", "maximum", "minimum", "multiply", "or", "xor")


def expressions(region: Region) -> list[Any]:
    """Returns a region's results as trees of tuples, such as `("add", 0, 1)`.

    A parameter is its position, a scalar constant is its text, and a value from outside is None.
    A comparison is named by its direction, as in LT or LT_TOTAL.
    """
    trees: dict[Value, Any] = {value: index for index, value in enumerate(region.parameters)}

    def tree(value: Value) -> Any:
        if value.constant is not None and value.rank == 0:
            return repr(value.constant.item())
        return trees.get(value)

    for op in region.operations:
        name = op.name
        if name == "compare":
            total = op.words("compare_type") == ["TOTALORDER"]
            name = op.words("comparison_direction")[0] + ("_TOTAL" if total else "")
        if len(op.results) == 1:
            trees[op.result] = (name, *map(tree, op.operands))
    return [tree(result) for result in region.results]


def combiner(region: Region, index: int = 0) -> str | None:
    """Returns the `lax` function, if a result only combines its own pair of parameters."""
    tree, pair = expressions(region)[index], (index, index + len(region.results))
    for name in COMMUTATIVE:
        if tree in ((name, *pair), (name, *pair[::-1])):
            return function_name(name, region.results[index])
    return "lax.sub" if tree == ("subtract", *pair) else None
