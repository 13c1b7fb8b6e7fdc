"""Passes that replace a script's expressions by their parts, drop arguments and shrink numbers."""

import ast
from collections.abc import Iterator
from functools import partial
from typing import Any

from tensorhunt.reducers.script.blocks import Changes
from tensorhunt.reducers.script.names import Comprehension, Function
from tensorhunt.reducers.script.source import Script
from tensorhunt.reducers.script.tree import Change, Location, key, located_at, location, with_fields

_LIST_FIELDS: dict[type, list[str]] = {ast.Call: ["keywords", "args"], ast.JoinedStr: ["values"]}
_LIST_FIELDS |= {ast.Tuple: ["elts"], ast.List: ["elts"], ast.Set: ["elts"]}
_NeedsObject = ast.Attribute | ast.Subscript | ast.Expr  # a constant is useless as their `value`


def simplify_expressions(script: Script) -> Iterator[Changes]:
    """Replace each expression by a constant, a part of it or a shorter form, outermost first."""
    never_constant = {n.func for n in script.nodes if isinstance(n, ast.Call)}
    never_constant |= {n.value for n in script.nodes if isinstance(n, _NeedsObject)}
    never_constant |= {d for n in script.nodes if isinstance(n, Function) for d in n.decorator_list}
    for node in script.nodes:
        is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        if isinstance(node, ast.expr) and is_read and not isinstance(node, ast.Constant):
            if node not in never_constant:
                yield _to_constant(1, node)
                if isinstance(node, ast.Name | ast.Attribute | ast.Call):
                    yield _to_constant(2, node)  # the failure may need two different values
            yield from ({key(node): partial(_part_at, location(part))} for part in _parts(node))
        yield from ({key(node): change} for change in _shortenings(node))


def shrink_related_integers(script: Script) -> Iterator[Changes]:
    """Divide all integers by one factor, then shrink equal ones together, so that shapes agree."""
    by_value = _integers(script)
    for factor in (256, 16, 4, 2):
        if multiples := [n for v, nodes in by_value.items() if v % factor == 0 for n in nodes]:
            yield {key(n): partial(located_at, ast.Constant(n.value // factor)) for n in multiples}
    for value, nodes in sorted(by_value.items(), reverse=True):
        yield from (_to_constant(smaller, *nodes) for smaller in _smaller(value))


def shrink_each_integer(script: Script) -> Iterator[Changes]:
    """Shrink each integer on its own."""
    for value, nodes in _integers(script).items():
        yield from (_to_constant(smaller, node) for node in nodes for smaller in _smaller(value))


def _integers(script: Script) -> dict[int, list[Any]]:
    """Group the integer literals above 1 by value, leaving out those that must stay."""
    found: dict[int, list[Any]] = {}
    roots = (*script.frozen, *(guard for _, guard in script.guards))
    protected = {node for root in roots for node in ast.walk(root)}
    protected = protected.union(*map(script.comparison.kept, script.comparison.uses))
    for node in script.nodes:
        if isinstance(node, ast.Constant) and type(node.value) is int and node.value > 1:
            found.setdefault(node.value, []).append(node)
    return {value: [n for n in nodes if n not in protected] for value, nodes in found.items()}


def _smaller(value: int) -> list[int]:
    near = value - 1 if value <= 16 else value * 3 // 4
    return sorted(n for n in {1, 2, value // 16, value // 2, near} if 0 < n < value)


def _parts(node: ast.expr) -> list[ast.expr]:
    """List the subexpressions that are likely to work in place of the whole expression."""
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
    """Yield changes that drop arguments or elements, a comprehension's loop, or a long string."""
    for field in _LIST_FIELDS.get(type(node), ()):
        members = [location(member) for member in getattr(node, field)]
        size = len(members)
        while size > 2:  # drop large chunks of a long list first
            size = (size + 1) // 2
            starts = range(0, len(members), size)
            yield from (partial(_without, field, members[at : at + size]) for at in starts)
        yield from (partial(_without, field, [member]) for member in reversed(members))
    if isinstance(node, Comprehension):
        yield _single_element
    if isinstance(node, ast.Dict):
        yield from (partial(_without_item, location(value)) for value in node.values)
    if isinstance(node, ast.Constant) and isinstance(node.value, str) and len(node.value) > 12:
        yield partial(located_at, ast.Constant(""))


def _to_constant(value: int, *nodes: ast.AST) -> Changes:
    return {key(node): partial(located_at, ast.Constant(value)) for node in nodes}


def _single_element(node: Any) -> ast.AST:
    if isinstance(node, ast.DictComp):
        return located_at(ast.Dict([node.key], [node.value]), node)
    is_set = isinstance(node, ast.SetComp)
    return located_at(ast.Set([node.elt]) if is_set else ast.List([node.elt], ast.Load()), node)


def _part_at(wanted: Location, node: ast.expr) -> ast.AST:
    return next((part for part in _parts(node) if location(part) == wanted), node)


def _without(field: str, gone: list[Location], node: ast.AST) -> ast.AST:
    kept = [member for member in getattr(node, field) if location(member) not in gone]
    return with_fields(node, **{field: kept})


def _without_item(gone: Location, node: ast.Dict) -> ast.Dict:
    items = [(k, v) for k, v in zip(node.keys, node.values, strict=True) if location(v) != gone]
    return with_fields(node, keys=[k for k, _ in items], values=[v for _, v in items])
