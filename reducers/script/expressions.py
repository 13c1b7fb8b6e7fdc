"""Passes over expressions: take a part for the whole, drop arguments, and shrink numbers."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import Any

from reducers.script.blocks import Changes
from reducers.script.names import Function
from reducers.script.source import Script
from reducers.script.tree import Change, Place, changed, key, place, placed

_Sequence = ast.Tuple | ast.List | ast.Set | ast.JoinedStr


def simplify_expressions(script: Script) -> Iterator[Changes]:
    """Outermost first. What is called, and what has an attribute taken, is no constant."""
    holders = {n.func for n in script.nodes if isinstance(n, ast.Call)}
    holders |= {n.value for n in script.nodes if isinstance(n, ast.Attribute | ast.Subscript)}
    holders |= {n.value for n in script.nodes if isinstance(n, ast.Expr)}
    holders |= {d for n in script.nodes if isinstance(n, Function) for d in n.decorator_list}
    for node in script.nodes:
        is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        if isinstance(node, ast.expr) and is_read and not isinstance(node, ast.Constant):
            if node not in holders:
                yield {key(node): partial(_constant, 1)}
            if isinstance(node, ast.Name | ast.Attribute | ast.Call) and node not in holders:
                yield {key(node): partial(_constant, 2)}  # for what has to differ from a 1
            yield from ({key(node): partial(_part, place(part))} for part in _parts(node))
        yield from ({key(node): change} for change in _shortenings(node))


def shrink_together(script: Script) -> Iterator[Changes]:
    """All sizes by one factor, then equal numbers alike: shapes stay consistent that way."""
    by_value = _integers(script)
    for factor in (256, 16, 4, 2):
        if multiples := [n for v, nodes in by_value.items() if v % factor == 0 for n in nodes]:
            yield {key(node): partial(_constant, node.value // factor) for node in multiples}
    for value, nodes in sorted(by_value.items(), reverse=True):
        for smaller in _below(value):
            yield {key(node): partial(_constant, smaller) for node in nodes}


def shrink_apart(script: Script) -> Iterator[Changes]:
    for value, nodes in _integers(script).items():
        for node in nodes:
            yield from ({key(node): partial(_constant, small)} for small in _below(value))


def _integers(script: Script) -> dict[int, list[Any]]:
    found: dict[int, list[Any]] = defaultdict(list)
    frozen = {node for root in script.frozen for node in ast.walk(root)}
    frozen |= {node for _, guard in script.guards for node in ast.walk(guard)}
    for node in script.nodes:
        if isinstance(node, ast.Constant) and type(node.value) is int and node.value > 1:
            found[node.value] += [node] * (node not in frozen)
    return found


def _below(value: int) -> list[int]:
    near = (value - 1,) if value <= 16 else (value * 3 // 4,)
    return sorted(n for n in {1, 2, value // 16, value // 2, *near} if 0 < n < value)


def _parts(node: ast.expr) -> list[ast.expr]:
    """Those that may well do in its place."""
    match node:
        case ast.Call(ast.Attribute(ast.Call() | ast.Subscript() | ast.BinOp() as receiver), args):
            return [receiver, *args[:1]]
        case ast.Call(ast.Attribute(ast.Name() as receiver), []):
            return [receiver]
        case ast.Call(_, args):
            return [arg for arg in args if not isinstance(arg, ast.Constant | ast.Starred)]
        case ast.Subscript(value) | ast.Await(value) | ast.Attribute(ast.Call() as value):
            return [value]
        case ast.JoinedStr(values):
            return [part.value for part in values if isinstance(part, ast.FormattedValue)]
        case ast.ListComp(_, loops) | ast.GeneratorExp(_, loops):
            return [loops[0].iter]
        case ast.BinOp() | ast.BoolOp() | ast.UnaryOp() | ast.IfExp() | ast.NamedExpr():
            return [part for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr)]
    return []


def _shortenings(node: ast.AST) -> Iterator[Change]:
    fields = ["keywords", "args"] if isinstance(node, ast.Call) else []
    if isinstance(node, _Sequence):
        fields = ["values" if isinstance(node, ast.JoinedStr) else "elts"]
    for field in fields:
        members = [place(member) for member in getattr(node, field)]
        size = len(members)
        while size > 2:  # halves of a long one first
            size = (size + 1) // 2
            starts = range(0, len(members), size)
            yield from (partial(_less, field, members[at : at + size]) for at in starts)
        yield from (partial(_less, field, [member]) for member in reversed(members))
    if isinstance(node, ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp):
        yield _one_turn
    if isinstance(node, ast.Dict):
        yield from (partial(_without_item, place(value)) for value in node.values)
    if isinstance(node, ast.Constant) and isinstance(node.value, str) and len(node.value) > 12:
        yield partial(_constant, "")


def _constant(value: Any, node: ast.AST) -> ast.AST:
    return placed(ast.Constant(value), node)


def _one_turn(node: Any) -> ast.AST:
    if isinstance(node, ast.DictComp):
        return placed(ast.Dict([node.key], [node.value]), node)
    is_set = isinstance(node, ast.SetComp)
    return placed(ast.Set([node.elt]) if is_set else ast.List([node.elt], ast.Load()), node)


def _part(wanted: Place, node: ast.expr) -> ast.AST:
    return next((part for part in _parts(node) if place(part) == wanted), node)


def _less(field: str, gone: list[Place], node: ast.AST) -> ast.AST:
    return changed(node, **{field: [m for m in getattr(node, field) if place(m) not in gone]})


def _without_item(gone: Place, node: ast.Dict) -> ast.Dict:
    items = [(k, v) for k, v in zip(node.keys, node.values, strict=True) if place(v) != gone]
    return changed(node, keys=[k for k, _ in items], values=[v for _, v in items])
