"""Change one detail of some code: a constant, an operator, or the order of operands."""

from __future__ import annotations

import ast
from random import Random
from typing import Any

_SIGNS = (ast.Add, ast.Sub, ast.Mult, ast.Div)
_ALIKE = (
    ("add", "sub", "mul", "div"),
    ("softmax", "log_softmax"),
    ("sum", "mean", "amax", "prod"),
    ("float32", "float64", "float16", "bfloat16"),
    ("int64", "int32", "int8", "uint8"),
    ("max", "min"),
    ("lt", "le", "gt", "ge"),
    ("reduce_sum", "reduce_max", "reduce_min"),
)


def near_miss(code: str, rng: Random) -> str:
    """Return the code with one random change, or as it is if it offers none."""
    tree = ast.parse(code)
    nodes = list(ast.walk(tree))
    for node in rng.sample(nodes, len(nodes)):
        if _change(node, rng):
            break
    return ast.unparse(tree)


def _change(node: Any, rng: Random) -> bool:
    if isinstance(node, ast.Constant) and isinstance(node.value, (int, float)):
        node.value = _other_number(node.value, rng)
    elif isinstance(node, ast.UnaryOp) and isinstance(node.operand, ast.Constant):
        node.op = ast.UAdd()
    elif isinstance(node, ast.BinOp) and rng.random() < 0.5:
        node.left, node.right = node.right, node.left
    elif isinstance(node, ast.BinOp):
        node.op = rng.choice(_SIGNS)()
    elif isinstance(node, (ast.List, ast.Tuple)) and isinstance(node.ctx, ast.Load):
        rng.shuffle(node.elts)
    elif isinstance(node, ast.Attribute) and (alike := [a for a in _ALIKE if node.attr in a]):
        node.attr = rng.choice([name for name in alike[0] if name != node.attr])
    else:
        return False
    return True


def _other_number(number: float, rng: Random) -> float:
    if isinstance(number, bool):
        return not number
    if isinstance(number, float):
        return rng.choice([0.0, 1.0, number * 2, number + 0.5])
    return rng.choice([0, number + 1, number + 2, max(number - 1, 0)])
